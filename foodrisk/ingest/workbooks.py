"""XLSX and XLS workbooks to sheets of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
from math import isfinite
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from foodrisk.domain.units import decimal_text
from foodrisk.ingest.numbers import TYPED
from foodrisk.ingest.problems import Problem, Refusal
from foodrisk.ingest.sheets import Sheet

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_SHEET_CELLS = 60_000_000
"""Rows times columns, blank cells included: the workbook library holds the whole rectangle in memory."""

_FORMATS = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}
_CHUNK = 8 * 2**20
# A cell that holds something; one that is only formatted closes itself.
_FAR_COLUMN = re.compile(rb""" r=["']([A-Z]{2,})\d+["'][^>/]*>""")
_CELL_ROW = re.compile(rb""" r=["'][A-Z]+(\d+)["'][^>/]*>""")


def workbook_format(data: bytes) -> str:
    return _FORMATS.get(data[:4], "")


def read_workbook(data: bytes, most_rows: int | None) -> tuple[list[Sheet], list[str]]:
    """The visible sheets, and the names of the hidden ones."""
    try:
        if workbook_format(data) == "xlsx":
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        hidden = [sheet.name for sheet in listed if sheet.visible != SheetVisibleEnum.Visible]
        shown = (book.get_sheet_by_name(s.name, load_merged_cells=True) for s in listed if s.name not in hidden)
        return [Sheet(sheet.name, islice(_rows(sheet), most_rows)) for sheet in shown], hidden
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        raise Refusal(Problem("bad_workbook")) from None
    except BaseException as error:
        # The library's Rust code panics on some damaged files, and a panic is no ordinary exception.
        if type(error).__name__ == "PanicException":
            raise Refusal(Problem("bad_workbook")) from None
        raise


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise Refusal(Problem("not_a_table"))
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise Refusal(Problem("workbook_too_large", {"limit": MAX_UNPACKED_BYTES // 2**20}))
        # Reading each part also proves the sizes that the archive states: one that is cut short fails its checksum.
        for part in parts:
            with archive.open(part) as content:
                if _extent(content) > MAX_SHEET_CELLS:
                    raise Refusal(Problem("sheet_too_large", {"limit": f"{MAX_SHEET_CELLS:,}"}))


def _extent(content: IO[bytes]) -> int:
    """Rows times columns, from the cells themselves: the size that a sheet states is often wrong."""
    rows, columns, chunk = 0, 26, b""
    while more := content.read(_CHUNK):
        chunk = chunk[-200:] + more
        for letters in set(_FAR_COLUMN.findall(chunk)):
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[:4][::-1])))
        end = max(chunk.rfind(b"</c>"), chunk.rfind(b":c>"), 0)
        rows = max([rows, *(int(row[:10]) for row in _CELL_ROW.findall(chunk, max(end - 100_000, 0), end))])
    return rows * columns


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Each row as text. Cells merged down a column are filled, as a person reads them."""
    if sheet.start is None:
        return
    # The library yields every row from the first, but columns only from the first that is used.
    margin = [""] * sheet.start[1]
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merges.setdefault(top, []).append((left, bottom))
    held: dict[int, tuple[str, int]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        row = margin + [cell if type(cell) is str else _text(cell) for cell in cells]
        for column, (text, bottom) in held.items():
            if number <= bottom:
                row[column] = row[column] or text
        for column, bottom in merges.get(number, ()):
            if column < len(row):
                held[column] = row[column], bottom
        yield row


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return _number_text(cell)
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    if isinstance(cell, date):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)


@lru_cache(maxsize=65536)
def _number_text(number: float) -> str:
    # Excel keeps 15 digits, so 0.1 + 0.2 is 0.3 here as it is on the user's screen.
    text = f"{number:.15g}"
    if not isfinite(number) or "e+" in text:
        return text
    text = decimal_text(text)
    return text + TYPED if "." in text else text
