"""What a user may say about a file: the same for the commands, the upload page and the API."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NoReturn, Self

from foodrisk.domain.foods import FOODS, UNLISTED
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold, squash
from foodrisk.domain.naming import food_named
from foodrisk.domain.text import N_
from foodrisk.domain.units import MG_KG, POWERS, UG_KG, UNIT, power_of
from foodrisk.ingest.problems import Problem, Refusal, clip

IGNORE = "ignore"

SAMPLE_FIELDS: dict[str, str] = {
    "sample_id": N_("Sample id"),
    "date": N_("Sampling date"),
    "production_date": N_("Production date"),
    "report_date": N_("Report date"),
    "year": N_("Sampling year"),
    "month": N_("Sampling month"),
    "day": N_("Sampling day"),
    "food": N_("Food"),
    "food_code": N_("Food, as in the table of limits"),
    "category": N_("Food category"),
    "region": N_("Region"),
    "stage": N_("Stage"),
    "producer": N_("Producer"),
    "business": N_("Sampled business"),
    "lot": N_("Lot"),
    "laboratory": N_("Laboratory"),
    "temperature": N_("Temperature"),
    "humidity": N_("Humidity"),
    "packaging": N_("Packaging"),
    "serial": N_("Row number"),
    "notice": N_("From a notice of failures"),
}

RESULT_FIELDS: dict[str, str] = {
    "unit": N_("Unit"),
    "qualifier": N_("Qualifier"),
    "lod": N_("Detection limit"),
    "lod_unit": N_("Unit of the detection limit"),
    "loq": N_("Quantification limit"),
    "loq_unit": N_("Unit of the quantification limit"),
    "limit": N_("Limit stated in the file"),
    "limit_unit": N_("Unit of the stated limit"),
    "verdict": N_("Verdict stated in the file"),
    "retest": N_("Is a retest"),
    "retest_result": N_("Retest result"),
}

LONG_FIELDS: dict[str, str] = {
    "analyte": N_("Name of the hazard"),
    "result": N_("Result"),
    "second_result": N_("Second result column"),
    "reported_text": N_("Result as first reported"),
    "reported_unit": N_("Unit as first reported"),
}

FIELDS: dict[str, str] = {
    **{code: hazard.name for code, hazard in HAZARDS.items()},
    **SAMPLE_FIELDS,
    **LONG_FIELDS,
    **RESULT_FIELDS,
    IGNORE: N_("Ignore this column"),
}

# The names that `label` prints.
_ALIASES = {"hazard": "analyte", "value": "result"}

UNITS = ("mg/kg", "ug/kg", "standard")
DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMALS = ("point", "comma")
_UNIT_BY_POWER = {POWERS[MG_KG]: "mg/kg", POWERS[UG_KG]: "ug/kg"}


@dataclass(frozen=True)
class FileOptions:
    """`food` and `unit` only fill gaps; they never override what the file states."""

    columns: dict[str, str] = field(default_factory=dict)
    foods: dict[str, str] = field(default_factory=dict)
    food: str = ""
    unit: str = ""
    date_order: str = ""
    decimal: str = ""
    encoding: str = ""

    def __post_init__(self) -> None:
        unit = UNIT.fullmatch(fold(self.unit))
        tidy = {
            "columns": {
                source: _choice("--column", _ALIASES.get(to, to), FIELDS) for source, to in self.columns.items() if to
            },
            "foods": {name: _food("--food-name", code) for name, code in self.foods.items() if code},
            "food": _food("--food", self.food),
            "unit": _choice("--unit", _UNIT_BY_POWER.get(power_of(unit), self.unit) if unit else self.unit, UNITS),
            "date_order": _choice("--date-order", self.date_order, DATE_ORDERS),
            "decimal": _choice("--decimal", self.decimal, DECIMALS),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if self.encoding:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, ValueError):
                _refuse("--encoding", self.encoding, ("utf-8", "utf-16", "gb18030", "windows-1252"))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """Turn ["SOURCE=FIELD", ...] into a mapping. A source may itself contain "="."""
    mapping = {}
    for pair in pairs:
        source, equals, target = pair.rpartition("=")
        if not equals:
            raise Refusal(Problem("bad_pair", {"value": clip(pair)}))
        mapping[source.strip()] = target.strip()
    return mapping


def _choice(option: str, value: str, choices: Iterable[str]) -> str:
    if not value:
        return ""
    return next((known for known in choices if squash(known) == squash(value)), None) or _refuse(option, value, choices)


def _food(option: str, value: str) -> str:
    named = food_named(value)
    return named if named not in ("", UNLISTED) else _choice(option, value, FOODS)


def _refuse(option: str, value: str, choices: Iterable[str]) -> NoReturn:
    raise Refusal(Problem("bad_option", {"option": option, "value": clip(value), "choices": ", ".join(choices)}))
