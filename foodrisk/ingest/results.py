"""What one result cell says."""

import re
from functools import lru_cache
from typing import NamedTuple

from foodrisk.domain.units import UNIT, power_of
from foodrisk.domain.verdicts import Qualifier
from foodrisk.ingest.numbers import NUMBER, TYPED, read_number
from foodrisk.ingest.words import (
    FIRST_TEST,
    LOD,
    LOQ,
    NOT_DETECTED,
    NOT_QUANTIFIED,
    RETEST,
    VERDICT,
    fold_figures,
    is_placeholder,
    verdict_in,
)


class Result(NamedTuple):
    """`qualifier` is "" when nothing was tested. `number` is in the unit of `power`, or else of the row or column."""

    qualifier: str = ""
    number: str = ""
    power: int | None = None
    verdict: str = ""
    sign: str = ""
    """"zero" or "negative", when that is what made it a non-detect."""


UNREADABLE = Result(Qualifier.NO_VALUE)

_LONGEST_RESULT = 200
_MISSING_CODE = re.compile(r"9{2,}(?:\.9+)?|8{3,}|7{3,}")
_UNCERTAINTY = re.compile(rf"(?:±|\+/?-|\b(?:u|mu) ?[=:]) ?{NUMBER} ?%?|\bk ?= ?2\b")
_BASIS = re.compile(
    r"以[a-z干湿基重]+计|\b(?:dw|dm|fw|ww)\b|^(?:结果|实测值|检[验测]值|检[验测]结果|检出值?|result) ?[:为]?(?=.*\d)"
)
_LESS = re.compile(
    r"<=|=<|≤|‹|〈|less than|lower than|below|under|kleiner(?: als)?|unter|inferieure? a|小于等于|小于|低于"
)
_MORE = re.compile(r">=|=>|≥|›|greater than|more than|above|over|大于等于|大于|高于")
_FILLER = re.compile(r"[():=;,*#↑↓!]|为|\bthe\b|\bat\b")
_NUMBER = re.compile(NUMBER)
_ANGLES = str.maketrans("〈〈〉〉《》", "<<>><>")
# Once words are replaced by letters (N not detected, D detection limit, Q quantification limit, 9 a number), the
# shape of a cell gives its qualifier.
_SHAPES = (
    (re.compile(r"\+?9"), Qualifier.MEASURED),
    (re.compile(r"N+<?[DQ]?<?9?[DQ]?|<D<?9?|<9N|9l|D"), Qualifier.NOT_DETECTED),
    (re.compile(r"<9[DQ]?|<Q<?9?|>D<Q|Q"), Qualifier.BELOW),
    (re.compile(r">9"), Qualifier.ABOVE),
)


@lru_cache(maxsize=65536)
def read_result(cell: str, decimal: str) -> Result:
    if is_placeholder(cell):
        return Result()
    if len(cell) > _LONGEST_RESULT:
        return UNREADABLE
    if cell.endswith(TYPED):
        decimal = "point"
    text = fold_figures(cell.translate(_ANGLES))
    verdict = verdict_in(text)
    if verdict:
        text = VERDICT.sub(" ", text)
    powers = {power_of(unit) for unit in UNIT.finditer(text)}
    text = _BASIS.sub(" ", _UNCERTAINTY.sub(" ", UNIT.sub(" ", text)))
    numbers = [read_number(number, decimal) for number in _NUMBER.findall(text)]
    shape = _shape(text)
    if not shape or (powers and is_placeholder(shape)):
        return Result(verdict=verdict) if verdict or powers else UNREADABLE
    if shape in ("ND9Q9", "NQ9D9"):
        # Both limits are given; a non-detect lies under the detection limit.
        shape, numbers = "N9", [numbers[shape[1] == "Q"]]
    if len(powers) > 1 or len(numbers) > 1 or None in numbers:
        return UNREADABLE._replace(verdict=verdict)
    number, power = (numbers[0] or "") if numbers else "", next(iter(powers), None)
    if shape == "-9" and _MISSING_CODE.fullmatch(number):
        return Result(verdict=verdict)
    if shape == "-9" or (shape == "9" and number == "0"):
        return Result(Qualifier.NOT_DETECTED, verdict=verdict, sign="zero" if number == "0" else "negative")
    qualifier = next((qualifier for pattern, qualifier in _SHAPES if pattern.fullmatch(shape)), None)
    if qualifier is None:
        return UNREADABLE._replace(verdict=verdict)
    if number == "0":
        return Result(Qualifier.NO_VALUE if qualifier == Qualifier.ABOVE else Qualifier.NOT_DETECTED, verdict=verdict)
    return Result(qualifier, number, power, verdict)


def is_result(cell: str) -> bool:
    """Whether a cell is meant as a result, whether or not its figures can be read."""
    return any(map(str.isdigit, cell)) or read_result(cell, "point") != UNREADABLE


def _shape(text: str) -> str:
    text = NOT_QUANTIFIED.sub("<Q", NOT_DETECTED.sub("N", _NUMBER.sub("9", text)))
    text = _MORE.sub(">", _LESS.sub("<", LOD.sub("D", LOQ.sub("Q", text))))
    return "".join(_FILLER.sub("", text).split()).rstrip(".")


_LABEL = r"(?:{})\W{{0,2}}(?:结果|值|result|value)?\s*(?:[:：=]|为)?"
_FIRST_LABEL = re.compile(_LABEL.format(FIRST_TEST.pattern).replace(r"\W{0,2}", " ?"), re.IGNORECASE)
_RETEST_LABEL = re.compile(_LABEL.format(RETEST.pattern).replace(r"\W{0,2}", " ?"), re.IGNORECASE)
_LABEL_AFTER = re.compile(rf"[(（]\s*({RETEST.pattern}|{FIRST_TEST.pattern})\s*(?:结果|result)?[)）]", re.IGNORECASE)
_NO_RETEST_YET = re.compile(
    r"[(（，,；; ]*(?:(?:(?:未|不|无需|待)(?:申请|提出)?|已申请)复[检验测]|复[检验测]中)[)）]?$"
)
_BETWEEN = " \n\r\t;；,，、/。"


def split_retest(cell: str) -> list[tuple[str, bool]]:
    """(text, is a retest) for each result in a cell such as "初检结果：1210；复检结果：940", the first test first."""
    if len(cell) > _LONGEST_RESULT:
        return [(cell, False)]
    cell = _NO_RETEST_YET.sub("", cell)
    if not _RETEST_LABEL.search(cell) and not _FIRST_LABEL.search(cell):
        return [(cell, False)]
    pieces = _LABEL_AFTER.split(cell)
    if len(pieces) > 1 and not pieces[-1].strip(_BETWEEN):
        parts = [
            (text, bool(_RETEST_LABEL.match(label))) for text, label in zip(pieces[::2], pieces[1::2], strict=False)
        ]
    else:
        marked = _FIRST_LABEL.sub("\0F", _RETEST_LABEL.sub("\0R", cell))
        parts = [(piece[1:], piece[0] == "R") for piece in f"F{marked}".split("\0")]
    tidy = [(_unbracket(text.strip(_BETWEEN)), retest) for text, retest in parts]
    return sorted((part for part in tidy if part[0]), key=lambda part: part[1]) or [(cell, False)]


def _unbracket(text: str) -> str:
    """Drop a bracket whose partner went with the other result."""
    text = text.rstrip("(（ ")
    return text if re.search("[(（]", text) else text.rstrip(")） ")
