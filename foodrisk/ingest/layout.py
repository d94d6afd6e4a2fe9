"""Finds the header in a sheet, and settles what each column is."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold
from foodrisk.domain.units import UNIT, power_of, unit_name
from foodrisk.ingest.cells import Cells, Index
from foodrisk.ingest.headers import OWN_COLUMN, PACKED, Meaning, is_key_header, known_headers, meaning_of
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.options import SAMPLE_FIELDS
from foodrisk.ingest.problems import ColumnReport, Problem, Refusal, clip
from foodrisk.ingest.sheets import Sheet
from foodrisk.ingest.source import HEAD_ROWS
from foodrisk.ingest.words import is_placeholder, verdict_in

MAX_COLUMNS = 2000
_HEADER_ROWS = 3
_LABEL_END = re.compile(r"(?<!\d)[:：]|\s{2,}|\s(?=[\u4e00-\u9fff]+[:：])")
_UNIT_NOTE = re.compile(r"单位|\bunits?\b|\b(?:results?|values?|concentrations?|all)\b.* in |einheit|angaben in|unite")


@dataclass
class Column:
    index: int
    header: str
    names: tuple[str, ...]
    """Every name that a mapping may call it by."""
    meaning: Meaning
    group: int = 0
    """Which repeat of "item, result, limit" the column is in, where a row lists several side by side."""

    @property
    def field(self) -> str:
        """What a user would map the column to."""
        meaning = self.meaning
        return meaning.hazard if meaning.field == "result" and meaning.hazard else meaning.field


@dataclass
class Table:
    sheet: Sheet
    header_rows: range
    columns: list[Column]
    rows: Index
    """The rows under the header that are not blank."""
    titles: list[str]
    heading_rows: list[int]
    """The header's rows and those above it."""
    labelled: dict[str, str]
    """Sample fields that stand above the header, as in "Sample no: 71"."""
    layout: str = ""
    """One of wide, wide notice, long, notice and samples (details only); "" for a table that is not read."""
    stated: dict[str, str] = field(default_factory=dict)
    """Those of `labelled` that hold for every row."""
    annotation_rows: list[int] = field(default_factory=list)
    owners: Index | None = None

    def find(self, field: str, hazard: str = "") -> Column | None:
        wanted = (field, hazard, 0)
        return next((c for c in self.columns if (c.meaning.field, c.meaning.hazard, c.group) == wanted), None)

    @property
    def hazard_columns(self) -> list[Column]:
        return [column for column in self.columns if column.field in HAZARDS]

    def cells(self, column: Column | None) -> Cells:
        return self.sheet.column(column.index, self.rows) if column else Cells.constant("", len(self.rows))

    def report(self) -> list[ColumnReport]:
        reports = []
        for column in self.columns:
            texts = self.sheet.column(column.index, self.rows[:HEAD_ROWS]).texts
            examples = tuple(clip(text.rstrip(TYPED)) for text in texts if text)[:3]
            unit = UNIT.search(column.meaning.unit)
            name = unit_name(power_of(unit)) if unit else column.meaning.unit
            if examples or column.names[1:]:
                reports.append(ColumnReport(column.header, column.field, name, examples, self.sheet.name))
        return reports


def find_tables(sheet: Sheet) -> list[Table]:
    """The sheet's tables, top to bottom. Users' mappings play no part in finding them, so a file has one signature."""
    filled = np.flatnonzero(sheet.filled)
    if not len(filled):
        return []
    if sheet.filled_counts.max() > MAX_COLUMNS:
        raise Refusal(Problem("too_many_columns", {"limit": MAX_COLUMNS}, sheet.name))
    tables = [_table_in(sheet, filled)]
    first_header = set(sheet.row(tables[0].header_rows.start)) - {""}
    repeats: list[int] = []
    for row in sheet.rows_with(lambda text: text in first_header or is_key_header(text)).tolist():
        table, cells = tables[-1], sheet.row(row)
        if row < table.header_rows.stop:
            continue
        start = row
        while start > table.header_rows.stop and sheet.filled_counts[start - 1] < 2:
            start -= 1
        titles = " ".join(cell for above in range(start, row) for cell in sheet.row(above))
        header = [sheet.row(own) for own in table.header_rows]
        if cells == header[0] and not (verdict_in(titles) or UNIT.search(fold(titles))):
            # Files joined end to end, and printed pages, repeat the header.
            repeats += [row + n for n, own in enumerate(header) if row + n < len(sheet) and sheet.row(row + n) == own]
        elif not any(map(_is_figure, cells)) and known_headers(cells) > 2 and row not in repeats[-_HEADER_ROWS:]:
            table.rows = table.rows[table.rows < start]
            tables.append(_table_in(sheet, filled[filled >= start], row))
    for table in tables:
        table.rows = np.setdiff1d(table.rows, np.array(repeats, dtype=int), assume_unique=True)
    return tables


def _table_in(sheet: Sheet, filled: Index, top: int | None = None) -> Table:
    """The table in the `filled` rows, with its header at row `top` or else at the first row that looks like one."""
    reach = HEAD_ROWS if top is None else np.searchsorted(filled, top) + _HEADER_ROWS
    head = {int(row): sheet.row(row)[:MAX_COLUMNS] for row in filled[:reach]}
    usual = int(np.median(sheet.filled_counts[list(head)]))

    def promise(row: int) -> tuple[bool, int]:
        stack = [head[below] for below in _header_rows(head, row)]
        cells = [cell for cells in stack for cell in cells if cell]
        # A title such as "Laboratory: X, Date: 2024-05-06" names fields too, but is narrow or holds figures.
        figures = sum(_is_figure(cell) for cell in cells)
        known = known_headers(cells)
        wide = len(cells) > 1 and (2 * len(cells) > usual or known > 2)
        return wide and 4 * figures < len(cells), known if known > 1 else 0

    if top is None:
        # A later table may know more headers; the search ends at the first figures under a convincing header.
        convincing = next((row for row in head if promise(row) > (True, 2)), len(sheet))
        end = next((row for row in head if row > convincing and any(map(_is_figure, head[row]))), len(sheet))
        top = max((row for row in head if row < end), key=promise)
    header_rows = _header_rows(head, top)
    above = [head[row] for row in head if row < header_rows.start]
    columns = _columns([head[row] for row in header_rows], [head[row] for row in head if row >= header_rows.stop])
    titles = [cell for cells in above for cell in cells if cell]
    _inherit_units(columns, above)
    heading = [row for row in head if row < header_rows.stop]
    return Table(sheet, header_rows, columns, filled[filled >= header_rows.stop], titles, heading, _labelled(above))


def _labelled(above: list[list[str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for cells in above:
        parts = [part for cell in cells for part in _LABEL_END.split(cell) if part.strip()]
        for label, value in pairwise(parts):
            name = meaning_of(label.strip()).field
            if name in SAMPLE_FIELDS and meaning_of(value.strip()).field not in SAMPLE_FIELDS:
                found.setdefault(name, "" if is_placeholder(value.strip()) else value.strip().rstrip(TYPED))
    return {name: value for name, value in found.items() if value}


def _is_figure(cell: str) -> bool:
    return cell[:1].isdigit() and not meaning_of(cell).field


def _header_rows(head: dict[int, list[str]], top: int) -> range:
    """A header may go on in further rows: units, a second language, or the hazards under a group's name."""
    stop = top + 1
    fields = [meaning_of(cell).field for cell in head[top]]
    while stop - top < _HEADER_ROWS and stop in head and sum(map(bool, head[top])) > 1:
        below = head[stop]
        continues = (
            is_placeholder(cell)
            or meaning_of(cell).field in (field, "unit")
            or re.search("yy|jjjj|aaaa|°|℃|^%$", fold(cell))
            for field, cell in zip(fields, below, strict=False)
            if field in SAMPLE_FIELDS or field == "analyte"
        )
        says_more = any(meaning_of(cell).field or meaning_of(cell).unit for cell in below)
        if (
            not says_more
            or not all(continues)
            or any(re.match(r"[<>]? ?\d", cell) and _is_figure(cell) for cell in below)
        ):
            break
        stop += 1
    return range(top, stop)


def _columns(rows: list[list[str]], body: list[list[str]]) -> list[Column]:
    width = max(map(len, rows))
    stacks = [[row[index] if index < len(row) else "" for row in rows] for index in range(width)]
    for index, stack in enumerate(stacks):
        # A packed header that is merged over its parts' own columns.
        names = PACKED.split(stack[0])
        spanned = stacks[index + 1 : index + len(names)]
        if (
            len(spanned) == len(names) - 1 > 1
            and not any(map(any, spanned))
            and any(any(row[index + 1 : index + 2]) for row in body)
        ):
            for part, name in zip([stack, *spanned], names, strict=True):
                part[0] = name
    columns, seen = [], Counter[str]()
    for index, stack in enumerate(stacks):
        # A group's name is written once, over the first of its columns.
        if index and not stack[0] and any(stack[1:]):
            left, own = meaning_of(stacks[index - 1][0]), meaning_of(stack[1])
            if left.field not in SAMPLE_FIELDS and own.field and not (left.hazard and own.hazard):
                stack[0] = stacks[index - 1][0]
        parts = list(dict.fromkeys(" ".join(part.split()) for part in stack if not is_placeholder(part)))
        header = clip(" ".join(parts))
        seen[header] += 1
        place = f"#{index + 1}"
        unique = header if header and seen[header] == 1 else f"{header[:190]} {place}".strip()
        if header.startswith(OWN_COLUMN):
            parts = []
        columns.append(Column(index, unique, (place, unique, *parts) if parts else (place,), _stacked_meaning(parts)))
    return columns


def _stacked_meaning(parts: list[str]) -> Meaning:
    joined = meaning_of(" ".join(parts))
    meanings = [meaning_of(part) for part in reversed(parts)]
    if joined.hazard or len(parts) < 2:
        return joined
    unit = next((meaning.unit for meaning in meanings if meaning.unit), "")
    # The lower row is the more specific, except under a sample field, where it can only be a remark.
    ordered = [m for m in meanings if m.hazard] + [m for m in meanings[-1:] if m.field in SAMPLE_FIELDS] + meanings
    own = next((meaning for meaning in ordered if meaning.field), joined)
    # "Pb" over "recovery" and "Soil" over "Pb" are no results.
    if (
        own.hazard
        and not meaning_of(f"{own.hazard} ({' '.join(p for p in parts if not meaning_of(p).hazard)})").suspected
    ):
        return Meaning()
    return replace(own, unit=unit)


def _inherit_units(columns: list[Column], above: list[list[str]]) -> None:
    """Units stated above the header: over a column, over a group of related hazards, or once for the table."""
    groups = above[-1] if above else []
    unit = family = ""
    for column in columns:
        hazard = HAZARDS.get(column.field)
        if column.index < len(groups) and groups[column.index]:
            unit, family = meaning_of(groups[column.index]).unit, hazard.family if hazard else ""
        if hazard and hazard.family == family and not column.meaning.unit:
            column.meaning = replace(column.meaning, unit=unit)
    lines = [fold(" ".join(cells)) for cells in above]
    stated = {power_of(found): found[0] for line in lines for found in UNIT.finditer(line)}
    if len(stated) == 1 and any(_UNIT_NOTE.search(line) and UNIT.search(line) for line in lines):
        for column in columns:
            if column.meaning.field == "result" and not column.meaning.unit:
                column.meaning = replace(column.meaning, unit=next(iter(stated.values())))
