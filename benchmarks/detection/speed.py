"""Time MIC, training and scoring on simulated flour, each beside its peer.

python benchmarks/detection/speed.py [--device cuda] [--paper] [--json]
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor

from detection import MSTUAD, coupling_graph, load, mic_windows
from detection.network.layers import GraphLSTM, KANLayer, MultiScaleAttention
from detection.series import Series
from foodrisk.simulation import scenario

HISTORY = 3405
Figure = tuple[str, float, str]


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def flour(rows: int) -> Series:
    data = scenario(900, rows=rows, sampling="daily").data
    return Series.of(data.values, data.censored, data.dates)


def plain_lstm(self: GraphLSTM, x: Tensor, graph: Tensor) -> Tensor:
    """One gate at a time, as the equations are written."""
    weights = torch.cat([self.from_hidden.weight, self.from_input.weight], dim=1).split(self.features)
    biases = self.from_input.bias.split(self.features)
    h = c = n = m = x.new_zeros(len(x), x.shape[2], self.features)
    states = []
    for x_t in x.unbind(1):
        gates = []
        for k in range(4):
            mixed = linear = torch.cat([h, x_t], dim=-1) @ weights[k].T + biases[k]
            for depth, layer in enumerate(self.convolutions):
                mixed = graph @ (mixed.relu() if depth else mixed) @ layer[k]
            gates.append(mixed + linear)
        carried, m = gates[0] + m, torch.maximum(gates[0] + m, gates[1])
        keep, admit = (carried - m).exp(), (gates[1] - m).exp()
        c, n = keep * c + admit * gates[3].tanh(), keep * n + admit
        h = gates[2].sigmoid() * c / n.clamp(min=1e-12)
        states.append(h)
    return torch.stack(states, dim=1)


def plain_attention(self: MultiScaleAttention, x: Tensor) -> Tensor:
    local = self.local(x.transpose(1, 2))
    return x * self.mix((local + sum(strip(local) for strip in self.strips)).transpose(1, 2))


def plain_basis(self: KANLayer, x: Tensor) -> Tensor:
    """The Cox-de Boor recursion."""
    grid = (torch.arange(len(self.knots) + 4, device=x.device) + self.knots[0] - 2) * self.step
    x = x[..., None]
    bases = ((x >= grid[:-1]) & (x < grid[1:])).to(x.dtype)
    for k in (1, 2, 3):
        bases = ((x - grid[: -k - 1]) * bases[..., :-1] + (grid[k + 1 :] - x) * bases[..., 1:]) / (k * self.step)
    return bases


def plain_fit(history: Series, device: str) -> None:
    """The default with textbook layers, one row to an LSTM step, and a graph for every row, from minepy if built."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(GraphLSTM, "forward", plain_lstm))
        stack.enter_context(patch.object(MultiScaleAttention, "forward", plain_attention))
        stack.enter_context(patch.object(KANLayer, "basis", plain_basis))
        stack.enter_context(patch("detection.prediction._GRAPH_ROWS", 1))
        backend = "minepy" if find_spec("minepy") else "builtin"
        MSTUAD(device=device, patch=1, mic_backend=backend).fit(**history.keywords)


def mic_figures(series: Series) -> Iterator[Figure]:
    for window in (20, 60):
        ours = seconds(partial(mic_windows, series.values, window), 3)
        yield f"MIC, {len(series):,} x 10, window {window}", ours, "s"
        if find_spec("minepy"):
            part = series.values[: window + 199]  # its time is in proportion to the windows
            theirs = seconds(partial(mic_windows, part, window, backend="minepy"))
            yield "  times as fast as minepy", theirs / 200 * (len(series) - window + 1) / ours, "x"
            gap = np.abs(mic_windows(part, window) - mic_windows(part, window, backend="minepy")).max()
            yield "  largest difference from minepy", float(gap), ""
    graph = seconds(lambda: coupling_graph(series.values[:60], censored=series.censored[:60]), 3)
    yield "Coupling graph, 60 x 10", 1000 * graph, "ms"


def figures(device: str, paper: bool) -> Iterator[Figure]:
    series, long = flour(4865), flour(340_500)
    history = series[:HISTORY]
    MSTUAD(device=device, steps=2).fit(**series[:200].keywords)  # compile and warm up
    yield from mic_figures(series)
    detector = MSTUAD(device=device)
    fit = seconds(lambda: detector.fit(**history.keywords), 2)
    yield f"Training the default, {HISTORY:,} x 10", fit, "s"
    yield "  times as fast as a plain version", seconds(lambda: plain_fit(history, device)) / fit, "x"
    for rows in (34_050, 340_500):
        yield f"Training on {rows:,} rows", seconds(partial(MSTUAD(device=device).fit, **long[:rows].keywords)), "s"
    for rows in (4865, 48_650):
        yield f"Scoring {rows:,} rows", rows / seconds(partial(detector.score, **long[:rows].keywords), 2), "rows/s"
    yield (
        "Scoring one new sample",
        1000 * seconds(lambda: detector.score(**long[-detector.context - 1 :].keywords), 3),
        "ms",
    )
    if detector.device == "cuda":
        on_cpu = load(detector.to_bytes(), device="cpu").score(**series.keywords)
        yield (
            "Largest difference of CUDA from CPU scores",
            float(np.abs(detector.score(**series.keywords) - on_cpu).max()),
            "",
        )
    if paper:
        yield "Training the paper preset", seconds(lambda: MSTUAD("paper", device=device).fit(**history.keywords)), "s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    parser.add_argument("--paper", action="store_true", help="also train the paper preset")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")
    arguments = parser.parse_args()
    if not arguments.json:
        print(f"{torch.cuda.get_device_name() if arguments.device == 'cuda' else 'CPU'}, {os.cpu_count()} cores")
    for name, value, unit in figures(arguments.device, arguments.paper):
        text = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        line = (
            json.dumps({"name": name, "value": value, "unit": unit})
            if arguments.json
            else f"{name:<46}{text:>10} {unit}"
        )
        print(line, flush=True)


if __name__ == "__main__":
    main()
