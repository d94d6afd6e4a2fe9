"""A monitor's coupling graphs, worked out when asked for. They need neither a model nor torch."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from foodrisk.models import Monitor
from foodrisk.pipeline.graphs import graph_of, rounded
from foodrisk.queries.coupling import usual_graph
from foodrisk.queries.series import day_back, load_series
from foodrisk.series import Series

WINDOW = 60
MIN_WINDOW, MAX_WINDOW = 20, 120
HISTORY_WINDOWS = 40
USUAL_WINDOWS = 5


def window_on(monitor: Monitor, day: date | None, steps: int) -> Series:
    """The last `steps` samples up to and including a day; by default, the newest."""
    day = min(day or date.max, date.max - timedelta(days=1))
    return load_series(monitor, day_back(monitor, day + timedelta(days=1), steps), day)[-steps:]


def graph_on(monitor: Monitor, day: date | None = None, window: int = WINDOW) -> dict[str, Any]:
    return graph_of(window_on(monitor, day, window))


def now_and_usually(monitor: Monitor, day: date | None, window: int) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The graph on a day, and the one that the windows before it agree on, if there are any."""
    series = window_on(monitor, day, window * (USUAL_WINDOWS + 1))
    earlier = [graph_of(series[end - window : end]) for end in range(len(series) - window, window - 1, -window)]
    return graph_of(series[-window:]), usual_graph(earlier[::-1]) if earlier else None


def pair_history(
    monitor: Monitor, source: str, target: str, day: date | None = None, window: int = WINDOW
) -> dict[str, Any]:
    """Two hazards' `points` in the window that ends on a day, and their edge in the windows before it (`history`)."""
    stride = window // 2
    pair = window_on(monitor, day, window + stride * (HISTORY_WINDOWS - 1)).only([source, target])
    graphs = [
        graph_of(pair[max(end - window, 0) : end]) for end in range(len(pair), min(window, len(pair)) - 1, -stride)
    ]
    last = pair[-window:]
    both = (~np.isnan(last.values) | last.censored).all(axis=1)
    return {
        "points": [
            {
                "id": int(last.samples.index[step]),
                "sample_id": last.samples["code"].iloc[step],
                "date": last.day(step).isoformat(),
                "values": [rounded(value) for value in last.values[step]],
                "censored": last.censored[step].tolist(),
            }
            for step in np.flatnonzero(both).tolist()
        ],
        "history": [{"date": graph["end"], **edge} for graph in reversed(graphs) for edge in graph["edges"]],
    }
