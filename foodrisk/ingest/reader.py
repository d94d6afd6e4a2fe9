"""Reads a file: bytes → sheets → tables → records → readings and samples."""

from hashlib import sha256

import numpy as np

from foodrisk.domain.names import fold, is_chinese
from foodrisk.ingest.batch import Batch
from foodrisk.ingest.cells import Index, as_frame, group, objects
from foodrisk.ingest.layout import Table, find_tables
from foodrisk.ingest.numbers import NUMBER_CELL, marks_shown
from foodrisk.ingest.options import FileOptions
from foodrisk.ingest.plan import plan_tables
from foodrisk.ingest.problems import Problem, Refusal
from foodrisk.ingest.readings import Readings, read_records
from foodrisk.ingest.records import Findings, Records, join_records
from foodrisk.ingest.row_dates import DATE_KINDS, read_dates
from foodrisk.ingest.rows import Rows
from foodrisk.ingest.samples import build_samples
from foodrisk.ingest.source import Source, open_source

_READING_TEXTS = ("hazard", "qualifier", "value", "reported", "reported_unit", "reported_verdict", "reported_limit")


def read_file(data: bytes, options: FileOptions) -> Batch:
    """Raises `Refusal` when the file as a whole cannot be read; trouble with single rows is in `Batch.problems`."""
    return read_tables(data, options)[0]


def read_tables(data: bytes, options: FileOptions) -> tuple[Batch, list[Table]]:
    """The batch, and the tables that it was read from."""
    source = open_source(data, options.encoding)
    tables = _tables(source)
    try:
        return _read(source, tables, options), tables
    except Refusal as refusal:
        refusal.columns = [column for table in tables for column in table.report()]
        raise


def peek_signature(data: bytes, options: FileOptions) -> str:
    """`Batch.signature` from the first rows alone; "" for a file that has no header to remember."""
    try:
        return _signature(_tables(open_source(data, options.encoding, head_only=True)))
    except Refusal:
        return ""


def _tables(source: Source) -> list[Table]:
    tables = [table for sheet in source.sheets for table in find_tables(sheet)]
    if not tables:
        raise Refusal(Problem("empty_file"))
    return tables


def _signature(tables: list[Table]) -> str:
    # Only each sheet's first table counts: `peek_signature` does not read far enough to see the others.
    firsts = {table.sheet.name: table for table in reversed(tables)}.values()
    layouts = {"\x1f".join(sorted(fold(c.header) for c in table.columns if c.names[1:])) for table in firsts}
    return sha256("\x1e".join(sorted(layouts)).encode()).hexdigest()


def _read(source: Source, found: list[Table], options: FileOptions) -> Batch:
    findings = Findings()
    parts = plan_tables(found, options, findings)
    tables = [table for table in found if table.layout]
    rows = Rows(tables)
    _check_columns(rows, options)
    records = join_records(
        [Records(p.rows + start, p.cells) for start, some in zip(rows.starts, parts, strict=True) for p in some]
    )
    chinese = any(is_chinese(column.header) for table in tables for column in table.columns)
    decimal = options.decimal or _decimal_mark(source, records, chinese=chinese)
    readings, problems = read_records(records, rows, decimal, options.unit)
    dates = read_dates(rows, options.date_order, chinese=chinese)
    samples = build_samples(rows, dates, readings, options)
    readings = readings.take(samples.of_row[readings.rows] >= 0)
    # An export is in order of arrival already.
    if readings.retest.any() and not any(table.find("reported_text") for table in tables):
        readings = readings.take(_retests_last(samples.of_row[readings.rows], readings))

    left_out = {(problem.sheet, problem.row) for problem in samples.problems if problem.rejects}
    problems = [problem for problem in problems if (problem.sheet, problem.row) not in left_out]
    order = {table.sheet.name: place for place, table in enumerate(found)}
    problems = sorted(findings.problems + problems + samples.problems, key=lambda p: (order[p.sheet], p.row))
    if not len(readings.rows):
        raise Refusal(problems[0] if problems else Problem("no_readings"))

    frame = as_frame(
        {
            "sample": samples.of_row[readings.rows],
            **{name: readings.cells[name].values for name in _READING_TEXTS},
            "retest": readings.retest,
            "sheet": objects(table.sheet.name for table in tables)[rows.table[readings.rows]],
            "row": rows.numbers[readings.rows],
            "column": readings.cells["column"].values,
        }
    )
    read = (np.bincount(readings.rows, minlength=len(rows)) > 0) | (rows.in_layout("samples") & (samples.of_row >= 0))
    rejected = len({(problem.sheet, problem.row) for problem in problems if problem.rejects})
    sheets_read = {table.sheet.name for table in tables}
    facts = {
        "format": source.format,
        "layout": next(table.layout.split()[0] for table in tables if table.layout != "samples"),
        "ignored_sheets": [
            *({t.sheet.name: 0 for t in found if t.sheet.name not in sheets_read}),
            *source.hidden_sheets,
        ],
        "encoding": source.encoding,
        "separator": source.sheets[0].separator,
        "date_order": dates.order,
        "decimal": decimal,
        "ignored_analytes": dict(findings.ignored_analytes.most_common(500)),
        "zeros": int(readings.cells["sign"].each("zero".__eq__).sum()),
        "negatives": int(readings.cells["sign"].each("negative".__eq__).sum()),
        "rows": _account(source, tables, int(read.sum()), rejected),
    }
    columns = [column for table in found for column in table.report()]
    return Batch(samples.frame, frame, problems, columns, _signature(found), facts)


def _retests_last(sample: Index, readings: Readings) -> Index:
    """An order in which each retest follows its first result, wherever the file put it."""
    slots, first = group(sample, readings.cells["hazard"].codes)
    places = np.arange(len(slots))
    last_first_test = np.zeros(len(first), dtype=np.int64)
    np.maximum.at(last_first_test, slots[~readings.retest], places[~readings.retest])
    return np.lexsort((readings.retest, np.where(readings.retest, np.maximum(places, last_first_test[slots]), places)))


def _check_columns(rows: Rows, options: FileOptions) -> None:
    if not any(map(rows.has, (*DATE_KINDS, "day"))):
        raise Refusal(Problem("no_date_column"))
    if not (options.food or any(map(rows.has, ("food", "food_code", "category")))):
        raise Refusal(Problem("no_food_column"))


def _decimal_mark(source: Source, records: Records, *, chinese: bool) -> str:
    """The mark that the results show; failing that, the other numbers; failing that, the kind of file. Else ""."""
    figures = [text for name in ("result", "lod", "loq", "limit") for text in records.cells[name].texts]
    marks = marks_shown(figures)
    marks = marks or marks_shown(text for sheet in source.sheets for text in sheet.texts if NUMBER_CELL.fullmatch(text))
    if not marks and (chinese or source.sheets[0].separator == ",") and not any("," in text for text in figures):
        return "point"
    return marks.pop() if len(marks) == 1 else ""


def _account(source: Source, tables: list[Table], read: int, rejected: int) -> dict[str, int]:
    """Every row of the file, in one of five classes. Headings are the header and whatever stands above it."""
    total = sum(map(len, source.sheets))
    blank = total - sum(int(sheet.filled.sum()) for sheet in source.sheets)
    heading = sum(len(table.heading_rows) for table in tables)
    counts = {"read": read, "rejected": rejected, "blank": blank, "heading": heading}
    return {"total": total, **counts, "ignored": total - sum(counts.values())}
