"""Finds the header in a sheet, and settles what each column is."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold, squash
from foodrisk.domain.units import UNIT, power_of, unit_name
from foodrisk.ingest.cells import Cells, Index
from foodrisk.ingest.headers import Meaning, is_key_header, known_headers, meaning_of
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.options import IGNORE, SAMPLE_FIELDS
from foodrisk.ingest.problems import ColumnReport, clip
from foodrisk.ingest.sheets import Sheet
from foodrisk.ingest.source import HEAD_ROWS
from foodrisk.ingest.words import is_placeholder, verdict_in

MAX_COLUMNS = 2000
_CHOSEN = -1
"""The rank of a meaning that the user gave."""
_HEADER_ROWS = 3
_UNIT_NOTE = re.compile(r"单位|\bunits?\b|\b(?:results?|values?|concentrations?|all)\b.* in |einheit|angaben in|unite")


@dataclass
class Column:
    index: int
    header: str
    names: tuple[str, ...]
    """Every name that a mapping may call it by."""
    meaning: Meaning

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
    heading_rows: int

    def find(self, field: str, hazard: str = "") -> Column | None:
        return next((c for c in self.columns if (c.meaning.field, c.meaning.hazard) == (field, hazard)), None)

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
    columns = _columns([head[row] for row in header_rows])
    titles = [cell for cells in above for cell in cells if cell]
    _inherit_units(columns, above)
    return Table(sheet, header_rows, columns, filled[filled >= header_rows.stop], titles, len(above) + len(header_rows))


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


def _columns(rows: list[list[str]]) -> list[Column]:
    width = max(map(len, rows))
    stacks = [[row[index] if index < len(row) else "" for row in rows] for index in range(width)]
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
        columns.append(Column(index, unique, (place, unique, *parts) if parts else (place,), _stacked_meaning(parts)))
    return columns


def _stacked_meaning(parts: list[str]) -> Meaning:
    joined = meaning_of(" ".join(parts))
    meanings = [meaning_of(part) for part in reversed(parts)]
    if joined.hazard or len(parts) < 2:
        return joined
    unit = next((meaning.unit for meaning in meanings if meaning.unit), "")
    own = next((m for m in meanings if m.hazard), None) or next((m for m in reversed(meanings) if m.field), joined)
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


def assign_fields(table: Table, mapping: dict[str, str]) -> set[str]:
    """Apply the user's mapping and give each field its best column. Returns the names in `mapping` that were used."""
    used = set()
    for source, target in mapping.items():
        for column in _columns_named(table.columns, source):
            used.add(source)
            hazard = target if target in HAZARDS else column.meaning.hazard if target == column.field else ""
            new = "result" if target in HAZARDS else target
            column.meaning = replace(column.meaning, field=new, hazard=hazard, rank=_CHOSEN, suspected="")
    _attach_companions(table)
    rivals: dict[tuple[str, str], list[Column]] = {}
    for column in table.columns:
        if column.meaning.field not in ("", IGNORE):
            rivals.setdefault((column.meaning.field, column.meaning.hazard), []).append(column)
    for (_, hazard), columns in rivals.items():
        if len(columns) == 1 or (hazard and all(column.meaning.rank != _CHOSEN for column in columns)):
            continue
        best = min(columns, key=lambda column: _standing(table, column))
        for column in columns:
            if column is not best and not (hazard and column.meaning.rank == _CHOSEN):
                column.meaning = Meaning()
    return used


def _standing(table: Table, column: Column) -> tuple[bool, bool, int]:
    empty = column.meaning.field in SAMPLE_FIELDS and all(map(is_placeholder, table.cells(column).texts))
    return column.meaning.rank != _CHOSEN, empty, column.meaning.rank


def _columns_named(columns: list[Column], name: str) -> list[Column]:
    """An exact header first; failing that, any of a column's names, then in any case and spacing."""
    return (
        [column for column in columns if column.header == name]
        or [column for column in columns if fold(name) in map(fold, column.names)]
        or [column for column in columns if squash(name) and squash(name) in map(squash, column.names[1:])]
    )


def _attach_companions(table: Table) -> None:
    """In "Pb, Unit, Cd, Unit" each repeated header belongs to the hazard beside it."""
    results = table.hazard_columns
    loose: dict[str, list[Column]] = {}
    for column in table.columns:
        meaning = column.meaning
        if meaning.field and meaning.field not in (*SAMPLE_FIELDS, IGNORE) and not meaning.hazard:
            loose.setdefault(meaning.field, []).append(column)
    for columns in loose.values():
        if not results or len(columns) == 1:
            continue
        leads = columns[0].index < results[0].index
        for column in columns:
            beside = table.columns[column.index :] if leads else table.columns[column.index :: -1]
            owner = next((c for c in beside if not any(c in others for others in loose.values())), None)
            owned = owner is not None and owner.meaning.hazard
            column.meaning = replace(column.meaning, hazard=owner.meaning.hazard) if owner and owned else Meaning()
