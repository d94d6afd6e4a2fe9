"""Reads a file: bytes → sheets → tables → records → readings and samples."""

from hashlib import sha256

import numpy as np

from foodrisk.domain.names import fold, is_chinese
from foodrisk.ingest.batch import Batch
from foodrisk.ingest.cells import Mask, as_frame, objects
from foodrisk.ingest.layout import Table, assign_fields, find_tables
from foodrisk.ingest.numbers import NUMBER_CELL, marks_shown
from foodrisk.ingest.options import FileOptions
from foodrisk.ingest.problems import Problem, Refusal, clip
from foodrisk.ingest.readings import read_records
from foodrisk.ingest.records import Findings, Records, join_records, wide_records
from foodrisk.ingest.row_dates import DATE_KINDS, read_dates
from foodrisk.ingest.rows import Rows
from foodrisk.ingest.samples import build_samples
from foodrisk.ingest.source import Source, open_source

_READING_TEXTS = ("hazard", "qualifier", "value", "reported", "reported_unit", "reported_verdict", "reported_limit")


def read_file(data: bytes, options: FileOptions) -> Batch:
    """Raises `Refusal` when the file as a whole cannot be read; trouble with single rows is in `Batch.problems`."""
    source = open_source(data, options.encoding)
    tables = _tables(source)
    try:
        return _read(source, tables, options)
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


def _read(source: Source, tables: list[Table], options: FileOptions) -> Batch:
    findings = Findings()
    for table in tables:
        findings.mapped_names |= assign_fields(table, options.columns)
    parts = [wide_records(table, findings) for table in tables]
    rows = Rows(tables)
    _check_columns(rows, any(parts), findings, options)
    records = join_records(
        [
            Records(part.rows + start, part.cells)
            for start, some in zip(rows.starts, parts, strict=True)
            for part in some
        ]
    )
    chinese = any(is_chinese(column.header) for table in tables for column in table.columns)
    decimal = options.decimal or _decimal_mark(source, records, chinese=chinese)
    readings, problems = read_records(records, rows, decimal, options.unit)
    dates = read_dates(rows, options.date_order, chinese=chinese)
    samples = build_samples(rows, dates, readings, options)
    readings = readings.take(samples.of_row[readings.rows] >= 0)

    left_out = {(problem.sheet, problem.row) for problem in samples.problems if problem.rejects}
    problems = [problem for problem in problems if (problem.sheet, problem.row) not in left_out]
    order = {table.sheet.name: place for place, table in enumerate(tables)}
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
    read = np.bincount(readings.rows, minlength=len(rows)) > 0
    facts = {
        "format": source.format,
        "layout": "wide",
        "encoding": source.encoding,
        "separator": source.sheets[0].separator,
        "date_order": dates.order,
        "decimal": decimal,
        "ignored_analytes": dict(findings.ignored_analytes.most_common(500)),
        "zeros": int(readings.cells["sign"].each("zero".__eq__).sum()),
        "negatives": int(readings.cells["sign"].each("negative".__eq__).sum()),
        "rows": _account(source, tables, read, samples.rejected),
    }
    columns = [column for table in tables for column in table.report()]
    return Batch(samples.frame, frame, problems, columns, _signature(tables), facts)


def _check_columns(rows: Rows, has_results: bool, findings: Findings, options: FileOptions) -> None:
    for name in options.columns:
        if name not in findings.mapped_names:
            headers = ", ".join(column.header for table in rows.tables for column in table.columns)
            raise Refusal(Problem("unknown_column", {"name": clip(name), "headers": clip(headers)}))
    if not has_results:
        raise Refusal(findings.problems[0] if findings.problems else Problem("no_hazards"))
    if not any(map(rows.has, (*DATE_KINDS, "day"))):
        raise Refusal(Problem("no_date_column"))
    if not (options.food or rows.has("food") or rows.has("category")):
        raise Refusal(Problem("no_food_column"))


def _decimal_mark(source: Source, records: Records, *, chinese: bool) -> str:
    """The mark that the results show; failing that, the other numbers; failing that, the kind of file. Else ""."""
    figures = [text for name in ("result", "lod", "loq", "limit") for text in records.cells[name].texts]
    marks = marks_shown(figures)
    marks = marks or marks_shown(text for sheet in source.sheets for text in sheet.texts if NUMBER_CELL.fullmatch(text))
    if not marks and (chinese or source.sheets[0].separator == ",") and not any("," in text for text in figures):
        return "point"
    return marks.pop() if len(marks) == 1 else ""


def _account(source: Source, tables: list[Table], read: Mask, rejected: Mask) -> dict[str, int]:
    """Every row of the file, in one of five classes. Headings are the header and whatever stands above it."""
    total = sum(map(len, source.sheets))
    blank = total - sum(int(sheet.filled.sum()) for sheet in source.sheets)
    heading = sum(table.heading_rows for table in tables)
    counts = {"read": int(read.sum()), "rejected": int(rejected.sum()), "blank": blank, "heading": heading}
    return {"total": total, **counts, "ignored": total - sum(counts.values())}
