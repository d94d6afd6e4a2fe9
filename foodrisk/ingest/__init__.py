"""Laboratories' files to samples, readings and verdicts. No Django."""

from foodrisk.ingest.batch import Batch
from foodrisk.ingest.judging import judge_readings, settle
from foodrisk.ingest.options import DATE_ORDERS, DECIMALS, FIELDS, UNITS, FileOptions, parse_pairs
from foodrisk.ingest.problems import ColumnReport, Problem, Refusal
from foodrisk.ingest.reader import peek_signature, read_file
from foodrisk.ingest.readings import MAX_READINGS
from foodrisk.ingest.source import MAX_BYTES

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
    "judge_readings",
    "parse_pairs",
    "peek_signature",
    "read_file",
    "settle",
]
