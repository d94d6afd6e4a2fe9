"""Laboratories' files to samples, readings and verdicts. No Django."""

from foodrisk.ingest.batch import Batch
from foodrisk.ingest.editions import limits_csv, read_edition, with_editions
from foodrisk.ingest.export import export_header, export_row, result_text, write_csv, write_xlsx
from foodrisk.ingest.judging import judge_readings, settle
from foodrisk.ingest.options import DATE_ORDERS, DECIMALS, FIELDS, UNITS, FileOptions, parse_pairs
from foodrisk.ingest.problems import ColumnReport, Problem, Refusal
from foodrisk.ingest.reader import peek_signature, read_file
from foodrisk.ingest.records import MAX_READINGS
from foodrisk.ingest.rejects import rejected_rows_csv
from foodrisk.ingest.source import MAX_BYTES
from foodrisk.ingest.templates import template

__all__ = [
    "DATE_ORDERS",
    "DECIMALS",
    "FIELDS",
    "MAX_BYTES",
    "MAX_READINGS",
    "UNITS",
    "Batch",
    "ColumnReport",
    "FileOptions",
    "Problem",
    "Refusal",
    "export_header",
    "export_row",
    "judge_readings",
    "limits_csv",
    "parse_pairs",
    "peek_signature",
    "read_edition",
    "read_file",
    "rejected_rows_csv",
    "result_text",
    "settle",
    "template",
    "with_editions",
    "write_csv",
    "write_xlsx",
]
