"""Decides what each table of a file is, and takes its records."""

from foodrisk.ingest.fields import assign_fields, shared_id_headers
from foodrisk.ingest.layout import Table
from foodrisk.ingest.long import is_long, long_records
from foodrisk.ingest.notices import is_notice
from foodrisk.ingest.options import FileOptions
from foodrisk.ingest.problems import Problem, Refusal, clip
from foodrisk.ingest.records import Findings, Records
from foodrisk.ingest.wide import note_unsure_columns, wide_records

_PLACING = ("sample_id", "date", "production_date", "report_date", "day")
_FOR_ANY_TABLE = ("food", "laboratory", "region", "producer", "business")


def plan_tables(tables: list[Table], options: FileOptions, findings: Findings) -> list[list[Records]]:
    """Set each table's layout. Returns the records of each table that has one."""
    shared_ids = shared_id_headers(tables)
    for table in tables:
        findings.mapped_names |= assign_fields(table, options.columns, shared_ids)
        _choose_layout(table)
        note_unsure_columns(table, findings)
    results = [table for table in tables if table.layout not in ("", "samples")]
    placed = [table for table in results if any(table.find(name) or name in table.stated for name in _PLACING)]
    # Beside real results, a table with neither ids nor dates is a summary or a list of methods.
    for table in results if placed else ():
        if not any(table is other for other in placed):
            table.layout = ""
            findings.problems.append(Problem("table_not_read", {}, table.sheet.name, table.header_rows.start + 1))
    parts = [_records(table, options, findings) for table in tables if table.layout]
    for name in options.columns:
        if name not in findings.mapped_names:
            headers = ", ".join(column.header for table in tables for column in table.columns)
            raise Refusal(Problem("unknown_column", {"name": clip(name), "headers": clip(headers)}))
    if not results:
        raise Refusal(findings.problems[0] if findings.problems else Problem("no_hazards"))
    return parts


def _choose_layout(table: Table) -> None:
    long = is_long(table)
    if long:
        table.layout = "notice" if is_notice(table) else "long"
    elif table.hazard_columns:
        table.layout = "wide notice" if is_notice(table) else "wide"
    elif table.find("sample_id"):
        table.layout = "samples"
    # A report on one sample names it above its list of results.
    one_sample = long and not any(map(table.find, (*_PLACING[:3], "food")))
    table.stated = {name: text for name, text in table.labelled.items() if one_sample or name in _FOR_ANY_TABLE}
    if not any(map(table.find, _PLACING[1:])):
        table.stated |= {name: text for name, text in table.labelled.items() if name in _PLACING[1:4]}


def _records(table: Table, options: FileOptions, findings: Findings) -> list[Records]:
    if table.hazard_columns:
        return wide_records(table)
    return [] if table.layout == "samples" else long_records(table, options.columns, findings)
