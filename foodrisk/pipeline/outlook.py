"""What another alerts-a-year setting would have raised, from the stored scores alone."""

from dataclasses import dataclass
from datetime import date

import numpy as np

import detection
from foodrisk.models import Monitor


@dataclass(frozen=True)
class Outlook:
    alerts_per_year: int
    threshold: float
    episodes: list[tuple[date, date]]

    @property
    def days_in_alert(self) -> int:
        return days_covered(self.episodes)


def outlook(monitor: Monitor) -> list[Outlook]:
    """One for each setting that may be chosen; none until the monitor has an active model."""
    if monitor.active_model is None:
        return []
    scored = list(monitor.scores.order_by("date").values_list("date", "steps"))
    days = [day for day, steps in scored for _ in steps]
    scores = np.array([score for _, steps in scored for score in steps])
    thresholds = {rate: monitor.active_model.thresholds[str(rate)] for rate in Monitor.ALERT_RATES}
    return [
        Outlook(
            rate, threshold, [(days[first], days[last]) for first, last in detection.episode_spans(scores, threshold)]
        )
        for rate, threshold in thresholds.items()
    ]


def days_covered(episodes: list[tuple[date, date]]) -> int:
    return len({day for first, last in episodes for day in range(first.toordinal(), last.toordinal() + 1)})
