"""What is usual for a series. Every detector keeps one, to explain its alerts in original units."""

from dataclasses import dataclass

import numpy as np

from detection.changes import event_odds
from detection.evidence import Evidence, Targets, weigh
from detection.linear import Linear
from detection.scale import Scale, Standardised
from detection.series import Bools, Series
from detection.threshold import runs

_CERTAIN, _LIKELY = 30.0, 1.0  # odds of an event
_LEAD_IN = 6  # rows that an event usually runs before it becomes likely
_MOST_DISCARDED = 0.3


@dataclass(frozen=True)
class Reference:
    scale: Scale
    linear: Linear

    @classmethod
    def fit(cls, series: Series, use: Bools) -> tuple["Reference", Bools]:
        """Fit on the rows in `use`, find the history's own events, and fit again without them; also the calm rows."""
        scale = Scale.fit(series[np.flatnonzero(use)])
        first = cls(scale, Linear.fit(scale.standardise(series), use))
        odds = event_odds(first.evidence(scale.standardise(series)), Targets.of(first.linear)).sum(axis=1)
        calm = np.ones(len(series), dtype=bool)
        for start, end in sorted(runs(odds > _LIKELY), key=lambda run: -odds[run[0] : run[1] + 1].max()):
            rows = slice(max(start - _LEAD_IN, 0), end + 1)
            if odds[rows].max() > _CERTAIN and (~calm).sum() + end - rows.start < _MOST_DISCARDED * len(calm):
                calm[rows] = False
        if calm.all():
            return first, calm
        scale = Scale.fit(series[np.flatnonzero(use & calm)])
        return cls(scale, Linear.fit(scale.standardise(series), use & calm)), calm

    def evidence(self, data: Standardised) -> Evidence:
        """The evidence under the linear prediction alone."""
        history = self.linear.history(data)
        return weigh(data, self.linear, history, self.linear.predict(history), np.ones_like(data.z))
