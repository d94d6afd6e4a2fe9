"""The rows of every table of a file, end to end, with what each says about its sample."""

from typing import Any

import numpy as np

from foodrisk.ingest.cells import Cells, Index, Mask, last_marked
from foodrisk.ingest.headers import DITTO_MARKS
from foodrisk.ingest.layout import Table
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.options import SAMPLE_FIELDS
from foodrisk.ingest.problems import Problem
from foodrisk.ingest.words import is_placeholder

_IDENTIFYING = ("sample_id", "date", "production_date", "report_date", "day", "food", "producer", "business")


class Rows:
    def __init__(self, tables: list[Table]) -> None:
        self.tables = tables
        sizes = [len(table.rows) for table in tables]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.table = np.repeat(np.arange(len(tables)), sizes)
        self.numbers = np.concatenate([table.rows for table in tables]) + 1
        self.fields = {name: Cells.concat([sample_field(t, name) for t in tables]) for name in SAMPLE_FIELDS}
        self.misaligned = np.concatenate([_misaligned(table) for table in tables])

    def __len__(self) -> int:
        return len(self.numbers)

    def has(self, field: str) -> bool:
        return any(table.find(field) or field in table.stated for table in self.tables)

    def in_layout(self, *layouts: str) -> Mask:
        return np.array([table.layout in layouts for table in self.tables])[self.table]

    def header(self, field: str, row: int | np.integer) -> str:
        column = self.tables[self.table[row]].find(field)
        return column.header if column else ""

    def problem(self, code: str, row: int | np.integer, column: str = "", text: str = "", **params: Any) -> Problem:
        return Problem(code, params, self.tables[self.table[row]].sheet.name, int(self.numbers[row]), column, text)


def owners(table: Table) -> Index:
    """For each row, the row that describes its sample: itself or, for a continuation row, one above it."""
    if table.owners is None:
        described = np.full(len(table.rows), not table.find("analyte") or bool(table.hazard_columns))
        serials = table.cells(table.find("serial")).filled
        # Where every row is numbered, the numbers count results; otherwise a number starts a sample.
        described |= serials & ~serials.all()
        for column in filter(None, map(table.find, _IDENTIFYING)):
            if not described.all():
                described |= table.cells(column).filled
        table.owners = last_marked(described)
    return table.owners


def sample_field(table: Table, name: str) -> Cells:
    """A sample field for each row, with placeholders as blanks."""
    column = table.find(name)
    if column is None:
        return Cells.constant(table.stated.get(name, ""), len(table.rows))
    cells = table.cells(column)
    ditto = cells.each(DITTO_MARKS.__contains__)
    if ditto.any():
        cells = cells.take(last_marked(~ditto))
    if not all(cells.texts):
        cells = cells.otherwise(cells.take(owners(table)))
    return cells.map(_id if name == "sample_id" else _detail)


def _id(text: str) -> str:
    # "NA" may be a real id, and there are too many ids to fold each.
    return (
        "" if len(text) < 4 and not (text.isascii() and text.isalnum()) and is_placeholder(text) else text.rstrip(TYPED)
    )


def _detail(text: str) -> str:
    return "" if is_placeholder(text) else text.rstrip(TYPED)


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
