"""MIC, training and scoring, called from Python."""

import tracemalloc
from functools import partial
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

import detection
from benchmarks.plain_network import plain_layers
from benchmarks.timing import heading, median_seconds, row, seconds
from foodrisk.simulation import simulate
from foodrisk.simulation.series import Coupling

ROWS, TRAINING_ROWS = 4865, 3405
MINEPY_WINDOWS = 400


def flour(rows: int, seed: int) -> dict[str, Any]:
    dates = np.datetime64("2000-01-01") + np.arange(rows) * min(rows, 7300) // rows
    data = simulate(np.random.default_rng(seed), dates, [Coupling((4, 6), 0.85), Coupling((0, 2), 0.8)])
    return {"values": data.values, "censored": data.censored, "dates": data.dates}


def run(seed: int) -> None:
    heading("The detector, from Python")
    _mic(flour(ROWS, seed)["values"])
    for device in ("cpu", "cuda"):
        if device == "cuda" and not torch.cuda.is_available():
            row("Training and scoring on a GPU", "not measured: there is none")
        else:
            _train_and_score(device, seed)
    _growth(seed)


def _mic(values: np.ndarray) -> None:
    for window in (20, 60):
        ours = detection.mic_windows(values, window)
        elapsed = median_seconds(partial(detection.mic_windows, values, window))
        measured = f"{elapsed:.2f} s"
        if find_spec("minepy"):
            part = values[: MINEPY_WINDOWS + window - 1]
            peer = partial(detection.mic_windows, part, window, backend="minepy")
            gap, theirs = np.abs(peer() - ours[:MINEPY_WINDOWS]).max(), seconds(peer) * len(ours) / MINEPY_WINDOWS
            measured += f"; {theirs / elapsed:.0f}× minepy (timed on {MINEPY_WINDOWS} windows), differing by {gap:.0e}"
        row(f"MIC, {ROWS:,} × 10, window {window}", measured)


def _train_and_score(device: str, seed: int) -> None:
    history, later = flour(TRAINING_ROWS, seed), flour(10 * ROWS, seed)
    model = detection.MSTUAD(device=device).fit(**history)
    for name, make in (
        ("the default", detection.MSTUAD),
        ("the `paper` preset", partial(detection.MSTUAD, preset="paper")),
        ("MSDG", detection.MSDG),
    ):
        elapsed = seconds(partial(make(device=device).fit, **history))
        row(f"Training {name} on {TRAINING_ROWS:,} × 10, warm, {device}", f"{elapsed:.1f} s")
    ours = seconds(partial(model.fit, **history))
    with plain_layers():
        same = seconds(partial(detection.MSTUAD(device=device).fit, **history))
        with patch("detection.prediction._GRAPH_ROWS", 1):
            plain = seconds(partial(detection.MSTUAD(device=device, patch=1).fit, **history))
    row("The default with textbook layers", f"{same:.1f} s, {same / ours:.1f}× as long")
    row(
        "The same with one row to an LSTM step and a graph for every row", f"{plain:.1f} s, {plain / ours:.1f}× as long"
    )
    rate = 10 * ROWS / median_seconds(partial(model.score, **later))
    row(f"Scoring {10 * ROWS:,} samples, {device}", f"{rate:,.0f} samples/s")
    if device == "cuda":
        on_cpu = detection.load(model.to_bytes(), device="cpu")
        row(
            "The same model's scores on a CPU",
            f"differ by {np.abs(on_cpu.score(**later) - model.score(**later)).max():.0e}",
        )


def _growth(seed: int) -> None:
    model = detection.MSTUAD(device="cpu")
    for name, work in (("Training", model.fit), ("Scoring", model.score)):
        figures = []
        for rows in (TRAINING_ROWS, 10 * TRAINING_ROWS, 100 * TRAINING_ROWS):
            call = partial(work, **flour(rows, seed))
            elapsed = seconds(call)
            tracemalloc.start()
            call()
            figures.append(f"{rows:,} rows {elapsed:.1f} s, {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
            tracemalloc.stop()
        row(f"{name} at ten times the size (memory outside torch)", "; ".join(figures))
