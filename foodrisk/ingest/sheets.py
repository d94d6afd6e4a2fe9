"""A grid of text, whatever kind of file it came from."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, islice

import numpy as np

from foodrisk.ingest.cells import Cells, Index, Mask, objects
from foodrisk.ingest.problems import Problem, Refusal

MAX_ROWS = 10_000_000
MAX_CELLS = 150_000_000
# Nothing that is read is this long, and the patterns that cells meet later slow down with the square of their length.
_LONGEST_CELL = 4000

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\u200b\ud800-\udfff]")
# Two ways to make a spreadsheet keep a cell as text: ="0071" and '0071.
_KEPT_AS_TEXT = re.compile(r"""="([^"]*)"|'([-=+@'\d].*)""", re.DOTALL)


def clean(text: str) -> str:
    if not text.isprintable():
        text = _CONTROL.sub("", text)
    text = text.strip()[:_LONGEST_CELL]
    if text[:1] in "='" and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return (kept[1] or kept[2] or "").strip()
    return text


class Sheet:
    """Rows of any length, stored end to end as codes into the sheet's distinct texts. Rows count from 0."""

    def __init__(self, name: str, rows: Iterable[Sequence[str]], separator: str = "") -> None:
        self.name = name
        self.separator = separator
        codes: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        lengths = array("i")
        cells = chain.from_iterable(_measured(islice(rows, MAX_ROWS + 1), lengths))
        flat = np.fromiter(map(codes.__getitem__, islice(cells, MAX_CELLS + 1)), dtype=np.int32)
        if len(lengths) > MAX_ROWS or len(flat) > MAX_CELLS:
            limit = MAX_ROWS if len(lengths) > MAX_ROWS else MAX_CELLS
            raise Refusal(Problem("too_many_cells", {"limit": f"{limit:,}"}))
        # "" comes first, so it keeps code 0; the blank at the end stands for every cell past the end of a row.
        cells_read = Cells(np.append(flat, np.int32(0)), objects(codes)).map(clean)
        self.texts, self._flat = cells_read.texts, cells_read.codes
        self.lengths = np.array(lengths, dtype=np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def row(self, row: int | np.integer) -> list[str]:
        start = self._starts[row]
        return self.texts[self._flat[start : start + self.lengths[row]]].tolist()

    def column(self, column: int, rows: Index) -> Cells:
        places = np.where(self.lengths[rows] > column, self._starts[rows] + column, -1)
        return Cells(self._flat, self.texts).take(places)

    def rows_with(self, test: Callable[[str], object]) -> Index:
        """The rows in which some cell passes `test`."""
        places = np.flatnonzero(Cells(self._flat, self.texts).each(test))
        return np.unique(np.searchsorted(self._starts, places, side="right") - 1)

    @cached_property
    def filled_counts(self) -> Index:
        counts = np.add.reduceat(self._flat != 0, self._starts, dtype=np.int32) if len(self) else self.lengths
        return np.where(self.lengths > 0, counts, 0)

    @property
    def filled(self) -> Mask:
        return self.filled_counts > 0


def _measured(rows: Iterable[Sequence[str]], lengths: "array[int]") -> Iterator[Sequence[str]]:
    for row in rows:
        lengths.append(len(row))
        yield row
