"""The file options on the command line, shared by `label`, `load` and `detect`."""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from foodrisk.ingest import DATE_ORDERS, DECIMALS, MAX_BYTES, UNITS, FileOptions, parse_pairs


def add_file_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("file options")
    group.add_argument(
        "--column",
        action="append",
        metavar="SOURCE=FIELD",
        help="read the column SOURCE as FIELD: a hazard's code, sample_id, date, food, ..., or ignore (repeatable)",
    )
    group.add_argument("--food", help="the food of rows that name none, such as wheat_flour")
    group.add_argument(
        "--food-name", action="append", metavar="NAME=FOOD", help="read the product NAME as FOOD (repeatable)"
    )
    group.add_argument(
        "--unit",
        metavar="|".join(UNITS),
        help="the unit of results that state none; standard is each hazard's unit in the GB tables",
    )
    group.add_argument("--date-order", metavar="|".join(DATE_ORDERS), help="the order in dates such as 03/04/2024")
    group.add_argument("--decimal", metavar="|".join(DECIMALS), help="the decimal mark in numbers such as 1,234")
    group.add_argument("--encoding", help="the text encoding, when it is detected wrongly")


def file_options(args: Mapping[str, Any]) -> FileOptions:
    """Raises `Refusal` for a value that is not valid."""
    return FileOptions(
        columns=parse_pairs(args.get("column") or ()),
        foods=parse_pairs(args.get("food_name") or ()),
        **{name: args.get(name) or "" for name in ("food", "unit", "date_order", "decimal", "encoding")},
    )


def read_bytes(path: Path | str) -> bytes:
    """The file, or just enough of an oversized one for the reader to refuse it."""
    with Path(path).open("rb") as file:
        return file.read(MAX_BYTES + 1)
