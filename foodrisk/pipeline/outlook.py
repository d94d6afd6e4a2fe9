"""What another alerts-a-year setting would have raised, from the stored scores alone."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from django.db.models import Case, Func, IntegerField, When

import detection
from foodrisk.models import Monitor


class ArrayLength(Func):
    function = "JSON_ARRAY_LENGTH"
    output_field = IntegerField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSONB_ARRAY_LENGTH", **context)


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
    thresholds = {rate: monitor.active_model.thresholds[str(rate)] for rate in Monitor.ALERT_RATES}
    # Of a day that no setting would flag, only the number of samples matters.
    flagged = Case(When(value__gt=min(thresholds.values()), then="steps"))
    scored = list(monitor.scores.order_by("date").values_list("date", ArrayLength("steps"), flagged))
    days = np.repeat(np.array([day for day, _, _ in scored], dtype=object), [count for _, count, _ in scored])
    scores = np.concatenate([[], *(steps or np.full(count, -np.inf) for _, count, steps in scored)])
    return [
        Outlook(
            rate, threshold, [(days[first], days[last]) for first, last in detection.episode_spans(scores, threshold)]
        )
        for rate, threshold in thresholds.items()
    ]


def days_covered(episodes: list[tuple[date, date]]) -> int:
    return len({day for first, last in episodes for day in range(first.toordinal(), last.toordinal() + 1)})
