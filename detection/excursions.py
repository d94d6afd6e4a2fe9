"""Evidence that assumes no kind of event and no distribution, for what the change filter cannot describe.

It asks how far the recent level and the recent errors are beyond anything common in the history, and whether readings
are setting records. Levels are in original units here, since a logarithm would flatten the large excursions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import convolve1d, maximum_filter1d

from detection.series import Bools, Floats, lagged, trailing_sum, wander

_QUICK_ROWS, _SLOW_ROWS, _RECORD_ROWS = 4, 16, 32  # time constants of the fading means
_FADES = 4  # time constants after which a row is forgotten
_PAST_LAG, _PAST_ROWS = 100, 500  # the stretch that records and departures are measured against
LOOKBACK = _PAST_LAG + _PAST_ROWS + _FADES * _RECORD_ROWS
ERROR_LOOKBACK = _FADES * _SLOW_ROWS
# Weights of the quick level, the slow level and the errors. Averaging longer pays in steady noise, and blurs bursts.
_IF_STEADY, _IF_BURSTY = np.array([0.1, 0.45, 0.45]), np.array([0.75, 0.0, 0.25])
_COMMON = 0.99
_WANDER, _SHORT_HISTORY = 300, 1000
_UNSEEN_SEASONS = 1.6  # room for what a history of months has not shown
_COMMON_ODDS, _STEEPNESS = np.exp(-4), 12  # the odds at the edge of what is common, and their growth beyond it
_RECORD_ODDS = np.exp(-3)  # when every row sets a record: faint, since any trend sets records


@dataclass(frozen=True)
class Excursions:
    centre: Floats  # [variables]
    unit: Floats  # [variables]: the standard deviation in original units
    weights: Floats  # [2, variables]: in the quick and in the slow level
    large_error: Floats  # [variables]
    mix: Floats  # [3]: weights that sum the three sizes to about 1 where the history seldom passed them
    record_odds: Floats  # [1]

    @classmethod
    def fit(cls, departure: Floats, errors: Floats, use: Bools, bursty: float, all_seasons: bool) -> "Excursions":
        """`departure` is each reading less its usual value, in original units; `errors` are standardised."""
        centre, spread = departure[use].mean(axis=0), departure[use].std(axis=0)
        unit = np.where(spread > 1e-7 * np.abs(departure).max(axis=0), spread, 1.0)
        z = (departure - centre) / unit
        # A short history has shown little of the range of a variable that wanders.
        known = 1 / (1 + _WANDER * wander(z[use]) * min(_SHORT_HISTORY / len(z), 1) ** 2)
        spread = np.sqrt((_slow_level(z)[use] ** 2).mean(axis=0))
        weights = np.stack([known, known / np.where(spread > 1e-6, spread, 1.0)])
        large_error = np.maximum(np.quantile(np.abs(errors[use]), _COMMON, axis=0), 1.0)
        common = np.maximum(np.quantile(_sizes(z, weights, errors / large_error)[use], _COMMON, axis=0), 0.05)
        mix = (bursty * _IF_BURSTY + (1 - bursty) * _IF_STEADY) / common / (1 if all_seasons else _UNSEEN_SEASONS)
        # Where a good part of the history set records, they mean nothing.
        record_odds = _RECORD_ODDS * min(2 * (1 - _records(z)[use].mean()) ** 8, 1)
        return cls(centre, unit, weights, large_error, mix, np.array([record_odds]))

    def odds(self, departure: Floats, errors: Floats) -> Floats:
        """[rows, variables]: each row's odds, shared out by how far each variable has left its recent past."""
        z = np.clip((departure - self.centre) / self.unit, -1e9, 1e9)
        size = _sizes(z, self.weights, errors / self.large_error) @ self.mix
        odds = _COMMON_ODDS * ((size + 0.5) / 1.5) ** _STEEPNESS
        odds += self.record_odds * _fading_mean(_records(z), _RECORD_ROWS) ** 2
        past = lagged(trailing_sum(z, _PAST_ROWS), _PAST_LAG) / _PAST_ROWS
        moved = _fading_mean((z - past) ** 2, _SLOW_ROWS) + 1e-9
        return odds[:, None] * moved / moved.sum(axis=1, keepdims=True)


def _sizes(z: Floats, weights: Floats, errors: Floats) -> Floats:
    """[rows, 3]: the quick level, the slow level and the errors, each over all variables."""
    quick = np.linalg.norm(_fading_mean(z, _QUICK_ROWS) * weights[0], axis=1)
    slow = np.linalg.norm(_slow_level(z) * weights[1], axis=1)
    return np.column_stack([quick, slow, _fading_mean(np.log1p(errors**2).sum(axis=1), _SLOW_ROWS)])


def _slow_level(z: Floats) -> Floats:
    """Averaged on a compressed scale, so that one wild reading does not pass for a level."""
    return 3 * np.sinh(_fading_mean(np.arcsinh(z / 3), _SLOW_ROWS))


def _records(z: Floats) -> Floats:
    """One for each row in which a variable is outside the range of the past stretch, once that has some length."""
    both = np.hstack([z, -z])
    highest = maximum_filter1d(both, _PAST_ROWS, axis=0, origin=(_PAST_ROWS - 1) // 2, mode="nearest")
    outside = (both > lagged(highest, _PAST_LAG) + 1e-6).any(axis=1)
    return 1.0 * (outside & (np.arange(len(z)) >= 2 * _PAST_LAG))


def _fading_mean(values: Floats, rows: int) -> Floats:
    kernel = np.exp(-np.arange(_FADES * rows) / rows)
    return convolve1d(
        values.astype(np.float64), kernel / kernel.sum(), axis=0, mode="constant", origin=-len(kernel) // 2
    )
