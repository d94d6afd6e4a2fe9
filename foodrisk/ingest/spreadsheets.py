"""Writes tables that Excel opens correctly in any locale, with users' text kept as text."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, count, islice
from typing import IO, Any
from unicodedata import east_asian_width

import pandas as pd
import xlsxwriter

from foodrisk.ingest.sheets import clean

Row = Sequence[Any]

_EXCEL_ROWS = 1_048_576
_EXCEL_DIGITS = 15
_ROWS_PER_CHUNK = 2000
# Excel would run these as formulas, or change them: 0071 to 71, 3-1 to a date, a long number to 2.02E+15.
_NEEDS_GUARD = re.compile(r"[-=+@'\t\r].*|\d[\d\-/.:eE ]*", re.DOTALL)
_HARMLESS = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d+)?|\d{4}[-/]\d\d?[-/]\d\d?")


def write_csv(header: Row, rows: Iterable[Row]) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, without which Chinese Excel reads it as GBK."""
    yield codecs.BOM_UTF8
    lines = chain([header], rows)
    while chunk := list(islice(lines, _ROWS_PER_CHUNK)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in chunk)
        yield text.getvalue().encode()


def as_text(text: str) -> str:
    """`text`, marked so that no spreadsheet runs it as a formula."""
    return _csv_cell(text) if text[:1] in "=+-@" else text


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _NEEDS_GUARD.fullmatch(value) and not _HARMLESS.fullmatch(value) else value
    value = _plain(value)
    return format(value, "f") if isinstance(value, Decimal) else value


def _plain(value: Any) -> Any:
    if value is None or value is pd.NaT or (isinstance(value, float) and not abs(value) < float("inf")):
        return None
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value.replace(tzinfo=None, microsecond=0)
    return value


def write_xlsx(sheets: Iterable[tuple[str, Row, Iterable[Row]]], file: IO[bytes]) -> None:
    """Write each (name, header, rows) as a sheet. Rows past Excel's limit go on in further sheets."""
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        for name, header, rows in sheets:
            title = re.sub(r"[\[\]:*?/\\']", " ", name)[:26].strip() or "Sheet"
            remaining = iter(rows)
            following = list(islice(remaining, 1))
            for part in count(1):
                some = chain(following, islice(remaining, _EXCEL_ROWS - 2))
                add_sheet(book, title if part == 1 else f"{title} ({part})", header, some)
                if not (following := list(islice(remaining, 1))):
                    break


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text[:60])


def add_sheet(book: xlsxwriter.Workbook, name: str, header: Row, rows: Iterable[Row]) -> Any:
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": True})
    formats = {
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm"}),
    }
    rows = iter(rows)
    first = list(islice(rows, 100))
    for column, text in enumerate(header):
        widest = max(_width(str(row[column])) for row in (header, *first) if column < len(row))
        sheet.set_column(column, column, min(max(widest + 2, 12), 60))
        sheet.write_string(0, column, str(text), bold)
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(chain(first, rows), 1):
        for column, value in enumerate(map(_plain, row)):
            if value is None or value == "":
                continue
            if isinstance(value, str):
                guarded = value[0] in "='" and clean(value) != value.strip()
                sheet.write_string(number, column, f"'{value}" if guarded else value)
            elif isinstance(value, date):
                sheet.write_datetime(number, column, value, formats[datetime if isinstance(value, datetime) else date])
            elif isinstance(value, Decimal) and (
                len(value.as_tuple().digits) > _EXCEL_DIGITS or value >= 10**_EXCEL_DIGITS
            ):
                sheet.write_string(number, column, format(value, "f"))
            else:
                sheet.write(number, column, value)
    return sheet
