"""Settles which column fills each field, from the headers and the user's mapping."""

from collections.abc import Callable
from dataclasses import replace

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold, is_chinese, squash
from foodrisk.domain.naming import food_named
from foodrisk.domain.units import UNIT
from foodrisk.ingest.headers import VAGUE_HEADERS, Meaning, meaning_of
from foodrisk.ingest.layout import Column, Table
from foodrisk.ingest.options import IGNORE, SAMPLE_FIELDS
from foodrisk.ingest.words import is_placeholder, verdict_in

_CHOSEN = -1
"""The rank of a meaning that the user gave."""
_MOST_TEXTS = 2000
_PROMISES: dict[str, Callable[[str], object]] = {
    "food": food_named,
    "unit": lambda text: UNIT.search(fold(text)),
    "analyte": lambda text: meaning_of(text).hazard or meaning_of(text).suspected,
    "result": lambda text: not is_placeholder(text) and (any(map(str.isdigit, text)) or not verdict_in(text)),
}


def assign_fields(table: Table, mapping: dict[str, str], shared_ids: set[str]) -> set[str]:
    """Apply the user's mapping and give each field its best column. Returns the names in `mapping` that were used."""
    for column in table.columns:
        if squash(column.header) in VAGUE_HEADERS:
            column.meaning = _by_contents(
                column.meaning, [t for t in table.cells(column).texts[:_MOST_TEXTS] if not is_placeholder(t)]
            )
    used = set()
    for source, target in mapping.items():
        for column in _columns_named(table.columns, source):
            used.add(source)
            hazard = target if target in HAZARDS else column.meaning.hazard if target == column.field else ""
            new = "result" if target in HAZARDS else target
            column.meaning = replace(column.meaning, field=new, hazard=hazard, rank=_CHOSEN, suspected="")
    if table.hazard_columns:
        # Beside hazards' own columns, a bare "Result" can only be a verdict.
        for column in table.columns:
            if column.field == "result":
                says = any(map(verdict_in, table.cells(column).texts[:_MOST_TEXTS]))
                column.meaning = Meaning("verdict", rank=_MOST_TEXTS) if says else Meaning()
    _attach_companions(table)
    _number_groups(table)
    rivals: dict[tuple[int, str, str], list[Column]] = {}
    for column in table.columns:
        if column.meaning.field not in ("", IGNORE):
            rivals.setdefault((column.group, column.meaning.field, column.meaning.hazard), []).append(column)
    for (_, _, hazard), columns in rivals.items():
        if len(columns) == 1 or (hazard and all(column.meaning.rank != _CHOSEN for column in columns)):
            continue
        _, *others = sorted(columns, key=lambda column: _standing(table, column, shared_ids))
        for column in others:
            if column.field == "result" and not table.find("second_result"):
                column.meaning = replace(column.meaning, field="second_result")
            elif not (hazard and column.meaning.rank == _CHOSEN):
                column.meaning = Meaning()
    return used


def _by_contents(meaning: Meaning, texts: list[str]) -> Meaning:
    """ "Sample" may hold ids or foods, 品种 foods or cultivars, and 单位 units or organisations."""
    if not texts:
        return meaning
    if meaning.field == "sample_id" and all(food_named(text) and not text[-1].isdigit() for text in texts):
        return Meaning("food", rank=_MOST_TEXTS)
    if meaning.field == "food" and not any(map(food_named, texts)):
        return Meaning()
    if meaning.field == "retest" and any(text[0].isdigit() and text not in ("0", "1") for text in texts):
        return replace(meaning, field="retest_result")
    if meaning.field == "unit" and all(
        is_chinese(text) and not meaning_of(text).unit and "/" not in text for text in texts
    ):
        return Meaning()
    return meaning


def _number_groups(table: Table) -> None:
    """Analyte columns of one name each start a group, which runs to the next."""
    starts = [column for column in table.columns if column.field == "analyte"]
    if len(starts) > 1 and not table.hazard_columns and len({column.meaning.rank for column in starts}) == 1:
        for column in table.columns:
            if column.field and column.field not in (*SAMPLE_FIELDS, IGNORE):
                column.group = sum(start.index <= column.index for start in starts[1:])


def _standing(table: Table, column: Column, shared_ids: set[str]) -> tuple[bool, bool, bool, int]:
    """Lower is better: the user's choice, then a column that holds what its header promises, then the usual name."""
    name = column.meaning.field
    joins = name == "sample_id" and squash(column.header) in shared_ids
    promise = _PROMISES.get(name, (lambda text: not is_placeholder(text)) if name in SAMPLE_FIELDS else None)
    useful = promise is None or any(map(promise, table.cells(column).texts[:_MOST_TEXTS]))
    return column.meaning.rank != _CHOSEN, not useful, not joins, column.meaning.rank


def shared_id_headers(tables: list[Table]) -> set[str]:
    """The id headers that every table with ids has: sheets are joined by one of these."""
    headers = [{squash(c.header) for c in table.columns if c.field == "sample_id"} for table in tables]
    return set.intersection(*filter(None, headers)) if any(headers) else set()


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
