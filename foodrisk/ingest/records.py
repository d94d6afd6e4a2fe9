"""Tables of any layout to one list of records: a hazard, a result, and what its row and header say about it."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from foodrisk.domain.names import squash
from foodrisk.ingest.cells import Cells, Index
from foodrisk.ingest.interpret import Record
from foodrisk.ingest.layout import Column, Table
from foodrisk.ingest.problems import Problem, Refusal
from foodrisk.ingest.results import is_result
from foodrisk.ingest.words import answer_as_verdict, is_placeholder

MAX_READINGS = 5_000_000
AS_REPORTED = ("reported_text", "reported_unit")
"""Columns of an export that carry a reading's original text along."""

_ASKS_IF_PASSED = re.compile("是否合格|complian|conform|pass")


@dataclass
class Records:
    rows: Index
    """Each record's position among the rows of its table, or of all tables once they are joined."""
    cells: dict[str, Cells]
    """One entry for each field of `Record` and of AS_REPORTED, and "column" for the header over the result."""


@dataclass
class Findings:
    """What reading a file turns up besides its readings."""

    problems: list[Problem] = field(default_factory=list)
    ignored_analytes: Counter[str] = field(default_factory=Counter)
    mapped_names: set[str] = field(default_factory=set)


def join_records(parts: list[Records]) -> Records:
    """Join records, in the order of their rows."""
    if len(parts) == 1:
        return parts[0]
    rows = np.concatenate([part.rows for part in parts])
    order = np.argsort(rows, kind="stable")
    joined = {name: Cells.concat([part.cells[name] for part in parts]).take(order) for name in parts[0].cells}
    return Records(rows[order], joined)


def without_blanks(records: Records) -> Records:
    """Drop the records that can give no reading: most tables are mostly "not tested"."""
    said = records.cells["result"].each(lambda text: text[-1:].isdigit() or not is_placeholder(text))
    said = said | records.cells["verdict"].filled | records.cells["qualifier"].filled
    if said.all():
        return records
    return Records(records.rows[said], {name: cells.take(said) for name, cells in records.cells.items()})


def check_count(readings: int) -> None:
    if readings > MAX_READINGS:
        raise Refusal(Problem("too_many_readings", {"limit": f"{MAX_READINGS:,}"}))


def _companion(table: Table, name: str, column: Column) -> Column | None:
    """The column that gives a result's unit, limit or the like: its own, or one for the whole row."""
    hazard = column.meaning.hazard
    own = [c for c in table.columns if (c.meaning.field, c.meaning.hazard) == (name, hazard) and not c.group]
    if own or not hazard:
        return min(own, key=lambda c: (c.index < column.index, abs(c.index - column.index)), default=None)
    if name == "retest" or (name == "unit" and not column.meaning.unit):
        return table.find(name)
    # A verdict or a limit for the whole row says nothing of one hazard among several, or among other analytes.
    alone = len(table.hazard_columns) == 1 and not any(c.meaning.unit and not c.field for c in table.columns)
    return table.find(name) if alone else None


def described(table: Table, column: Column, stated: dict[str, str]) -> dict[str, Cells]:
    """The result column with its companions. Where a cell is blank, what the header states stands in."""
    size = len(table.rows)
    meaning = column.meaning
    defaults = {"unit": meaning.unit, "lod": meaning.lod, "loq": meaning.loq, "limit": meaning.limit} | stated
    companions = {name: _companion(table, name, column) for name in Record._fields[2:]}
    for name in ("lod", "loq", "limit"):
        if companion := companions[name]:
            defaults[f"{name}_unit"] = companion.meaning.unit
    cells = {"result": table.cells(column), "column": Cells.constant(column.header, size)}
    cells |= {name: table.cells(table.find(name)) for name in AS_REPORTED}
    for name, companion in companions.items():
        default = defaults.get(name, "")
        cells[name] = table.cells(companion).map(lambda text, default=default: text or default)  # type: ignore[misc]
    if (verdict := companions["verdict"]) and _ASKS_IF_PASSED.search(squash(verdict.header)):
        cells["verdict"] = cells["verdict"].map(answer_as_verdict)
    return cells


def with_retests(table: Table, column: Column, cells: dict[str, Cells]) -> list[Records]:
    """The column's records, then those of the retest column beside it."""
    size = len(table.rows)
    parts = [Records(np.arange(size), cells)]
    if retests := _companion(table, "retest_result", column):
        # Remarks such as "not requested" or "upheld" stand where no retest was made.
        results = table.cells(retests).map(lambda text: text if is_result(text) else "")
        again = cells | {name: Cells.constant("", size) for name in ("qualifier", "verdict")}
        again |= {"result": results, "retest": Cells.constant("yes", size)}
        again["column"] = Cells.constant(retests.header, size)
        if retests.meaning.unit:
            again["unit"] = Cells.constant(retests.meaning.unit, size)
        parts.append(Records(np.arange(size), again))
    return parts
