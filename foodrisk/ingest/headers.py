"""What a header, or the name of an analyte, says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from foodrisk.domain.names import fold, is_chinese, load_names, split_brackets, split_names, squash, word_finder
from foodrisk.domain.naming import hazard_named, hazard_suspected
from foodrisk.domain.units import UNIT
from foodrisk.ingest.options import RESULT_FIELDS
from foodrisk.ingest.words import FIRST_TEST, LOD, LOQ, fold_figures

_names = load_names("foodrisk.ingest", "headers")
_FIELDS: dict[str, tuple[str, int]] = {}
for _field, _list in _names["fields"].items():
    for _rank, _name in enumerate(split_names(_list)):
        _FIELDS.setdefault(squash(_name), (_field, _rank))
_COMPANIONS = word_finder(",".join(_names["fields"][field] for field in RESULT_FIELDS))
SUMMARY_LABELS = frozenset(map(squash, split_names(_names["words"]["summary"])))
VAGUE_HEADERS = frozenset(map(squash, split_names(_names["words"]["vague"])))
DITTO_MARKS = frozenset(split_names(_names["words"]["ditto"]))

_FIGURE = rf"\d[\d.,]*(?: ?[x×*] ?10(?:\^?-?\d+|0+))?(?: ?{re.sub(r'[?]P<[a-z]+>', '?:', UNIT.pattern)})?"
_IS = r" ?(?:为|[:=])? ?"
# Figures that a name may carry: "DON (limit ≤1000 μg/kg, LOQ 50)".
_STATEMENTS = {
    "value": re.compile(
        rf"(?:实测值|实测结果|检[验测出]值|检[验测]结果|测定值|result|measured|found){_IS}([<>≤≥]? ?{_FIGURE})"
    ),
    "lod": re.compile(rf"(?:{LOD.pattern}){_IS}({_FIGURE})"),
    "loq": re.compile(rf"(?:{LOQ.pattern}){_IS}({_FIGURE})"),
    "limit": re.compile(
        rf"(?:(?:标准值|标准限?量?值?|标准规定|限量值?|限值|\blimit|\bmax\.?|\bmr?l){_IS}(?:≤|<=?|应?不得?(?:超过|大于|高于))?|≤|<=?|不得?(?:超过|大于|高于)"
        rf"|\((?=[\d.,]+ ?[a-zμ]+/[a-z]+ ?\))) ?({_FIGURE})"
    ),
}
_FOREIGN_UNIT = re.compile(r"(?<![a-z])(?:[mμun]?g|[mμun]?mol|bq|cfu) ?/ ?(?:[mdμu]?l|m3|dm2|kg)(?![a-z])|%|\bppt\b")
PACKED = re.compile(r"[║‖∥丨|｜│┃¦]+")
"""What separates name, result and limit in a packed cell."""
OWN_COLUMN = "Foodrisk:"
"""Starts the header of a column that Foodrisk added to a user's rows, and that is no part of their file."""
_CAMEL = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z]{2}|LO[DQ])")
_LONGEST_HEADER = 200
_WEAK = 1000
_KEY_FIELDS = ("sample_id", "date", "production_date", "food", "analyte")


@dataclass(frozen=True)
class Meaning:
    """`field` is "result" for a hazard's own column. With a `hazard`, any other field accompanies that column."""

    field: str = ""
    hazard: str = ""
    rank: int = 0
    unit: str = ""
    lod: str = ""
    loq: str = ""
    limit: str = ""
    value: str = ""
    suspected: str = ""


@lru_cache(maxsize=16384)
def meaning_of(header: str) -> Meaning:
    if len(header) > _LONGEST_HEADER or not any(map(str.isalpha, header)):
        return Meaning("serial") if header == "#" else Meaning()
    if squash(header) in _FIELDS:
        field, rank = _FIELDS[squash(header)]
        return Meaning(field, rank=rank)
    field, rank = _FIELDS.get(squash(header).rstrip("123456789一二三四五"), ("", 0))
    if field in ("analyte", "result", *RESULT_FIELDS):
        return Meaning(field, rank=rank)
    parts = [_FIELDS.get(squash(part), ("",))[0] for part in re.split(f"{PACKED.pattern}|/", header)]
    if parts[0] == "analyte" and "result" in parts:
        return Meaning("analyte")
    text = fold_figures(_CAMEL.sub(" ", header))
    stated = {}
    for name, pattern in _STATEMENTS.items():
        if found := pattern.search(text):
            stated[name] = found[1].rstrip(".,")
            text = f"{text[: found.start()]} {text[found.end() :]}"
    unit = UNIT.search(text) or _FOREIGN_UNIT.search(text) or UNIT.search(" ".join(stated.values()))
    text = _FOREIGN_UNIT.sub(" ", UNIT.sub(" ", text)).replace("_", " ")
    meaning = Meaning(unit=unit[0] if unit else "", rank=0, **stated)
    if not (unit and unit[0] == "%"):
        # "Pb unit" is the unit of the Pb column; "Pb (unit: mg/kg)" is the column itself.
        companion = _COMPANIONS.search(text)
        if companion and (hazard := hazard_named(text.replace(companion[0], " ", 1))):
            field = _FIELDS[squash(companion[0])][0]
            if not (unit and field == "unit"):
                return replace(meaning, field="retest_result" if field == "retest" else field, hazard=hazard)
        if hazard := hazard_named(text) or hazard_named(FIRST_TEST.sub(" ", text)):
            return replace(meaning, field="result", hazard=hazard)
    field, rank = _field_of(text)
    return replace(meaning, field=field, rank=rank, suspected="" if field else hazard_suspected(text))


def _field_of(text: str) -> tuple[str, int]:
    """The field of a header that is known only without its unit or its brackets, or in one of its two languages."""
    if squash(text) in _FIELDS:
        return _FIELDS[squash(text)]
    outside, brackets = split_brackets(text)
    parts = [outside]
    if is_chinese(text):
        parts += ["".join(filter(is_chinese, outside))]
        parts += [part for part in re.split("[\u4e00-\u9fff]+", text) if len(squash(part)) > 3]
    else:
        halves = [_FIELDS.get(squash(half), ("", 0))[0] for half in outside.split("/")]
        parts += outside.split("/")[:1] if len(set(halves)) == 1 else []
    if any(re.search("expir|best before|保质|有效|到期", bracket) for bracket in brackets):
        return "", 0
    for part in parts:
        if squash(part) in _FIELDS:
            field, rank = _FIELDS[squash(part)]
            return field, rank + _WEAK * bool(brackets and not is_chinese(text))
    return "", 0


def known_headers(row: Sequence[str]) -> int:
    """How many different things the row names as a header would."""
    meanings = (meaning_of(cell.strip()) for cell in row[:2000] if not cell[:4].isdigit())
    return len({(meaning.field, meaning.hazard) for meaning in meanings if meaning.field})


def is_key_header(text: str) -> bool:
    """A quick test for a header that nearly every table has, cheap enough to run on each text of a file."""
    return len(text) < 40 and not text[-1:].isdigit() and _FIELDS.get(squash(text), ("",))[0] in _KEY_FIELDS


def stated_date_order(header: str) -> str:
    """The order that a header such as "Date (DD/MM/YYYY)" spells out."""
    text = fold(header)
    if re.search(r"(?:dd|tt|jj)\W?mm\W?(?:yy|jj|aa)", text):
        return "dmy"
    return "mdy" if re.search(r"mm\W?dd\W?yy", text) else ""
