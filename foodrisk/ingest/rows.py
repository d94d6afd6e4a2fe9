"""The rows of every table of a file, end to end, with what each says about its sample."""

from typing import Any

import numpy as np

from foodrisk.ingest.cells import Cells, Mask, last_marked
from foodrisk.ingest.headers import DITTO_MARKS
from foodrisk.ingest.layout import Table
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.options import SAMPLE_FIELDS
from foodrisk.ingest.problems import Problem
from foodrisk.ingest.words import is_placeholder


class Rows:
    def __init__(self, tables: list[Table]) -> None:
        self.tables = tables
        sizes = [len(table.rows) for table in tables]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.table = np.repeat(np.arange(len(tables)), sizes)
        self.numbers = np.concatenate([table.rows for table in tables]) + 1
        self.fields = {name: Cells.concat([_field(table, name) for table in tables]) for name in SAMPLE_FIELDS}
        self.misaligned = np.concatenate([_misaligned(table) for table in tables])

    def __len__(self) -> int:
        return len(self.numbers)

    def has(self, field: str) -> bool:
        return any(table.find(field) for table in self.tables)

    def header(self, field: str, row: int | np.integer) -> str:
        column = self.tables[self.table[row]].find(field)
        return column.header if column else ""

    def problem(self, code: str, row: int | np.integer, column: str = "", text: str = "", **params: Any) -> Problem:
        return Problem(code, params, self.tables[self.table[row]].sheet.name, int(self.numbers[row]), column, text)


def _field(table: Table, name: str) -> Cells:
    cells = table.cells(table.find(name))
    ditto = cells.each(DITTO_MARKS.__contains__)
    if ditto.any():
        cells = cells.take(last_marked(~ditto))
    if name == "sample_id":
        # "NA" and "nil" may be real ids, and there are too many ids to fold each.
        return cells.map(
            lambda text: "" if len(text) < 4 and not text.isalnum() and is_placeholder(text) else text.rstrip(TYPED)
        )
    return cells.map(lambda text: "" if is_placeholder(text) else text.rstrip(TYPED))


def _misaligned(table: Table) -> Mask:
    """Rows of a text file that are longer than the header: an unquoted separator has pushed their cells along."""
    sheet = table.sheet
    lengths = sheet.lengths[table.rows]
    width = max(int(sheet.lengths[row]) for row in table.header_rows)
    longer = lengths > width
    if not sheet.separator or not longer.any():
        return np.zeros(len(lengths), dtype=bool)
    # Some programs end every row but the header with a separator.
    usual = int(np.bincount(lengths).argmax())
    spilled = sheet.column(width, table.rows).filled
    last_filled = sheet.column(width - 1, table.rows).filled
    return longer & (spilled | ((lengths > usual) & last_filled))
