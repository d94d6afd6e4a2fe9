"""Hazards, foods, units, limits and verdicts. Standard library only."""
