"""Simulated inspection data with planted events, for the demo and the benchmarks. It needs no Django."""

from foodrisk.simulation.demo import DemoEvent, demo_csv, demo_events
from foodrisk.simulation.scenarios import Scenario, scenario
from foodrisk.simulation.series import HAZARDS, Event, Simulated, simulate

__all__ = ["HAZARDS", "DemoEvent", "Event", "Scenario", "Simulated", "demo_csv", "demo_events", "scenario", "simulate"]
