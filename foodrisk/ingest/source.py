"""Bytes to sheets. The kind of file is told from its bytes, never from its name."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import chardet

from foodrisk.ingest.headers import known_headers
from foodrisk.ingest.problems import Problem, Refusal
from foodrisk.ingest.sheets import Sheet
from foodrisk.ingest.workbooks import read_workbook, workbook_format

MAX_BYTES = 256 * 2**20
HEAD_ROWS = 100
"""The header is looked for in this many rows."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_ACCENTED_WORD = re.compile(rb"[\x80-\xff][0-9@-\xff]*")
# Web systems export pages of HTML or XML under the name .xls; a spreadsheet program can convert them.
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table|meta)", re.IGNORECASE)
_SEPARATORS = ",;\t|，"


@dataclass(frozen=True)
class Source:
    sheets: list[Sheet]
    format: str
    encoding: str = ""
    hidden_sheets: tuple[str, ...] = ()


def open_source(data: bytes, encoding: str = "", *, head_only: bool = False) -> Source:
    if len(data) > MAX_BYTES:
        raise Refusal(Problem("file_too_large", {"limit": MAX_BYTES // 2**20}))
    if not data.strip():
        raise Refusal(Problem("empty_file"))
    most_rows = 2 * HEAD_ROWS if head_only else None
    if kind := workbook_format(data):
        sheets, hidden = read_workbook(data, most_rows)
        return Source(sheets, kind, hidden_sheets=tuple(hidden))
    encoding = encoding or _encoding_of(data)
    if not encoding or _MARKUP.match(data):
        raise Refusal(Problem("not_a_table"))
    try:
        separator = max(_SEPARATORS, key=lambda separator: _fit(data, encoding, separator))
        sheet = Sheet("", islice(_rows(data, encoding, separator), most_rows), separator)
    except UnicodeError:
        raise Refusal(Problem("bad_encoding", {"encoding": encoding})) from None
    except csv.Error:
        raise Refusal(Problem("broken_quote" if b'"' in data else "not_a_table")) from None
    _check_quotes(sheet)
    return Source([sheet], "csv", encoding.lower())


def _encoding_of(data: bytes) -> str:
    # chardet expects prose. In a table, figures and one product's name on every row drown the evidence, so it is shown
    # each word once. Words cannot be cut out of UTF-16, which holds zero bytes.
    words = () if data.isascii() or b"\0" in data else islice(_ACCENTED_WORD.finditer(data), 100_000)
    sample = b" ".join(dict.fromkeys(word[0] for word in words)) or data
    return chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))["encoding"] or ""


def _rows(data: bytes, encoding: str, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fit(data: bytes, encoding: str, separator: str) -> tuple[int, int]:
    """How well a separator explains the first rows: by the headers it uncovers, then by rows of one length."""
    try:
        rows = list(islice(_rows(data, encoding, separator), HEAD_ROWS))
    except csv.Error:
        return -1, 0
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    return max(map(known_headers, rows), default=0), max(lengths.values(), default=0)


def _check_quotes(sheet: Sheet) -> None:
    """A cell that holds a line as wide as the table has swallowed rows."""
    width = max(int(sheet.filled_counts.max(initial=0)) - 1, 2)
    for text in sheet.texts:
        if "\n" in text and any(line.count(sheet.separator) >= width for line in text.split("\n")):
            raise Refusal(Problem("broken_quote", row=int(sheet.rows_with(text.__eq__)[0]) + 1, text=text))
