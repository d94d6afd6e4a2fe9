"""Labelled data to evaluate on, from NumPy archives or from CSV files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from detection.series import Bools, Series


@dataclass(frozen=True)
class Case:
    """A history, and the labelled rows that follow it."""

    name: str
    series: Series  # the history, then the test rows
    split: int  # the first test row
    label: Bools  # [test rows]
    counted: Bools  # [test rows]: false where a row counts neither way
    causes: Bools | None = None  # [test rows, variables]: the culprits
    kinds: NDArray[np.str_] | None = None  # [test rows]: the true kind of each event

    def __post_init__(self) -> None:
        if self.label.shape != (len(self.series) - self.split,) or not self.label.size:
            raise ValueError(f"{self.name} has {len(self.series) - self.split} test rows and {self.label.size} labels.")


def read_archive(path: Path, *, separate: bool = False) -> list[Case]:
    """`train`, `test` and `label`; optionally `causes`, `kinds` and `counted`, and `censored` and `dates` for all rows.

    With `separate`, an archive that joins several series (`lengths_train`, `lengths_test`) gives one case for each.
    """
    with np.load(path) as archive:
        data: dict[str, Any] = dict(archive)
    needed = {"train", "test", "label"} | ({"lengths_train", "lengths_test"} if separate else set())
    if missing := sorted(needed - set(data)):
        raise ValueError(f"{path} lacks the arrays {', '.join(missing)}.")
    series = _joined(data["train"], data["test"], data.get("censored"), data.get("dates"))
    split, label = len(data["train"]), data["label"] != 0
    extras = (
        data.get("counted", np.ones_like(label)),
        data["causes"] != 0 if "causes" in data else None,
        data.get("kinds"),
    )
    if not separate:
        return [Case(path.stem, series, split, label, *extras)]
    trains, tests = (
        np.split(np.arange(len(data[part])), np.cumsum(data[f"lengths_{part}"])[:-1]) for part in ("train", "test")
    )
    return [
        Case(
            f"{path.stem}-{number}",
            series[np.concatenate([train, split + test])],
            len(train),
            label[test],
            *(None if extra is None else extra[test] for extra in extras),  # type: ignore[arg-type]
        )
        for number, (train, test) in enumerate(zip(trains, tests, strict=True), 1)
    ]


def read_csv(train: Path, test: Path, label: Path, *, drop: list[str]) -> Case:
    """Three files with headers. The label is the last column of its file, and is not zero in an event."""
    history, later = (pd.read_csv(path).drop(columns=drop, errors="ignore") for path in (train, test))
    if list(history.columns) != list(later.columns):
        raise ValueError(f"{train} and {test} must have the same columns; leave the others out with --drop.")
    for path, table in ((train, history), (test, later)):
        if text := list(table.select_dtypes(exclude=["number", "bool"]).columns):
            raise ValueError(f"The column {text[0]!r} of {path} is not numeric; leave it out with --drop.")
    marks = pd.to_numeric(pd.read_csv(label).iloc[:, -1], errors="coerce").to_numpy(float)
    if np.isnan(marks).any():
        raise ValueError(f"The last column of {label} must be numbers: 0 for normal rows.")
    series = _joined(history.to_numpy(float), later.to_numpy(float), None, None)
    return Case(test.stem, series, len(history), marks != 0, np.ones(len(marks), dtype=bool))


def _joined(
    train: NDArray[Any], test: NDArray[Any], censored: NDArray[Any] | None, dates: NDArray[Any] | None
) -> Series:
    if train.ndim != 2 or test.ndim != 2 or train.shape[1] != test.shape[1]:
        raise ValueError(f"train {train.shape} and test {test.shape} must be rows by the same variables.")
    return Series.of(np.vstack([train, test]), censored, dates)
