"""The rejected rows of a file, as a file to fix and send again."""

from collections.abc import Iterable, Iterator

import numpy as np

from foodrisk.domain.text import N_, Translate
from foodrisk.ingest.headers import OWN_COLUMN
from foodrisk.ingest.layout import Table
from foodrisk.ingest.notices import announced_verdict
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.options import FileOptions
from foodrisk.ingest.problems import Problem
from foodrisk.ingest.reader import read_tables
from foodrisk.ingest.rows import owners, sample_field
from foodrisk.ingest.spreadsheets import write_csv


def rejected_rows_csv(
    data: bytes, options: FileOptions, extra_problems: Iterable[Problem] = (), translate: Translate = str
) -> bytes:
    """The rejected rows under their titles and headers, each after a cell that says what is wrong with it.

    `extra_problems` are rows that were read but could not be stored. Rows that give a rejected row its sample come too.
    """
    batch, tables = read_tables(data, options)
    reasons: dict[str, dict[int, str]] = {}
    for problem in (*(problem for problem in batch.problems if problem.rejects), *extra_problems):
        if problem.row:
            reason = f"{problem.place(translate)}: {problem.message(translate)} {problem.remedy(translate)}"
            reasons.setdefault(problem.sheet, {}).setdefault(problem.row - 1, reason)
    masks = [np.isin(table.rows, list(reasons.get(table.sheet.name, ()))) for table in tables]
    ids = {
        text for t, mask in zip(tables, masks, strict=True) for text in sample_field(t, "sample_id").take(mask).texts
    }
    lines: list[list[str]] = []
    for table, mask in zip(tables, masks, strict=True):
        mask[owners(table)[mask]] = True
        if table.layout == "samples":
            mask |= sample_field(table, "sample_id").each((ids - {""}).__contains__)
        if mask.any() or (not reasons and table.layout and not lines):
            lines += [[]] * bool(lines)
            lines += _lines(table, table.rows[mask].tolist(), reasons.get(table.sheet.name, {}), translate)
    return b"".join(write_csv(lines[0], lines[1:]))


def _lines(table: Table, rows: list[int], reasons: dict[int, str], translate: Translate) -> Iterator[list[str]]:
    if table.sheet.name and announced_verdict(table):
        yield [table.sheet.name]
    reasons = reasons | {table.header_rows.start: f"{OWN_COLUMN} {translate(N_('What to fix'))}"}
    for row in sorted([*table.heading_rows, *table.annotation_rows, *rows]):
        yield [reasons.get(row, ""), *(text.rstrip(TYPED) for text in table.sheet.row(row))]
