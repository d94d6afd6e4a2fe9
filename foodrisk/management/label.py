"""`foodrisk label FILE`: one CSV row per reading, with its verdict. Needs no database."""

import argparse
import csv
import io
import os
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import LimitTable, shipped_limits
from foodrisk.domain.notes import explain_note, join_remarks
from foodrisk.ingest import Batch, Problem, Refusal, judge_readings, read_file, settle, with_editions
from foodrisk.ingest.cells import Cells
from foodrisk.ingest.judging import CONFLICT, CURRENT
from foodrisk.ingest.spreadsheets import as_text
from foodrisk.management.file_options import add_file_options, file_options, read_bytes

HEADER = ("sample_id", "date", "food", "hazard", "qualifier", "value", "unit", "limit", "standard", "verdict", "note")
_MOST_LISTED = 20


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    limits = shipped_limits()
    try:
        for path in args.edition:
            limits = with_editions(limits, read_bytes(path))
        path = args.file
        batch = read_file(read_bytes(path), file_options(vars(args)))
    except Refusal as refusal:
        print(f"{path}: {refusal}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    _print(_labels(batch, limits, args.as_of))
    for line in (*_asides(batch), *batch.problems):
        print(f"{args.file}: {line}", file=sys.stderr)
    return 1 if batch.problems else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="foodrisk label", description="Print one CSV row per reading, with its verdict under GB 2762 and GB 2761."
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--as-of", type=date.fromisoformat, metavar="DATE", help="judge everything by the limits in force on this day"
    )
    parser.add_argument(
        "--edition",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also judge by the whole editions in this file, as the limits page exports them (repeatable)",
    )
    add_file_options(parser)
    return parser


def _labels(batch: Batch, limits: LimitTable, as_of: date | None) -> Iterator[tuple[Any, ...]]:
    samples = batch.samples
    readings = batch.readings.join(judge_readings(samples, batch.readings, limits, as_of))
    states, _ = settle(samples, readings)
    disputed = states == CONFLICT
    readings.loc[disputed, "note"] = [join_remarks(note, "conflict") for note in readings.loc[disputed, "note"]]
    readings = readings[disputed | (states == CURRENT)]
    sample = readings["sample"].to_numpy()
    columns = {name: readings[name].to_numpy() for name in HEADER if name in readings}
    columns["sample_id"] = samples["sample_id"].map(as_text).to_numpy()[sample]
    columns["date"] = np.datetime_as_string(samples["date"].to_numpy(), unit="D").astype(object)[sample]
    columns["food"] = samples["food"].to_numpy()[sample]
    columns["unit"] = Cells.of(columns["hazard"]).map(lambda hazard: HAZARDS[hazard].unit).values
    columns["note"] = Cells.of(columns["note"]).map(explain_note).values
    return zip(*(columns[name] for name in HEADER), strict=True)


def _print(rows: Iterator[tuple[Any, ...]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Whatever the locale, the output is UTF-8: most encodings lack μ or Chinese.
        sys.stdout.reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    try:
        writer.writerow(HEADER)
        writer.writerows(rows)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python flushes again on exit, so point that at nothing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _asides(batch: Batch) -> Iterator[str]:
    """What was left out or looks doubtful without being an error."""
    understanding = batch.understanding()
    lists = {
        "Columns not read": [column.header for column in batch.columns if not column.field],
        "Sheets not read": understanding["ignored_sheets"],
        "Other analytes, not read": [f"{name} ({n})" for name, n in understanding["ignored_analytes"].items()],
        "Unlisted foods (map them with --food-name NAME=FOOD)": [
            food["name"] for food in understanding["foods"] if food["food"] == "unlisted"
        ],
    }
    for title, names in lists.items():
        if names:
            more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
            yield f"{title}: {', '.join(names[:_MOST_LISTED])}{more}."
    for slip in understanding["unit_slips"]:
        yield str(Problem.from_json(slip))
