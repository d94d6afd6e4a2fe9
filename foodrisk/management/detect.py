"""`foodrisk detect`: train, score and raise alerts for one file, with no database."""

import argparse
import json
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from foodrisk import environment
from foodrisk.domain.foods import FOODS
from foodrisk.ingest import Refusal, read_file
from foodrisk.management.file_options import add_file_options, file_options, read_bytes
from foodrisk.pipeline.detectors import DETECTORS
from foodrisk.pipeline.offline import CannotDetect, detect


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    environment.check()
    try:
        batch = read_file(read_bytes(args.file), file_options(vars(args)))
        for problem in batch.problems:
            print(problem, file=sys.stderr)
        result = detect(
            batch,
            food=args.series,
            train_until=args.train_until,
            detector_name=args.detector,
            settings={"seed": args.seed, "alerts_per_year": args.alerts_per_year},
            progress=_progress(),
        )
    except (Refusal, CannotDetect, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print(json.dumps(result, default=date.isoformat, allow_nan=False))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="foodrisk detect", description="Train, score and print alerts as JSON.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--train-until", type=day, default=date.max, metavar="DATE", help="last day to learn from")
    parser.add_argument("--series", choices=FOODS, metavar="FOOD", help="the food to watch; by default the commonest")
    parser.add_argument("--detector", choices=DETECTORS, default="mstuad")
    parser.add_argument("--alerts-per-year", type=positive, default=4.0, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    add_file_options(parser)
    return parser


def day(text: str) -> date:
    return date.fromisoformat(text)


def positive(text: str) -> float:
    if not 0 < float(text) < 366:
        raise argparse.ArgumentTypeError("must be above 0 and at most 365")
    return float(text)


def _progress() -> Callable[[float], Any]:
    shown = set()

    def report(fraction: float) -> None:
        if (percent := int(fraction * 10) * 10) not in shown:
            shown.add(percent)
            print(f"Training {percent}%", file=sys.stderr)

    return report
