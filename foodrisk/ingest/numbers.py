"""Numbers as people write them, and which decimal mark a file uses."""

import re
from collections.abc import Iterable

from foodrisk.domain.units import decimal_text

TYPED = "\u2060"
"""Follows a number that a workbook stored as a number: its point is a decimal point whatever the text cells use."""

NUMBER = (
    r"(?:\d{1,3}(?:[ '.,]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d*)?|[.,]\d+)"
    r"(?:e[+-]?\d{1,2}| ?[x×*·] ?10(?:\^ ?[+-]?\d{1,2}|-?[1-9]|0*))?"
)
"""A pattern for one unsigned number in folded text."""

NUMBER_CELL = re.compile(r"-?[\d.,]+")

_PARTS = re.compile(r"([\d '.,]+?)(?:e([+-]?\d+)| ?[x×*·] ?10(?:\^? ?([+-]?[1-9]\d?)|\^ ?0+|(0*)))?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}([ '.,])\d{3}(?:\1\d{3})*")
_MARKS = {"point": ".", "comma": ","}
_MOST_DIGITS = 40


class AmbiguousNumber(Exception):
    """A number such as 1,234 in a file that does not settle its decimal mark."""


def read_number(text: str, decimal: str) -> str | None:
    """Canonical decimal text for a match of NUMBER; None if its separators make no sense."""
    parts = _PARTS.fullmatch(text)
    if parts is None or len(text) > _MOST_DIGITS:
        return None
    digits, exponent, power, zeros = parts.groups()
    shift = int(exponent or power or 0) if zeros is None else len(zeros) + 1
    mark = max(".,", key=digits.rfind)
    if _EITHER.fullmatch(digits) and not exponent:
        if not decimal:
            raise AmbiguousNumber
        mark = _MARKS[decimal]
    whole, fraction = digits.split(mark) if digits.count(mark) == 1 else (digits, "")
    if not _GROUPED.fullmatch(whole) or not (fraction.isdigit() or not fraction):
        return None
    return decimal_text(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}", shift)


def plain_number(decimal: str) -> re.Pattern[str]:
    """Matches the commonest result, a positive number that needs no thought, so that it can be read in bulk."""
    mark = re.escape(_MARKS.get(decimal, "."))
    doubtful = "" if decimal else rf"(?!{_EITHER.pattern}$)"
    return re.compile(
        rf"(?=[0.,]*[1-9]){doubtful}(?:[0-9]{{1,15}}(?:{mark}[0-9]{{1,20}})?|[0-9]{{1,15}}\.[0-9]{{1,20}}{TYPED})"
    )


def read_plain(text: str, shift: int) -> str:
    return decimal_text(text.rstrip(TYPED).replace(",", "."), shift)


def _evidence(mark: str, other: str) -> re.Pattern[str]:
    # Only a decimal mark follows a lone zero or four digits, precedes other than three digits, or follows the other
    # mark; and a mark that occurs twice separates thousands.
    return re.compile(
        rf"(?<![\d.,])(?:(?:0|\d{{4,}}|\d{{1,3}}(?:[{other} '\u00a0\u202f]\d{{3}})+)[{mark}]\d+"
        rf"|\d*[{mark}](?:\d{{1,2}}|\d{{4,}})|\d{{1,3}}(?:[{other}]\d{{3}}){{2,}})(?![\d.,{TYPED}])"
    )


_EVIDENCE = {"point": _evidence(".", ","), "comma": _evidence(",", ".")}


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these texts use beyond doubt."""
    joined = "\n".join(texts)
    return {
        name for name, pattern in _EVIDENCE.items() if ("," in joined or name == "point") and pattern.search(joined)
    }
