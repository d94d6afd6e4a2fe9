"""What is usual for a series. Every detector keeps one, to explain its alerts in original units."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from detection.changes import event_odds
from detection.evidence import Evidence, Targets, weigh
from detection.linear import Linear
from detection.scale import Scale, Standardised, below_limit
from detection.series import Bools, Floats, Series
from detection.threshold import runs

SHORT_HISTORY = 2000  # rows, of which one event can be a good part
_CERTAIN, _LIKELY = 30.0, 1.0  # odds of an event
_FAR, _OFF = 2.2, 1.3  # robust standard deviations of a running median
_MEDIAN_ROWS = 11
_LEAD_IN = 6  # rows that an event usually runs before it shows
_MOST_DISCARDED = 0.35


@dataclass(frozen=True)
class Reference:
    scale: Scale
    linear: Linear

    @classmethod
    def fit(cls, series: Series, use: Bools) -> tuple["Reference", Bools]:
        """Fit on the rows in `use`, find the history's own events, and fit again without them; also the calm rows."""
        calm = np.ones(len(series), dtype=bool)
        if len(series) <= SHORT_HISTORY:
            # Here a first fit would take a large event for a wide spread and a long memory, and never see it.
            calm = _without_events(calm, _remoteness(Scale.fit(series).standardise(series)), _OFF, _FAR)
        first = cls._fit(series, use & calm)
        odds = event_odds(first.evidence(first.scale.standardise(series)), Targets.of(first.linear)).sum(axis=1)
        calmer = _without_events(calm, odds, _LIKELY, _CERTAIN)
        return first if (calmer == calm).all() else cls._fit(series, use & calmer), calmer

    @classmethod
    def _fit(cls, series: Series, use: Bools) -> "Reference":
        scale = Scale.fit(series[np.flatnonzero(use)])
        return cls(scale, Linear.fit(scale.standardise(series), use))

    def evidence(self, data: Standardised) -> Evidence:
        """The evidence under the linear prediction alone."""
        history = self.linear.history(data)
        return weigh(data, self.linear, history, self.linear.predict(history), np.ones_like(data.z))


def _without_events(calm: Bools, signal: Floats, low: float, high: float) -> Bools:
    """Also leave out the runs above `low` that reach `high`, strongest first, while most of the history remains."""
    for start, end in sorted(runs(signal > low), key=lambda run: -signal[run[0] : run[1] + 1].max()):
        fewer = calm.copy()
        fewer[max(start - _LEAD_IN, 0) : end + 1] = False
        if signal[start : end + 1].max() > high and 1 - fewer.mean() < _MOST_DISCARDED:
            calm = fewer
    return calm


def _remoteness(data: Standardised) -> Floats:
    """For each row, how far the furthest variable's running median is from its usual one. It uses no model."""
    remoteness = np.zeros(len(data.z))
    for z, measured, censored in zip(data.z.T, data.measured.T, data.censored.T, strict=True):
        tested = measured | censored
        if tested.sum() < 3 * _MEDIAN_ROWS:
            continue
        z = np.where(censored, below_limit(z)[0], z)[tested]
        low, middle, high = np.quantile(z, [0.25, 0.5, 0.75])
        # An event stretches one side of the distribution, so the shorter side tells the spread, unless ties made it so.
        sides = [side for side in (middle - low, high - middle) if side > 0]
        tied = not sides or censored.sum() > 0.25 * tested.sum()
        spread = 1.0 if tied else (2 * min(sides) + min(max(sides), 2 * min(sides))) / 3 / 0.6745
        distance = np.abs(median_filter(z, _MEDIAN_ROWS, mode="reflect") - middle) / spread
        remoteness[tested] = np.maximum(remoteness[tested], distance)
    return remoteness
