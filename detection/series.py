"""The checked input of every detector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Progress = Callable[[float], None]

MIN_ROWS = 100
DAYS_PER_YEAR = 365.25
LONG_PAUSE = 45  # days; a longer pause is time without monitoring


@dataclass(frozen=True)
class Series:
    """Rows in order of time. Where `censored`, `values` holds the detection limit, or NaN if none was given."""

    values: Floats  # [rows, variables]
    censored: Bools  # [rows, variables]
    days: Ints | None  # [rows], days since 1970

    @classmethod
    def of(cls, values: ArrayLike, censored: ArrayLike | None = None, dates: ArrayLike | None = None) -> "Series":
        data = np.asarray(values, dtype=np.float64)
        if data.ndim != 2 or data.shape[1] == 0:
            raise ValueError(f"values must be rows by variables, not an array of shape {data.shape}.")
        if np.isinf(data).any():
            raise ValueError("values must be finite; use NaN for what was not tested.")
        below = np.zeros(data.shape, dtype=bool) if censored is None else np.asarray(censored, dtype=bool)
        if below.shape != data.shape:
            raise ValueError(f"censored has shape {below.shape}, and values {data.shape}.")
        if dates is None:
            return cls(data, below, None)
        days = np.asarray(dates, dtype="datetime64[D]")
        if days.shape != (len(data),) or np.isnat(days).any():
            raise ValueError("dates must give one date for each row.")
        if (days[1:] < days[:-1]).any():
            raise ValueError("Rows must be in order of date.")
        return cls(data, below, days.astype(np.int64))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Ints) -> "Series":
        return Series(self.values[rows], self.censored[rows], None if self.days is None else self.days[rows])

    @property
    def keywords(self) -> dict[str, Any]:
        """These rows as the arguments of `fit` and `score`."""
        dates = None if self.days is None else self.days.astype("datetime64[D]")
        return {"values": self.values, "censored": self.censored, "dates": dates}

    @property
    def variables(self) -> int:
        return int(self.values.shape[1])

    @property
    def measured(self) -> Bools:
        return ~self.censored & ~np.isnan(self.values)

    @property
    def tested(self) -> Bools:
        return self.censored | ~np.isnan(self.values)

    @property
    def rows_per_year(self) -> float:
        """How fast samples arrive while monitoring goes on. An undated row counts as a day."""
        if self.days is None:
            return DAYS_PER_YEAR
        return float(DAYS_PER_YEAR * len(self) / (np.minimum(np.diff(self.days), LONG_PAUSE).sum() + 1))


def lagged(values: NDArray[Any], lag: int) -> NDArray[Any]:
    """Each row's value `lag` rows earlier, and zero before the start."""
    out = np.zeros_like(values)
    out[lag:] = values[: max(len(values) - lag, 0)]
    return out


def trailing_sum(values: NDArray[Any], length: int) -> Floats:
    """The sum over each row and the `length - 1` before it."""
    total = np.cumsum(values, axis=0, dtype=np.float64)
    return total - lagged(total, length)


def wander(values: Floats) -> Floats:
    """For each column, the share of the rows that it takes to forget its level: 1 / its effective sample size."""
    centred = values - values.mean(axis=0)
    persistence = np.clip((centred[1:] * centred[:-1]).sum(0) / np.maximum((centred**2).sum(0), 1e-300), 0, 0.9999)
    return (1 + persistence) / (1 - persistence) / len(values)


def windows(values: Floats, rows: Ints, length: int) -> Floats:
    """The `length` rows that end at each of `rows`, as [len(rows), length, ...]; the first row pads the start."""
    return values[np.maximum(rows[:, None] + np.arange(1 - length, 1), 0)]
