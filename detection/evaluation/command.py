"""The evaluation command."""

import argparse
import hashlib
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from detection.baselines import BASELINES
from detection.errors import Unavailable
from detection.evaluation import methods, report
from detection.evaluation.cases import Case, read_archive, read_csv

_DEFAULT_METHODS = ["mstuad", "msdg", "baselines"]
_SWEEP = {"window": (10, 30), "neighbours": (2, 4, 8), "latent": (25, 50, 200), "balance": (0.1, 10)}
_GROUPS = {
    "baselines": list(BASELINES),
    "mstuad-ablations": [
        f"mstuad:{change}"
        for change in (
            "network=false",
            "graph_model=false",
            "coupling=none",
            "coupling=pearson",
            "attention=false",
            "kan=false",
        )
    ],
    "paper-ablations": ["paper:coupling=pearson", "paper:graph_model=false", "paper:kan=false"],
    "paper-sweep": [f"paper:{name}={value}" for name, values in _SWEEP.items() for value in values],
    "msdg-ablations": ["msdg:scales=[1]", "msdg:dynamic=false"],
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="foodrisk evaluate", description="Measure detectors against labelled data.")
    add = parser.add_argument
    add("archives", nargs="*", type=Path, help="NumPy archives with train, test and label; figures are their mean")
    add("--csv", nargs=3, type=Path, metavar=("TRAIN", "TEST", "LABEL"), help="CSV files with headers")
    add("--drop", action="append", default=[], metavar="COLUMN", help="a CSV column to leave out, such as the time")
    add("--separate", action="store_true", help="one model for each series that an archive joins")
    names = ", ".join([*methods.MODELS, *BASELINES, *methods.RIVALS, *_GROUPS])
    add("--methods", nargs="+", default=_DEFAULT_METHODS, help=f"NAME or NAME:SETTING=VALUE,...; from {names}")
    add("--seeds", type=int, default=1, help="how many seeds to run")
    add("--alerts-per-year", type=float, default=4.0, help="the workload; an undated row counts as a day")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--rival-python", type=Path, help="the interpreter of an environment with TSB-AD, for TranAD and OmniAnomaly")
    add("--keep", type=Path, metavar="FOLDER", help="keep each run's figures there, and reuse those already there")
    add("--json", action="store_true", help="print every run's figures instead of tables")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if not (arguments.archives or arguments.csv) or arguments.seeds < 1:
        parser.error("give archives or --csv, and at least one seed")
    options = methods.Options(arguments.device, arguments.alerts_per_year, arguments.rival_python)
    # Point adjustment flatters even chance, so the random row is always there.
    chosen = dict.fromkeys(method for name in [*arguments.methods, "random"] for method in _GROUPS.get(name, [name]))
    try:
        seeds = {method: arguments.seeds if methods.parse(method)[0] in methods.SEEDED else 1 for method in chosen}
        cases = [case for path in arguments.archives for case in read_archive(path, separate=arguments.separate)]
        cases += [read_csv(*arguments.csv, drop=arguments.drop)] if arguments.csv else []
        records = [
            record
            for method in chosen
            for seed in range(seeds[method])
            for case in cases
            for record in _records(method, case, seed, options, arguments.keep)
        ]
    except (ValueError, OSError, Unavailable) as error:
        print(error, file=sys.stderr)
        return 1
    print(json.dumps(records, indent=1) if arguments.json else report.tables(records))
    return 0


def _records(method: str, case: Case, seed: int, options: methods.Options, keep: Path | None) -> list[dict[str, Any]]:
    path = None
    if keep:
        digest = hashlib.sha256(f"{method} {seed} {case.split} {options.alerts_per_year}".encode())
        for array in (case.series.values, case.label):
            digest.update(array.tobytes())
        path = keep / f"{case.name}-{digest.hexdigest()[:16]}.json"
        if path.exists():
            return list(json.loads(path.read_text()))
    started = time.perf_counter()
    records = [
        {"method": name, "case": case.name, "seed": seed}
        | {figure: value for figure, value in report.measure(case, outcome).items() if value == value}  # drops NaN
        for name, outcome in methods.run(method, case, seed, options).items()
    ]
    print(f"{case.name}: {method}, seed {seed}, {time.perf_counter() - started:.1f} s", file=sys.stderr)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(records))
    return records
