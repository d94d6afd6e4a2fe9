"""Coupling graphs in the form that pages, the API and alerts' evidence share."""

import math
from itertools import combinations
from typing import Any

import numpy as np

import detection
from foodrisk import environment
from foodrisk.series import Series


def rounded(number: float) -> float | None:
    """Safe for JSON, and free of the digits that differ between two runs."""
    return float(f"{number:.5g}") if math.isfinite(number) else None


def graph_of(window: Series) -> dict[str, Any]:
    """The `hazards` tested in the window, and an edge for every pair of them, significant or not."""
    window = window.only(window.tested_hazards(at_least=1))
    edges = []
    if len(window.hazards) > 1:
        graph = detection.coupling_graph(window.values, censored=window.censored, mic_backend=environment.mic_backend())
        edges = [
            {
                "source": window.hazards[a],
                "target": window.hazards[b],
                "mic": rounded(graph.mic[a, b]),
                "correlation": rounded(graph.correlation[a, b]),
                "samples": int(graph.count[a, b]),
                "significant": bool(graph.significant[a, b]),
                "neighbour": bool(graph.neighbours[a, b] or graph.neighbours[b, a]),
            }
            for a, b in combinations(range(len(window.hazards)), 2)
        ]
    return {
        "start": window.day(0).isoformat() if len(window) else None,
        "end": window.day(-1).isoformat() if len(window) else None,
        "samples": len(window),
        "hazards": list(window.hazards),
        "edges": edges,
    }


def warm_up() -> None:
    """Load or compile the MIC kernel before a user has to wait for it."""
    detection.coupling_graph(np.random.default_rng(0).random((20, 2)))
