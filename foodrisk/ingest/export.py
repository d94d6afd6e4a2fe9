"""Readings as rows of a table that imports again to the same samples and readings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import load_names
from foodrisk.domain.notes import explain_note
from foodrisk.domain.text import Translate
from foodrisk.domain.verdicts import Qualifier
from foodrisk.ingest.samples import DETAILS
from foodrisk.ingest.spreadsheets import write_csv, write_xlsx

__all__ = ["export_header", "export_row", "in_language", "result_text", "write_csv", "write_xlsx"]

_CHINESE: dict[str, dict[str, str]] = load_names("foodrisk.ingest", "chinese")
_COLUMNS = (
    *("sample_id", "date", "production_date", "report_date", "food_code", "food_name"),
    *("hazard", "qualifier", "value", "unit", "limit", "standard", "verdict", "note"),
    *DETAILS,
    *("retest", "notice", "reported_text", "reported_unit", "reported_verdict", "reported_limit"),
)


def in_language(kind: str, code: str, language: str) -> str:
    """A code as files spell it. These words are read back, so they come from data/ and not from the catalogue."""
    return _CHINESE[kind].get(code, code) if language.startswith("zh") else code


def export_header(language: str = "en") -> list[str]:
    return [in_language("headers", name, language) for name in _COLUMNS]


def export_row(
    sample: Mapping[str, Any], reading: Mapping[str, Any], language: str = "en", translate: Translate = str
) -> list[Any]:
    """`sample` and `reading` have the keys of `Batch.samples`, `Batch.readings` and `judge_readings`."""

    def word(code: str) -> str:
        return in_language("words", code, language)

    day, kind = sample["date"], sample["date_kind"]
    cells = {
        **{name: sample[name] for name in ("sample_id", "food_name", *DETAILS)},
        **{name: word(reading[name]) for name in ("hazard", "qualifier", "verdict", "reported_verdict")},
        **{name: _number(reading[name]) for name in ("value", "limit", "reported_limit")},
        "date": day if kind == "sampling" else None,
        "production_date": day if kind == "production" else sample["production_date"],
        "report_date": day if kind == "report" else None,
        "food_code": word(sample["food"]),
        "stage": word(sample["stage"]),
        "unit": HAZARDS[reading["hazard"]].unit,
        "standard": reading["standard"],
        "note": explain_note(reading["note"], translate),
        "retest": word("yes" if reading["retest"] else "no"),
        "notice": word("yes" if sample["notice"] else "no"),
        "reported_text": reading["reported"],
        "reported_unit": reading["reported_unit"],
    }
    return [cells[name] for name in _COLUMNS]


def _number(value: str | Decimal | None) -> Decimal | None:
    return None if value is None or value == "" else Decimal(value)


def result_text(qualifier: str, value: str | Decimal | None) -> str:
    """A result as a cell that reads back as the same qualifier and value, with a point as the decimal mark."""
    number = _number(value)
    if number is None:
        return {Qualifier.NOT_DETECTED.value: "ND", Qualifier.BELOW.value: "<LOQ"}.get(qualifier, "?")
    signs = {Qualifier.BELOW.value: "<", Qualifier.ABOVE.value: ">", Qualifier.NOT_DETECTED.value: "ND<"}
    return f"{signs.get(qualifier, '')}{number:f}"
