"""Clocks, and the table that the benchmarks print."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], Any], times: int = 3) -> float:
    return float(np.median([seconds(work) for _ in range(times)]))


def p95(durations: Sequence[float]) -> float:
    return float(np.percentile(durations, 95))


def run_process(command: Sequence[str], environment: Mapping[str, str] | None = None) -> tuple[float, float]:
    """Its seconds from start to exit, and its peak memory in MB."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read().decode()[-2000:]}")
    return elapsed, usage.ru_maxrss / 1024


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| Work | Measured |\n|---|---|", flush=True)


def row(work: str, measured: str) -> None:
    print(f"| {work} | {measured} |", flush=True)
