"""When a rising level would reach a limit."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_MIN_READINGS, _MIN_DAYS = 6, 4
_CONFIDENCE = 0.95
_HORIZON = 10  # times the length of the run; nothing supports looking further


def days_to_reach(values: ArrayLike, dates: ArrayLike, level: float) -> tuple[float, float, float] | None:
    """Days after the last date until a straight line through the logs reaches `level`: estimate, earliest and latest.

    The bounds are where the line's 95% confidence band reaches it. The answer is None unless the rise is significant,
    the line is still under the level, and the estimate lies within ten times the length of the run.
    """
    readings, days = np.asarray(values, dtype=np.float64), np.asarray(dates, dtype="datetime64[D]").astype(np.int64)
    if readings.ndim != 1 or readings.shape != days.shape:
        raise ValueError("values and dates must be one-dimensional and equally long.")
    usable = np.isfinite(readings) & (readings > 0)
    if usable.sum() < _MIN_READINGS or len(np.unique(days[usable])) < _MIN_DAYS or not level > 0:
        return None
    x, y = (days[usable] - days.max()).astype(np.float64), np.log(readings[usable])
    centred = x - x.mean()
    slope = centred @ y / (centred @ centred)
    errors = y - y.mean() - slope * centred
    persistence = np.clip(errors[1:] @ errors[:-1] / max(errors @ errors, 1e-12), 0, 0.8)
    variance = errors @ errors / (len(x) - 2) * (1 + persistence) / (1 - persistence)
    margin = stdtrit(len(x) - 2, (1 + _CONFIDENCE) / 2) ** 2 * variance
    climb, steepness = np.log(level) - y.mean(), slope**2 - margin / (centred @ centred)
    if slope <= 1e-12 or steepness <= 0:
        return None
    estimate = x.mean() + climb / slope
    if not 0 < estimate <= _HORIZON * np.ptp(x):
        return None
    # Fieller's interval: the roots of (climb - slope * u)² = margin * (1 / n + u² / Sxx).
    half = np.sqrt(max((climb * slope) ** 2 - steepness * (climb**2 - margin / len(x)), 0))
    earliest, latest = (x.mean() + (climb * slope + sign * half) / steepness for sign in (-1, 1))
    return float(estimate), float(max(earliest, 0)), float(latest)
