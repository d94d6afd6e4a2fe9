"""Evidence that assumes no kind of event and no distribution, for what the change filter cannot describe.

It asks how far the recent level and the recent errors are beyond anything common in the history, and whether readings
are setting records. Levels are in original units here, since a logarithm would flatten the large excursions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import convolve1d, maximum_filter1d

from detection.series import Bools, Floats, lagged, trailing_sum, wander

_LEVEL_ROWS, _ERROR_ROWS, _RECORD_ROWS = 8, 16, 32  # time constants of the fading means
_FADES = 4  # time constants after which a row is forgotten
_PAST_LAG, _PAST_ROWS = 100, 500  # the stretch that records and departures are measured against
LOOKBACK = _PAST_LAG + _PAST_ROWS + _FADES * _RECORD_ROWS
ERROR_LOOKBACK = _FADES * _ERROR_ROWS
_COMMON = 0.99
_WANDER = 300
_UNSEEN_SEASONS = 1.6  # room for what a history of months has not shown
_ERROR_POWER = 0.75
_COMMON_ODDS, _STEEPNESS = np.exp(-4), 12  # the odds at the edge of what is common, and their growth beyond it
_RECORD_ODDS = np.exp(-3)  # when every row sets a record: faint, since any trend sets records


@dataclass(frozen=True)
class Excursions:
    centre: Floats  # [variables]
    unit: Floats  # [variables]: the standard deviation in original units
    weight: Floats  # [variables]: small for a level that wanders anyway
    large_error: Floats  # [variables]
    common: Floats  # [2]: the level and the errors that the history seldom passed

    @classmethod
    def fit(cls, departure: Floats, errors: Floats, use: Bools, all_seasons: bool) -> "Excursions":
        """`departure` is each reading less its usual value, in original units; `errors` are standardised."""
        centre, spread = departure[use].mean(axis=0), departure[use].std(axis=0)
        unit = np.where(spread > 1e-7 * np.abs(departure).max(axis=0), spread, 1.0)
        z = (departure - centre) / unit
        spread = np.sqrt((_level(z)[use] ** 2).mean(axis=0))
        weight = 1 / (np.sqrt(np.where(spread > 1e-6, spread, 1.0)) * (1 + _WANDER * wander(z)))
        large_error = np.maximum(np.quantile(np.abs(errors[use]), _COMMON, axis=0), 1.0)
        sizes = cls(centre, unit, weight, large_error, np.ones(2))._sizes(z, errors)
        common = np.maximum(np.quantile(sizes[use], _COMMON, axis=0), 0.05) * (1 if all_seasons else _UNSEEN_SEASONS)
        return cls(centre, unit, weight, large_error, common)

    def odds(self, departure: Floats, errors: Floats) -> Floats:
        """[rows, variables]: each row's odds, shared out by how far each variable has left its recent past."""
        z = np.clip((departure - self.centre) / self.unit, -1e9, 1e9)
        level, unrest = self._sizes(z, errors).T
        odds = _COMMON_ODDS * ((level * unrest**_ERROR_POWER + 0.5) / 1.5) ** _STEEPNESS
        odds += _RECORD_ODDS * _fading_mean(_records(z), _RECORD_ROWS) ** 2
        past = lagged(trailing_sum(z, _PAST_ROWS), _PAST_LAG) / _PAST_ROWS
        moved = _fading_mean((z - past) ** 2, _ERROR_ROWS) + 1e-9
        return odds[:, None] * moved / moved.sum(axis=1, keepdims=True)

    def _sizes(self, z: Floats, errors: Floats) -> Floats:
        unrest = _fading_mean(np.log1p((errors / self.large_error) ** 2).sum(axis=1), _ERROR_ROWS)
        return np.column_stack([np.linalg.norm(_level(z) * self.weight, axis=1), unrest]) / self.common


def _level(z: Floats) -> Floats:
    """Averaged on a compressed scale, so that one wild reading does not pass for a level."""
    return 3 * np.sinh(_fading_mean(np.arcsinh(z / 3), _LEVEL_ROWS))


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
