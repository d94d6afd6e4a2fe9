"""Dates as people write them, and whether a file puts the day or the month first."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from foodrisk.domain.names import fold

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari janner",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz maerz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_EXCEL_EPOCH = date(1899, 12, 30)
_YEARS = range(1950, 2100)
_LONGEST_DATE = 100

_TIME = re.compile(r"t?(?<!\d)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt)?(?:[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年_ ] ?(\d{1,2}) ?[-/.月_ ] ?(\d{1,2})(?!\d)")
_SHORT_CHINESE = re.compile(r"(?<!\d)(\d\d) ?年 ?(\d{1,2}) ?月 ?(\d{1,2})(?!\d)")
_COMPACT = re.compile(r"(?<![\da-z])((?:19|20)\d\d)([01]\d)([0-3]\d)(?:\d{4}|\d{6})?(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.a-z])(\d{1,2}) ?[-/. ] ?(\d{1,2}) ?[-/. ] ?(\d{4}|\d\d?)(?!\d)")
_COMPACT_YEAR_LAST = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d)")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_NUMERALS = str.maketrans("〇○零一二三四五六七八九", "000123456789")

Choices = dict[str, date]
"""The day that a text means under each order in which it is valid; the key is "" when the order is plain."""


def date_choices(cell: str, *, year_may_lead: bool = False) -> Choices:
    """`year_may_lead` admits 24/5/6 as 6 May 2024, as Chinese files write it."""
    if len(cell) == len("2024-05-06") and cell[4] == "-" == cell[7] and cell.replace("-", "").isdecimal():
        return _valid({"": (cell[:4], cell[5:7], cell[8:])})
    text = _TIME.sub(" ", fold(cell[:_LONGEST_DATE])).strip()
    if "年" in text:
        text = re.sub(r"(\d?)十(\d?)", lambda ten: (ten[1] or "1") + (ten[2] or "0"), text.translate(_NUMERALS))
    if found := _YEAR_FIRST.search(text) or _SHORT_CHINESE.search(text) or _COMPACT.search(text):
        return _valid({"": (found[1], found[2], found[3])})
    if found := _SERIAL.fullmatch(text):
        day = _EXCEL_EPOCH + timedelta(days=int(found[1]))
        return {"": day} if day.year in _YEARS else {}
    if found := _YEAR_LAST.search(text) or _COMPACT_YEAR_LAST.fullmatch(text):
        first, second, third = found.groups()
        orders = {"dmy": (third, second, first), "mdy": (third, first, second)} if len(third) > 1 else {}
        if year_may_lead and len(first) == 2 and len(third) <= 2:
            orders["ymd"] = (first, second, third)
        return _valid(orders)
    return _with_month_name(text)


def _with_month_name(text: str) -> Choices:
    months = {
        number
        for word in re.findall("[a-z]{3,}", text)
        for number, names in enumerate(_MONTH_NAMES, 1)
        if any(name.startswith(word) for name in names.split())
    }
    numbers = re.findall(r"\d+", text)
    if chinese := re.fullmatch(r"(\d{1,2})-(\d{1,2})月-(\d\d|\d{4})", text):
        months, numbers = {int(chinese[2])}, [chinese[1], chinese[3]]
    if len(months) != 1 or len(numbers) != 2:
        return {}
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _valid({"": (year, str(months.pop()), day)}) if len(year) in (2, 4) else {}


def _valid(orders: dict[str, tuple[str, str, str]]) -> Choices:
    choices = {}
    for order, (year, month, day) in orders.items():
        century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
        try:
            found = date(century + int(year), int(month), int(day))
        except (ValueError, OverflowError):
            continue
        if found.year in _YEARS:
            choices[order] = found
    return choices


def possible_orders(dates: Iterable[Choices]) -> set[str]:
    """The orders under which every date of the file is valid; empty when the dates contradict each other."""
    orders = {"dmy", "mdy", "ymd"}
    for choices in dates:
        if choices and "" not in choices:
            orders &= choices.keys()
    return orders


class AmbiguousDate(Exception):
    """A date such as 03/04/2024 in a file that does not settle its order."""


def choose_date(choices: Choices, orders: set[str]) -> date | None:
    days = {day for order, day in choices.items() if not order or not orders or order in orders}
    if len(days) > 1:
        raise AmbiguousDate
    return days.pop() if days else None
