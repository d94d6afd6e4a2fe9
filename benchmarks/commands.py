"""`label`, `detect` and `load`, each timed from process start to exit."""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.inputs import inspections
from benchmarks.installation import Services
from benchmarks.timing import heading, row, run_process

PEER_READINGS = 50_000


def run(services: Services, samples: int, seed: int) -> None:
    heading(f"Commands, on {services.name}")
    with services.server() as server:
        small, series = _file(server.folder, 20, seed), _file(server.folder, 4865, seed)
        elapsed = np.median([run_process([*server.command, "label", small])[0] for _ in range(5)])
        row("`label`, 20 samples", f"{elapsed:.2f} s")
        elapsed = min(run_process([*server.command, "detect", series])[0] for _ in range(2))
        row("`detect`, 4,865 samples, kernels already compiled", f"{elapsed:.1f} s")

    rate = 0.0
    for size in (samples // 10, samples):
        with services.server() as server:
            path, readings = _file(server.folder, size, seed), 10 * size
            server.run("migrate")
            load = [*server.command, "load", path, "--dataset", "province"]
            for work, command in (("label", [*server.command, "label", path]), ("load", load), ("load` again", load)):
                elapsed, memory = run_process(command, server.environment)
                rate = readings / elapsed if work == "load" else rate
                name = f"`{work}`".replace("again`", "again")
                row(f"{name}, {readings:,} readings", f"{elapsed:.1f} s, {readings / elapsed:,.0f}/s, {memory:.0f} MB")
            if size == samples and find_spec("import_export"):
                peer = [sys.executable, "-m", "benchmarks.peer_import"]
                idle, busy = (run_process([*peer, str(n)], server.environment)[0] for n in (1, PEER_READINGS))
                theirs = PEER_READINGS / (busy - idle)
                measured = f"{theirs:,.0f}/s; `load` is {rate / theirs:.1f}× that"
                row(f"django-import-export, tuned, {PEER_READINGS:,} readings already judged", measured)


def _file(folder: Path, samples: int, seed: int) -> str:
    path = folder / f"{samples}.csv"
    inspections(samples, seed).to_csv(path, index=False)
    return str(path)
