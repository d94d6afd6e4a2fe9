"""Comparing coupling graphs, in the form that `pipeline.graphs.graph_of` gives them."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

Graph = dict[str, Any]
Edge = dict[str, Any]
Pair = tuple[str, str]

# An edge at the margin comes and goes while its MIC barely moves, which is no change worth marking.
CLEAR_CHANGE = 0.1


def edges_of(graph: Graph) -> dict[Pair, Edge]:
    """The pairs that were measured together often enough to have a strength."""
    return {(edge["source"], edge["target"]): edge for edge in graph["edges"] if edge["mic"] is not None}


def is_opposed(edge: Edge) -> bool:
    return (edge["correlation"] or 0) < 0


def usual_graph(graphs: Sequence[Graph]) -> Graph:
    """The middle of several windows, oldest first: an edge counts where it did in most of those that measured it."""
    seen = defaultdict(list)
    for graph in graphs:
        for pair, edge in edges_of(graph).items():
            seen[pair].append(edge)
    return {
        "start": graphs[0]["start"],
        "end": graphs[-1]["end"],
        "samples": sum(graph["samples"] for graph in graphs),
        "hazards": list(dict.fromkeys(hazard for graph in graphs for hazard in graph["hazards"])),
        "edges": [
            {"source": source, "target": target, "samples": sum(edge["samples"] for edge in edges)}
            | {name: median(edge[name] or 0 for edge in edges) for name in ("mic", "correlation")}
            | {name: 2 * sum(edge[name] for edge in edges) > len(edges) for name in ("significant", "neighbour")}
            for (source, target), edges in seen.items()
        ],
    }


def changes_between(before: Graph, after: Graph, shown: str = "significant") -> dict[Pair, str]:
    """Each edge that is `new`, `lost` or `reversed`. A pair that either graph could not measure has not changed."""
    earlier, changes = edges_of(before), {}
    for pair, edge in edges_of(after).items():
        if pair not in earlier:
            continue
        if edge[shown] != earlier[pair][shown]:
            if abs(edge["mic"] - earlier[pair]["mic"]) >= CLEAR_CHANGE:
                changes[pair] = "new" if edge[shown] else "lost"
        elif edge["significant"] and earlier[pair]["significant"] and is_opposed(edge) != is_opposed(earlier[pair]):
            changes[pair] = "reversed"
    return changes
