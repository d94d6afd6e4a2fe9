"""Tables with one row per sample and one column per hazard."""

import numpy as np

from foodrisk.domain.names import fold, squash
from foodrisk.domain.naming import hazard_named
from foodrisk.ingest.cells import Cells, Mask
from foodrisk.ingest.headers import SUMMARY_LABELS, Meaning, meaning_of
from foodrisk.ingest.layout import Table
from foodrisk.ingest.problems import Problem
from foodrisk.ingest.records import Findings, Records, check_count, described, with_retests, without_blanks


def note_unsure_columns(table: Table, findings: Findings) -> None:
    """A column that may be a hazard's only one is never passed over silently."""
    found = {column.field for column in table.hazard_columns}
    for column in table.columns:
        meaning = column.meaning
        # "Lead time (days)" and "Pb_soil_extract" mention a hazard too.
        like_results = meaning.unit != "%" and (meaning.unit or hazard_named(fold(column.header).split("(")[0]))
        if meaning.suspected and meaning.suspected not in found and like_results:
            row = table.header_rows.start + 1
            problem = Problem("unsure_hazard", {"hazard": meaning.suspected}, table.sheet.name, row, column.header)
            problem.text = column.header
            findings.problems.append(problem)


def wide_records(table: Table) -> list[Records]:
    stated = _take_annotations(table)
    parts: list[Records] = []
    for column in table.hazard_columns:
        cells = described(table, column, stated.get(column.index, {}))
        cells["hazard"] = Cells.constant(column.field, len(table.rows))
        parts += map(without_blanks, with_retests(table, column, cells))
        check_count(sum(len(part.rows) for part in parts))
    return parts


def _take_annotations(table: Table) -> dict[int, dict[str, str]]:
    """Take out rows that describe the columns (units, detection limits) or sum them up. Returns what they state."""
    stated: dict[int, dict[str, str]] = {}
    dated = np.zeros(len(table.rows), dtype=bool)
    for name in ("date", "production_date", "report_date", "day"):
        dated |= table.cells(table.find(name)).each(lambda text: any(map(str.isdigit, text)))
    keep: Mask = np.ones(len(table.rows), dtype=bool)
    for position in np.flatnonzero(~dated):
        cells = table.sheet.row(table.rows[position])
        label = next(filter(None, cells))
        meaning = Meaning("limit") if all(text[0] == "≤" for text in cells if text) else meaning_of(label)
        if meaning.field in ("unit", "lod", "loq", "limit") and not meaning.hazard:
            table.annotation_rows.append(int(table.rows[position]))
            for index, text in enumerate(cells):
                if text:
                    stated.setdefault(index, {})[meaning.field] = text
                    if meaning.unit and meaning.field != "unit":
                        stated[index][f"{meaning.field}_unit"] = meaning.unit
        elif squash(label) not in SUMMARY_LABELS:
            continue
        keep[position] = False
    table.rows = table.rows[keep]
    return stated
