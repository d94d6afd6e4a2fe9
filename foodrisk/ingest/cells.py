"""A column of text held as codes, so that each distinct text is parsed once however often it occurs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

Index = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def objects(values: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(values, dtype=object)


@dataclass(frozen=True)
class Cells:
    codes: Index
    texts: NDArray[Any]

    @classmethod
    def of(cls, values: NDArray[Any]) -> Self:
        codes, texts = pd.factorize(values)
        return cls(codes.astype(np.int32), texts)

    @classmethod
    def constant(cls, text: str, size: int) -> Self:
        return cls(np.broadcast_to(np.int32(0), size), objects([text]))

    @classmethod
    def concat(cls, parts: Sequence["Cells"]) -> "Cells":
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(np.concatenate([part.texts for part in parts]))
        if len(merged.texts) == 1:
            return cls.constant(merged.texts[0], sum(map(len, parts)))
        starts = np.cumsum([0] + [len(part.texts) for part in parts])
        codes = [merged.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), merged.texts)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int | np.integer[Any]) -> str:
        return self.texts[self.codes[position]]

    def take(self, rows: Index | Mask) -> "Cells":
        """The given rows, with only the texts that they use."""
        codes = self.codes[rows]
        if len(self.texts) > 4 * len(codes):
            used, codes = np.unique(codes, return_inverse=True)
            return Cells(codes.astype(np.int32), self.texts[used])
        if len(self.texts) == 1:
            return Cells.constant(self.texts[0], len(codes))
        present = np.bincount(codes, minlength=len(self.texts)) > 0
        return Cells((np.cumsum(present, dtype=np.int32) - 1)[codes], self.texts[present])

    def pick(self, rows: Index) -> "Cells":
        """Like `take`, with a blank for each -1."""
        return Cells.concat([self, Cells.constant("", 1)]).take(rows)

    def map(self, change: Callable[[str], str]) -> "Cells":
        texts = objects(map(change, self.texts))
        return self if np.array_equal(texts, self.texts) else Cells.of(texts).take(self.codes)

    def each(self, compute: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray[Any]:
        return np.fromiter(map(compute, self.texts), dtype=dtype, count=len(self.texts))[self.codes]

    def otherwise(self, other: "Cells") -> "Cells":
        """These cells, with `other` in the blanks."""
        if not any(self.texts):
            return other
        if all(self.texts) or not any(other.texts):
            return self
        rows = np.arange(len(self))
        return Cells.concat([self, other]).take(np.where(self.filled, rows, rows + len(self)))

    @property
    def filled(self) -> Mask:
        return (self.texts != "")[self.codes]

    @property
    def values(self) -> NDArray[Any]:
        return self.texts[self.codes]


def group(*keys: NDArray[Any]) -> tuple[Index, Index]:
    """Number the distinct combinations of small non-negative integers in order of appearance.

    Returns each row's number, and the first row of each number.
    """
    combined = np.zeros(len(keys[0]), dtype=np.int64)
    span = 1
    for key in keys:
        size = int(key.max(initial=0)) + 1
        if size == 1:
            continue
        if span * size >= 2**62:
            combined, distinct = pd.factorize(combined)
            span = len(distinct)
        combined, span = combined * size + key, span * size
    numbers, distinct = pd.factorize(combined)
    return numbers, first_rows(numbers, len(distinct))


def first_rows(numbers: Index, count: int, where: Mask | None = None) -> Index:
    """The first row of each number, among the rows `where` holds; -1 for a number with none."""
    rows = np.arange(len(numbers)) if where is None else np.flatnonzero(where)
    first = np.full(count, len(numbers))
    np.minimum.at(first, numbers[rows], rows)
    return np.where(first == len(numbers), -1, first)


def last_marked(marked: Mask) -> Index:
    """For each row, the nearest marked row at or above it; 0 where there is none."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def as_frame(columns: dict[str, NDArray[Any]]) -> pd.DataFrame:
    # Text stays as Python objects: a million cells then share a few thousand strings.
    return pd.DataFrame({name: pd.Series(v, dtype=v.dtype, copy=False) for name, v in columns.items()}, copy=False)
