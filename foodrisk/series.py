"""Readings as the arrays that statistics work on. Floats begin here; no verdict depends on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from foodrisk.domain.hazards import HAZARDS

# A hazard with fewer results than this has no pattern to learn.
MIN_RESULTS = 30

_CELLS = ("values", "censored", "limits", "failed")


def floats(texts: pd.Series) -> np.ndarray:
    """Exact decimal texts as floats; an empty one is NaN."""
    codes, distinct = pd.factorize(texts)
    return np.array([float(text or "nan") for text in distinct], dtype=float)[codes]


@dataclass(frozen=True)
class Series:
    """One step for each sample, in order of date and id."""

    hazards: tuple[str, ...]
    values: np.ndarray  # [steps, hazards]; a non-detect holds its detection limit; NaN is no number
    censored: np.ndarray  # [steps, hazards]; True for a non-detect
    limits: np.ndarray  # [steps, hazards]; the limit that each reading was judged by
    failed: np.ndarray  # [steps, hazards]
    dates: np.ndarray  # [steps], datetime64[D]
    samples: pd.DataFrame  # [steps]; at least code and laboratory

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, steps: slice) -> "Series":
        cells = {name: getattr(self, name)[steps] for name in _CELLS}
        return replace(self, **cells, dates=self.dates[steps], samples=self.samples.iloc[steps])

    @property
    def arrays(self) -> dict[str, Any]:
        """The arguments of a detector's `fit`, `score` and `assess`."""
        return {"values": self.values, "censored": self.censored, "dates": self.dates}

    def steps_before(self, day: date) -> int:
        return int(np.searchsorted(self.dates, np.datetime64(day)))

    def until(self, day: date) -> "Series":
        return self[: int(np.searchsorted(self.dates, np.datetime64(day), side="right"))]

    def day(self, step: int) -> date:
        return self.dates[step].item()

    def only(self, hazards: Sequence[str]) -> "Series":
        columns = [self.hazards.index(code) for code in hazards]
        return replace(self, hazards=tuple(hazards), **{name: getattr(self, name)[:, columns] for name in _CELLS})

    def tested_hazards(self, at_least: int = MIN_RESULTS) -> list[str]:
        results = (~np.isnan(self.values) | self.censored).sum(axis=0)
        return [code for code, count in zip(self.hazards, results, strict=True) if count >= at_least]

    def by_day(self, scores: np.ndarray) -> list[tuple[date, np.ndarray]]:
        days, firsts = np.unique(self.dates, return_index=True)
        return list(zip(days.tolist(), np.split(scores, firsts[1:]), strict=False))


def build_series(samples: pd.DataFrame, readings: pd.DataFrame) -> Series:
    """`samples` has code, date and laboratory. `readings` are current ones, whose `sample` is a label of its index."""
    samples = samples.assign(date=pd.to_datetime(samples["date"]), code=samples["code"].astype(str))
    samples = samples.sort_values(["date", "code"])
    step = samples.index.get_indexer(pd.Index(readings["sample"]))
    readings, step = readings[step >= 0], step[step >= 0]
    cells = step, pd.Index(list(HAZARDS)).get_indexer(pd.Index(readings["hazard"]))

    def spread(column: np.ndarray, missing: float | bool) -> np.ndarray:
        table = np.full((len(samples), len(HAZARDS)), missing)
        table[cells] = column
        return table

    return Series(
        hazards=tuple(HAZARDS),
        values=spread(floats(readings["value"]), np.nan),
        censored=spread(readings["qualifier"].isin(("below", "not_detected")).to_numpy(), False),
        limits=spread(floats(readings["limit"]), np.nan),
        failed=spread((readings["verdict"] == "fail").to_numpy(), False),
        dates=samples["date"].to_numpy().astype("datetime64[D]"),
        samples=samples,
    )
