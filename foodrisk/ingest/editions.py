"""Editions of the standards as files: the changes that make a new one, and whole editions to judge by."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np

from foodrisk.domain.foods import FOODS, UNLISTED
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import Limit, LimitTable, series_of
from foodrisk.domain.names import fold, squash
from foodrisk.domain.naming import food_named
from foodrisk.domain.verdicts import Qualifier
from foodrisk.ingest.dates import date_choices
from foodrisk.ingest.headers import meaning_of
from foodrisk.ingest.interpret import Record, interpret
from foodrisk.ingest.numbers import AmbiguousNumber, marks_shown
from foodrisk.ingest.problems import Problem, Refusal
from foodrisk.ingest.source import open_source
from foodrisk.ingest.spreadsheets import write_csv

_HEADER = ("standard", "in_force_from", "food", "hazard", "limit", "unit", "source")
_HEADER_NAMES = {squash(name): name for name in _HEADER} | {
    "实施日期": "in_force_from",
    "标准": "standard",
    "来源": "source",
}
_FIELDS = {"food": "food", "category": "food", "analyte": "hazard", "limit": "limit", "result": "limit", "unit": "unit"}
_REMOVALS = ("remove", "removed", "delete", "none", "no limit", "no_limit", "删除", "取消", "废止", "无限量")
_LONGEST_NAME = 60

Rows = Iterator[tuple[int, dict[str, str], Decimal | None]]


def read_edition(data: bytes, limits: LimitTable, *, standard: str, in_force_from: date, source: str) -> list[Limit]:
    """The complete new edition: the latest one on file, with the changes in `data` (food, hazard, limit, unit).

    A limit that the file does not mention is carried over with its own source; only "remove" takes one away.
    """
    standard = re.sub(r"(?i)^gb ?(?=\d)", "GB ", " ".join(standard.replace("—", "-").split()))
    if not 0 < len(standard) <= _LONGEST_NAME or squash(standard) in {squash(x.standard) for x in limits.limits}:
        raise Refusal(Problem("edition_name", {"limit": _LONGEST_NAME}, text=standard))
    series = next((name for name in map(series_of, HAZARDS) if squash(name) in squash(standard)), "")
    changes: dict[tuple[str, str], Decimal | None] = {}
    for row, cells, value in _rows(data, ("food", "hazard", "limit")):
        series = series or series_of(cells["hazard"])
        if series_of(cells["hazard"]) != series:
            raise Refusal(Problem("edition_series", {"series": series}, row=row, text=cells["hazard"]))
        if changes.setdefault((cells["food"], cells["hazard"]), value) != value:
            raise Refusal(Problem("edition_twice", row=row))
    if not series:
        raise Refusal(Problem("empty_file"))
    earlier = [limit for limit in limits.in_force(date.max) if series_of(limit.hazard) == series]
    if earlier and in_force_from <= earlier[0].in_force_from:
        params = {"standard": earlier[0].standard, "date": earlier[0].in_force_from.isoformat()}
        raise Refusal(Problem("edition_date", params))
    edition = {(x.food, x.hazard): replace(x, standard=standard, in_force_from=in_force_from) for x in earlier}
    for (food, hazard), value in changes.items():
        if value is not None:
            edition[food, hazard] = Limit(standard, in_force_from, food, hazard, value, HAZARDS[hazard].unit, source)
        elif not edition.pop((food, hazard), None):
            raise Refusal(Problem("edition_no_such_limit", {"food": food, "hazard": hazard}))
    if not edition:
        raise Refusal(Problem("edition_empty"))
    return list(edition.values())


def limits_csv(limits: Iterable[Limit]) -> bytes:
    """Whole editions, in the form that `with_editions` reads."""
    rows = ((x.standard, x.in_force_from, x.food, x.hazard, x.value, x.unit, x.source) for x in limits)
    return b"".join(write_csv(_HEADER, rows))


def with_editions(limits: LimitTable, data: bytes) -> LimitTable:
    """`limits` with the whole editions in `data`, which replace any of the same name."""
    added = []
    for row, cells, value in _rows(data, _HEADER[:5]):
        day = date_choices(cells["in_force_from"]).get("")
        if day is None:
            raise Refusal(Problem("unreadable_date", row=row, text=cells["in_force_from"]))
        if not cells["standard"]:
            raise Refusal(Problem("edition_name", {"limit": _LONGEST_NAME}, row=row))
        food, hazard, source = cells["food"], cells["hazard"], cells.get("source", "")
        if value is not None:
            added.append(Limit(cells["standard"], day, food, hazard, value, HAZARDS[hazard].unit, source))
    names = {limit.standard for limit in added}
    return LimitTable([*(limit for limit in limits.limits if limit.standard not in names), *added])


def _rows(data: bytes, needed: tuple[str, ...]) -> Rows:
    """Each row's number, its cells with food and hazard as codes, and its limit (None to remove it)."""
    sheet = next((sheet for sheet in open_source(data).sheets if sheet.filled.any()), None)
    if sheet is None:
        raise Refusal(Problem("empty_file"))
    marks = marks_shown(sheet.texts) or (
        {"point"} if sheet.separator == "," and "," not in "".join(sheet.texts) else set()
    )
    decimal = marks.pop() if len(marks) == 1 else ""
    header: list[str] = []
    header_unit = ""
    for row in np.flatnonzero(sheet.filled).tolist():
        texts = sheet.row(row)
        if not header:
            names = [_HEADER_NAMES.get(squash(text)) or _FIELDS.get(meaning_of(text).field, "") for text in texts]
            if set(needed) <= set(names):
                header, header_unit = names, meaning_of(texts[names.index("limit")]).unit
            continue
        if any(texts[len(header) :]):
            raise Refusal(Problem("extra_cells", row=row + 1))
        cells = dict.fromkeys(header, "") | dict(reversed(list(zip(header, texts, strict=False))))
        food, hazard = food_named(cells["food"]), meaning_of(cells["hazard"]).hazard
        if food in ("", UNLISTED):
            raise Refusal(
                Problem("edition_food", {"choices": ", ".join(list(FOODS)[:-1])}, row=row + 1, text=cells["food"])
            )
        if not hazard:
            raise Refusal(Problem("edition_hazard", {"choices": ", ".join(HAZARDS)}, row=row + 1, text=cells["hazard"]))
        record = Record(hazard, cells["limit"], cells.get("unit") or header_unit)
        yield row + 1, cells | {"food": food, "hazard": hazard}, _value(record, decimal, row + 1)
    if not header:
        raise Refusal(Problem("edition_columns", {"columns": ", ".join(needed)}))


def _value(record: Record, decimal: str, row: int) -> Decimal | None:
    if fold(record.result) in _REMOVALS:
        return None
    try:
        readings = interpret(record, decimal, "")
    except AmbiguousNumber:
        readings = []
    if (
        len(readings) != 1
        or readings[0].qualifier not in (Qualifier.MEASURED, Qualifier.BELOW)
        or not readings[0].value
    ):
        raise Refusal(Problem("edition_limit", row=row, text=record.result))
    return Decimal(readings[0].value)
