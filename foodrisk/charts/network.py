"""Coupling between hazards: as a network, as a matrix, and one pair at a time."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foodrisk.charts import theme
from foodrisk.charts.formats import MISSING, reading_text
from foodrisk.charts.names import hazard_name
from foodrisk.charts.theme import Chart, Json, Link
from foodrisk.domain.hazards import HAZARDS, PANEL
from foodrisk.queries.coupling import Edge, Graph, Pair, edges_of, is_opposed

PairAddresser = Callable[[Pair], str]

TOGETHER, OPPOSED = "#35566b", "#c77700"
CHANGES = {"new": gettext_lazy("New"), "lost": gettext_lazy("Lost"), "reversed": gettext_lazy("Reversed")}
CHANGE_SIGNS = {"new": "+", "lost": "×", "reversed": "±"}
# Fixed, so that two graphs can be compared at a glance. Inorganic arsenic sits apart, when it is tested at all.
POSITIONS = {
    code: (
        round(math.sin(2 * math.pi * (place + 0.5) / len(PANEL)), 3),
        round(math.cos(2 * math.pi * (place + 0.5) / len(PANEL)), 3),
    )
    for place, code in enumerate(PANEL)
} | {"iAs": (1.0, 1.0)}


def network_chart(
    graph: Graph,
    title: str,
    address: PairAddresser,
    shown: str = "significant",
    changes: Mapping[Pair, str] | None = None,
) -> Chart:
    """`shown` names the edges to draw: significant or neighbour. A lost edge is drawn as a trace of itself."""
    changes = changes or {}
    edges = {pair: edge for pair, edge in edges_of(graph).items() if edge[shown] or pair in changes}
    traces = [_edge_trace(pair, edge, changes.get(pair), address(pair)) for pair, edge in edges.items()]
    marks = [_along(pair, 0.5) for pair in changes]
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": [x for x, _y in marks],
            "y": [y for _x, y in marks],
            "text": [CHANGE_SIGNS[change] for change in changes.values()],
            "textfont": {"color": "#fff", "size": 13},
            "marker": {"color": theme.STATISTICAL, "size": 17, "line": {"color": "#fff", "width": 1.5}},
            "hoverinfo": "skip",
        }
    )
    traces.append(_node_trace(graph["hazards"]))
    hidden = {"visible": False, "fixedrange": True, "range": [-1.18, 1.18], "constrain": "domain"}
    plot = theme.plot(
        traces, height=360, xaxis=hidden, yaxis=hidden | {"scaleanchor": "x"}, meta={"narrow": {"height": 320}}
    )
    if not edges:
        text = _("No clear coupling") if edges_of(graph) else _("Too few results to compare")
        plot["layout"]["annotations"] = [{"text": text, "x": 0, "y": 0, "showarrow": False}]
    rows: list[list[str | Link]] = [
        [
            Link(" – ".join(pair), address(pair)),
            f"{edge['mic']:.2f}",
            direction_of(edge),
            str(edge["samples"]),
            str(CHANGES[changes[pair]]) if pair in changes else MISSING,
        ]
        for pair, edge in sorted(edges.items(), key=lambda item: -item[1]["mic"])
    ]
    return Chart(title, plot, [_("Pair"), "MIC", _("Direction"), _("Samples"), _("Change")], rows)


def matrix_chart(graph: Graph, title: str, address: PairAddresser, shown: str = "significant") -> Chart:
    """MIC in figures where the network would draw an edge, and in colour where it is significant."""
    hazards, edges = [code for code in HAZARDS if code in PANEL or code in graph["hazards"]], edges_of(graph)
    pairs = [[(a, b) if (a, b) in edges else (b, a) for b in hazards] for a in hazards]

    def each(cell: Callable[[Pair, Edge], Any], missing: Any = None) -> list[list[Any]]:
        return [[cell(pair, edges[pair]) if pair in edges else missing for pair in row] for row in pairs]

    heat = {
        "type": "heatmap",
        "x": hazards,
        "y": hazards,
        "z": each(lambda pair, edge: edge["mic"] * (-1 if is_opposed(edge) else 1) if edge["significant"] else 0),
        "text": each(lambda pair, edge: f"{edge['mic']:.2f}" if edge[shown] else "", ""),
        "texttemplate": "%{text}",
        "textfont": {"size": 10},
        "hovertext": each(_describe, ""),
        "hoverinfo": "text",
        "hoverongaps": False,
        "customdata": each(lambda pair, edge: address(pair), ""),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, "#e69f00"], [0.5, "#f1f3f5"], [1, "#3f8fba"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    labels = theme.axis(type="category", showgrid=False, dtick=1)
    plot = theme.plot([heat], height=360, xaxis=labels | {"side": "top"}, yaxis=labels | {"autorange": "reversed"})
    cells = each(lambda pair, edge: Link(f"{edge['mic']:.2f}{'*' * edge[shown]}", address(pair)), MISSING)
    return Chart(title, plot, [_("Hazard"), *hazards], [[code, *row] for code, row in zip(hazards, cells, strict=True)])


def scatter_chart(pair: Pair, points: list[Json], address: Callable[[int], str]) -> Chart:
    """A non-detect is hollow, at its detection limit or else at zero. `marked` points stand out."""
    axes = [f"{code} ({HAZARDS[code].unit})" for code in pair]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [point["values"][0] or 0 for point in points],
        "y": [point["values"][1] or 0 for point in points],
        "marker": {
            "color": [theme.STATISTICAL if point.get("marked") else "#5b93a8" for point in points],
            "size": 7,
            "opacity": 0.8,
            "symbol": [("diamond" if p.get("marked") else "circle") + "-open" * any(p["censored"]) for p in points],
        },
        "text": [f"{theme.plain(point['sample_id'])}<br>{point['date']}" for point in points],
        "customdata": [address(point["id"]) for point in points],
        "hovertemplate": "%{text}<br>%{x}, %{y}<extra></extra>",
    }
    x, y = (
        theme.axis(title={"text": text, "font": {"size": 12}, "standoff": 8}, showline=True, exponentformat="none")
        for text in axes
    )
    rows: list[list[str | Link]] = [
        [
            Link(point["sample_id"], address(point["id"])),
            point["date"],
            *map(reading_text, point["values"], point["censored"]),
        ]
        for point in points
    ]
    title = _("%(first)s against %(second)s") % {"first": pair[1], "second": pair[0]}
    return Chart(title, theme.plot([trace], height=300, xaxis=x, yaxis=y), [_("Sample"), _("Date"), *axes], rows)


def history_chart(history: list[Edge], address: Callable[[str], str]) -> Chart:
    """A pair's strength, window by window. Hollow points could be chance."""
    history = [edge for edge in history if edge["mic"] is not None]
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [edge["date"] for edge in history],
        "y": [edge["mic"] for edge in history],
        "line": {"color": theme.FAINT, "width": 1},
        "marker": {
            "size": 8,
            "color": [OPPOSED if is_opposed(edge) else TOGETHER for edge in history],
            "symbol": [
                ("diamond" if is_opposed(e) else "circle") + ("" if e["significant"] else "-open") for e in history
            ],
        },
        "text": [direction_of(edge) for edge in history],
        "customdata": [address(edge["date"]) for edge in history],
        "hovertemplate": "%{x}<br>MIC %{y:.2f}<br>%{text}<extra></extra>",
    }
    plot = theme.plot(
        [trace],
        height=300,
        xaxis=theme.date_axis(),
        yaxis=theme.axis(title={"text": "MIC", "font": {"size": 12}, "standoff": 8}, range=[0, 1.05]),
    )
    rows: list[list[str | Link]] = [
        [Link(edge["date"], address(edge["date"])), f"{edge['mic']:.2f}", direction_of(edge)]
        for edge in reversed(history)
    ]
    return Chart(_("Strength of the coupling over time"), plot, [_("Date"), "MIC", _("Direction")], rows)


def direction_of(edge: Edge) -> str:
    if not edge["significant"]:
        return _("Could be chance")
    return _("Opposed") if is_opposed(edge) else _("Rise together")


def _describe(pair: Pair, edge: Edge) -> str:
    return f"<b>{' – '.join(pair)}</b><br>MIC {edge['mic']:.2f}<br>{direction_of(edge)}"


def _along(pair: Pair, share: float) -> tuple[float, float]:
    """A point of an edge, which bows towards the centre so as to clear the nodes that it passes."""
    (x0, y0), (x1, y1) = POSITIONS[pair[0]], POSITIONS[pair[1]]
    pull = 0.45 * share * (1 - share)
    first, second = (1 - share) ** 2 + pull, share**2 + pull
    return round(first * x0 + second * x1, 3), round(first * y0 + second * y1, 3)


def _edge_trace(pair: Pair, edge: Edge, change: str | None, address: str) -> Json:
    # Plotly reacts to points, not to the line between them, so an edge has a point at every tenth of its length.
    points = [_along(pair, tenth / 10) for tenth in range(11)]
    line = {"color": TOGETHER, "dash": "solid", "width": round(0.5 + 7 * edge["mic"] ** 2, 1)}
    if change == "lost":
        line = {"color": theme.STATISTICAL, "dash": "dot", "width": 1.5}
    elif is_opposed(edge):
        line |= {"color": OPPOSED, "dash": "9px,4px"}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [x for x, _y in points],
        "y": [y for _x, y in points],
        "line": line | {"shape": "spline"},
        "opacity": 0.9 if edge["significant"] or change == "lost" else 0.3,
        "text": _describe(pair, edge) + (f"<br>{CHANGES[change]}" if change else ""),
        "hoverinfo": "text",
        "customdata": [address] * len(points),
    }


def _node_trace(tested: list[str]) -> Json:
    codes = [code for code in POSITIONS if code in PANEL or code in tested]
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [POSITIONS[code][0] for code in codes],
        "y": [POSITIONS[code][1] for code in codes],
        "text": codes,
        "textfont": {"color": [theme.INK if code in tested else theme.MUTED for code in codes], "size": 11.5},
        "marker": {
            "size": 42,
            "opacity": 1,
            "color": [theme.FAMILY_COLOURS[HAZARDS[code].family] if code in tested else "#f1f3f5" for code in codes],
            "line": {"color": "#fff", "width": 2},
        },
        "hovertext": [hazard_name(code) + ("" if code in tested else f"<br>{_('Not tested')}") for code in codes],
        "hoverinfo": "text",
    }
