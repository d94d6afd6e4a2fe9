"""Step 1 of the default detector: put each variable on a log-like scale, take out the season, and standardise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.special import log_ndtr, ndtr, ndtri

from detection.series import DAYS_PER_YEAR, Bools, Floats, Ints, Series, trailing_sum

SHARE_ROWS = 12  # how far back the share of non-detects looks, to guess a limit that the file does not give
_COARSER = ((3, 0.9), (SHARE_ROWS, 0.45))  # rows, and the part of the usual detections that must be gone
_KNEES = (0.01, 0.1, 0.3, 1.0, 3.0, 100.0)  # times the median: from logarithmic to linear
_USUAL_SPREAD = 0.6  # of log concentrations; the prior where too few readings were measured
_MIN_SEASON_DAYS = 540
_MIN_READINGS = 15  # with fewer, the error in the level would pass for a shift
_WINSOR = 3.5


@dataclass(frozen=True)
class Standardised:
    """A series in standard units. `z` is the reading where measured, the limit where censored, and else zero."""

    z: Floats
    measured: Bools
    censored: Bools
    days: Ints | None

    def __getitem__(self, rows: Ints) -> "Standardised":
        days = None if self.days is None else self.days[rows]
        return Standardised(self.z[rows], self.measured[rows], self.censored[rows], days)


def below_limit(limit: Floats) -> tuple[Floats, Floats]:
    """Mean and variance of a standard normal that is known to lie under `limit`."""
    limit = np.clip(limit, -30, 30)
    ratio = np.exp(-0.5 * limit**2 - log_ndtr(limit)) / np.sqrt(2 * np.pi)
    return -ratio, np.clip(1 - ratio * (ratio + limit), 1e-4, 1.0)


@dataclass(frozen=True)
class Scale:
    """z = (asinh(value / knee) - level(date)) / spread. The arrays are per variable."""

    knee: Floats
    level: Floats  # [5, variables]: the mean, then two yearly harmonics
    spread: Floats
    lowest: Floats  # stands in for a detection limit that was not given
    known: Bools  # whether the history had enough readings to learn from
    positive: Bools  # whether it had no negative one

    @classmethod
    def fit(cls, series: Series) -> "Scale":
        basis = _season(series.days, len(series))
        columns = [
            _fit_variable(values[rows], censored[rows], basis[rows], None if series.days is None else series.days[rows])
            for values, censored, rows in zip(series.values.T, series.censored.T, series.tested.T, strict=True)
        ]
        knee, level, spread, lowest = (np.array(part) for part in zip(*columns, strict=True))
        known = ~np.isnan(series.values).all(axis=0) & (series.tested.sum(axis=0) >= _MIN_READINGS)
        return cls(knee, level.T.copy(), spread, lowest, known, np.asarray(~(series.values < 0).any(axis=0)))

    def standardise(self, series: Series) -> Standardised:
        measured, censored = series.measured & self.known, series.censored & self.known
        vague = censored & ~(series.values > 0)
        values = np.where(vague, self.lowest, series.values)
        z: Floats = (np.arcsinh(values / self.knee) - self._level(series)) / self.spread
        if vague.any():
            z = _guess_limits(z, vague, measured)
        return Standardised(np.where(measured | censored, np.clip(z, -1e4, 1e4), 0.0), measured, censored, series.days)

    def restore(self, z: Floats | float, series: Series) -> Floats:
        """Standard units back to the original ones; NaN for a variable that is not known."""
        values = self.knee * np.sinh(np.clip(z * self.spread + self._level(series), -300, 300))
        return np.where(self.known, np.where(self.positive, np.maximum(values, 0), values), np.nan)

    def _level(self, series: Series) -> Floats:
        return _season(series.days, len(series)) @ self.level


def _guess_limits(z: Floats, vague: Bools, measured: Bools) -> Floats:
    """A run of non-detects without a limit more likely means a coarser method than cleaner food.

    Where they are much commoner than the usual limit explains, the limit is taken to be the lowest recent reading.
    """
    usual, guessed = ndtr(z), np.where(vague, np.maximum(z, -0.5), z)  # never a surprise in itself
    for rows, excess in _COARSER:
        tested = trailing_sum(vague | measured, rows)
        share = trailing_sum(vague, rows) / np.maximum(tested, 1)
        coarser = vague & (usual < 0.6) & (share - usual > excess * (1 - usual))
        lowest = minimum_filter1d(np.where(measured, z, 3.0), rows, axis=0, origin=(rows - 1) // 2, mode="nearest")
        guessed = np.where(coarser, np.maximum(z, np.maximum(lowest, ndtri(share.clip(0.01, 0.9)))), guessed)
    return guessed


def covers_seasons(days: Ints) -> bool:
    """Whether a history is long and even enough to tell a season from a trend."""
    return bool(np.ptp(days) >= _MIN_SEASON_DAYS) and len(np.unique(days * 12 // DAYS_PER_YEAR % 12)) >= 9


def _season(days: Ints | None, rows: int) -> Floats:
    basis = np.zeros((rows, 5))
    basis[:, 0] = 1
    if days is not None:
        angle = 2 * np.pi * days[:, None] * np.array([1, 2]) / DAYS_PER_YEAR
        basis[:, 1::2], basis[:, 2::2] = np.sin(angle), np.cos(angle)
    return basis


def _fit_variable(
    values: Floats, censored: Bools, basis: Floats, days: Ints | None
) -> tuple[float, Floats, float, float]:
    """Knee, level, spread and lowest value of one variable, from the rows in which it was tested."""
    stated = np.where(censored, values > 0, True)
    if not stated.any():
        return 1.0, np.zeros(5), 1.0, 0.0
    lowest = float(np.quantile(values[stated], 0.01))
    values = np.where(stated, values, lowest)
    knee = _straightest_knee(values, censored)
    y = np.arcsinh(values / knee)
    if np.ptp(y) == 0 and not censored.any():
        return knee, np.array([y[0], 0, 0, 0, 0]), _USUAL_SPREAD, lowest
    level, spread = _censored_regression(y, censored, basis, np.zeros(4))
    if days is not None and covers_seasons(days):
        level, spread = _censored_regression(
            y, censored, basis, _season_weights(y, censored, basis, days, level, spread)
        )
    return knee, level, spread, lowest


def _straightest_knee(values: Floats, censored: Bools) -> float:
    """The knee whose normal probability plot is straightest, with non-detects placed by Kaplan and Meier's rule."""
    typical = float(np.median(np.abs(values[values != 0]))) if values.any() else 1.0
    order = np.lexsort((~censored, values))
    seen = ~censored[order]
    rank = np.arange(1, len(values) + 1)
    position = np.cumprod(np.where(seen, rank / (rank + 1), 1.0)[::-1])[::-1]
    body = seen & (position > 0.01) & (position < 0.99)
    x = values[order][body]
    if len(np.unique(x)) < 20:
        return typical * (_KNEES[0] if (values > 0).all() else 1.0)
    straightness = [np.corrcoef(np.arcsinh(x / (typical * knee)), ndtri(position[body]))[0, 1] for knee in _KNEES]
    return typical * _KNEES[int(np.argmax(straightness))]


def _censored_regression(y: Floats, censored: Bools, basis: Floats, weights: Floats) -> tuple[Floats, float]:
    """Level and spread by EM, with outliers pulled in. `weights` shrinks each harmonic's coefficients."""
    penalty = np.diag(np.concatenate([[0.0], len(y) / 2 * (1 / np.maximum(weights, 1e-12) - 1)]))
    solver = np.linalg.solve(basis.T @ basis + penalty, basis.T)
    level = np.zeros(5)
    if (~censored).sum() < 5 and censored.any():
        level[0] = np.median(y) - _USUAL_SPREAD * max(float(ndtri(1 - ((~censored).sum() + 0.5) / (len(y) + 1))), 0)
        return level, _USUAL_SPREAD
    floor = max(0.5 * float(y[~censored].std()), 1e-9)
    level[0], spread = np.median(y), max(float(y.std()), floor)
    for _ in range(300):
        centre = basis @ level
        z, variance = np.clip((y - centre) / spread, -_WINSOR, _WINSOR), np.zeros(len(y))
        z[censored], variance[censored] = below_limit(z[censored])
        offset = z.mean()
        level = solver @ (centre + spread * z)
        ratio = float(np.sqrt(np.mean((z - offset) ** 2 + variance)))
        previous, spread = spread, max(spread * ratio, floor)
        if abs(offset) + abs(spread / previous - 1) < 3e-4:
            break
    return level, spread


def _season_weights(y: Floats, censored: Bools, basis: Floats, days: Ints, level: Floats, spread: float) -> Floats:
    """James-Stein weights of the harmonics, judged on monthly means since neighbouring samples are not independent."""
    z = np.clip((y - level[0]) / spread, -_WINSOR, _WINSOR)
    z[censored] = below_limit(z[censored])[0]
    _, month, size = np.unique(days // 30, return_inverse=True, return_counts=True)
    design = np.column_stack([np.bincount(month, column) / size for column in basis.T])
    means = np.bincount(month, z) / size
    coefficients = np.linalg.lstsq(design, means)[0]
    noise = ((means - design @ coefficients) ** 2).sum() / (len(means) - 5) * np.diag(np.linalg.pinv(design.T @ design))
    signal = (coefficients[1:] ** 2 / np.maximum(noise[1:], 1e-12)).reshape(2, 2).sum(axis=1)
    return np.repeat(np.clip(1 - 4 / np.maximum(signal, 1e-9), 0, 1) ** 0.5, 2)
