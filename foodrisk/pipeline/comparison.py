"""A candidate model against the active one and a simple baseline, on the latest part of the series.

The candidate has learned from those samples, so a stand-in with its settings, fitted only to the earlier ones, is
tested in its place. Real history has no labels: sensitivity is measured on simulated events planted into a copy.

The result has `from`, `until` and `samples`; `seen_by_active`, how many of these the active model was trained on;
the numbers of `planted` events and of alerts that reviewers closed as `confirmed` or as `false_alarms`; and `rows`.
A row has `name` (candidate, active or baseline), `model` (the active one's id), `alerts`, `days_in_alert`,
`planted_caught`, `confirmed_caught` and `false_alarms_repeated`. It is empty if the series is too short to split.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

import detection
from foodrisk.models import Alert, Monitor
from foodrisk.pipeline.detectors import fit
from foodrisk.pipeline.lease import JobFailed
from foodrisk.pipeline.outlook import days_covered
from foodrisk.pipeline.stored_models import load_detector
from foodrisk.series import Series

LATER_SHARE, MOST_LATER, FEWEST_LATER = 0.25, 1500, 50
PLANTINGS = 3

Span = tuple[Any, Any]


def compare(monitor: Monitor, series: Series, progress: Callable[[float], None]) -> dict[str, Any]:
    active = monitor.active_model
    if active is None:
        return {}
    split = series.steps_before(series.day(-min(max(int(len(series) * LATER_SHARE), 1), MOST_LATER)))
    if len(series) - split < FEWEST_LATER:
        return {}
    try:
        in_use = load_detector(active)
        stand_in, hazards = fit(monitor.detector, series[:split], monitor.settings, progress)
    except (detection.TooLittleHistory, JobFailed):  # A damaged active model must not block its own replacement.
        return {}
    rivals = {
        "candidate": (stand_in, hazards),
        "active": (in_use, active.hazards),
        "baseline": (detection.Mahalanobis().fit(**series[:split].only(hazards).arrays), hazards),
    }
    lead_in = min(split, max(stand_in.context, in_use.context))
    recent, later = series[split - lead_in :], series[split:]
    plantings = [_planted(recent, lead_in, hazards, seed) for seed in range(PLANTINGS)]
    confirmed, false_alarms = (
        list(monitor.alerts.filter(resolution=resolution, end__gte=later.day(0)).values_list("start", "end"))
        for resolution in (Alert.Resolution.CONFIRMED, Alert.Resolution.FALSE_ALARM)
    )

    def row(name: str, detector: Any, columns: list[str]) -> dict[str, Any]:
        def spans(tested: Series) -> list[tuple[int, int]]:
            scores = detector.score(**tested.only(columns).arrays)[lead_in:]
            return detection.episode_spans(scores, detector.threshold_for(monitor.alerts_per_year))

        raised: list[tuple[date, date]] = [(later.day(first), later.day(last)) for first, last in spans(recent)]
        return {
            "name": name,
            "model": active.pk if name == "active" else None,
            "alerts": len(raised),
            "days_in_alert": days_covered(raised),
            "planted_caught": sum(_overlapped(events, spans(copy)) for copy, events in plantings),
            "confirmed_caught": _overlapped(confirmed, raised),
            "false_alarms_repeated": _overlapped(false_alarms, raised),
        }

    return {
        "from": later.day(0).isoformat(),
        "until": later.day(-1).isoformat(),
        "samples": len(later),
        "seen_by_active": len(later.until(active.trained_until)),
        "planted": sum(len(events) for _, events in plantings),
        "confirmed": len(confirmed),
        "false_alarms": len(false_alarms),
        "rows": [row(name, *rival) for name, rival in rivals.items()],
    }


def _planted(recent: Series, lead_in: int, hazards: list[str], seed: int) -> tuple[Series, list[tuple[int, int]]]:
    """A copy with events after the lead-in, and their steps counted from there."""
    cells = np.ix_(np.arange(lead_in, len(recent)), np.array([recent.hazards.index(code) for code in hazards]))
    values, censored = recent.values.copy(), recent.censored.copy()
    values[cells], censored[cells], events = detection.plant_events(values[cells], censored=censored[cells], seed=seed)
    return replace(recent, values=values, censored=censored), events


def _overlapped(events: Iterable[Span], raised: list[Span]) -> int:
    return sum(any(first <= end and start <= last for first, last in raised) for start, end in events)
