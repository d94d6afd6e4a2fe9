"""What every chart shares: its colours, its layout, and the table behind it.

Figures are plain dictionaries in Plotly's schema, because building `graph_objects` takes longer than a whole page may.
The tests validate them against that schema.
"""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]

INK = "#1b2733"
MUTED = "#566573"
GRID = "#e9edf0"
FAINT = "#b6c1cb"
BRAND = "#0b6380"
BRAND_WASH = "rgba(11, 99, 128, 0.13)"
LEGAL = "#b93a0b"
STATISTICAL = "#5145a8"
STATISTICAL_WASH = "rgba(81, 69, 168, 0.11)"
# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
FAMILY_COLOURS = {"metal": "#56b4e9", "mycotoxin": "#e69f00", "other": "#cc79a7"}
FAILURE_MARKER = {"color": LEGAL, "size": 7, "symbol": "triangle-up"}
LINEAR_UP_TO = 6
FONT = 'Inter, system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'


class Link(NamedTuple):
    """A table cell that leads somewhere."""

    text: str
    address: str


@dataclass(frozen=True)
class Chart:
    """A figure, and the same data as a table. The `chart` template tag shows both.

    A click on a point follows its `customdata`, if that is an address on this server.
    """

    title: str
    figure: Json
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Link]]


def plain(text: str) -> str:
    """Users' text, made safe for labels in which Plotly reads HTML."""
    return html.escape(text, quote=False)


def axis(**settings: Any) -> Json:
    return {
        "gridcolor": GRID,
        "linecolor": FAINT,
        "zeroline": False,
        "ticks": "",
        "automargin": True,
        "fixedrange": True,
    } | settings


def date_axis(**settings: Any) -> Json:
    # Numeric dates read the same in both languages; Plotly's own month names are English.
    month = 28 * 24 * 3600 * 1000
    stops = [
        {"dtickrange": [None, month], "value": "%Y-%m-%d"},
        {"dtickrange": [month, "M11"], "value": "%Y-%m"},
        {"dtickrange": ["M12", None], "value": "%Y"},
    ]
    return (
        axis(type="date", showgrid=False, showline=True, tickformatstops=stops, hoverformat="%Y-%m-%d", nticks=8)
        | settings
    )


def share_axis(ratios: Iterable[float | None]) -> Json:
    """For shares of a limit. It turns logarithmic where one far above the limit would flatten the rest."""
    shown = [1.0, *filter(None, ratios)]
    if max(shown) <= LINEAR_UP_TO:
        return axis(range=[0, 1.12 * max(shown)], tickformat=",.0%", nticks=4)
    ends = [math.log10(max(min(shown), 0.01)) - 0.2, math.log10(max(shown)) + 0.2]
    return axis(type="log", range=ends, tickformat=",.0%", dtick=1)


def plot(traces: Iterable[Json], *, height: int = 280, **layout: Any) -> Json:
    shared = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "font": {"family": FONT, "size": 11.5, "color": MUTED},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "bordercolor": FAINT, "font": {"family": FONT, "size": 12, "color": INK}},
        "dragmode": False,
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return {"data": list(traces), "layout": shared | layout}


def level(y: float, colour: str, *, panel: str = "", x_panel: str | None = None) -> Json:
    """A dashed line, such as a limit or a threshold. `panel` is the suffix of its axes' names, unless x is shared."""
    across = {"xref": f"x{panel if x_panel is None else x_panel} domain", "x0": 0, "x1": 1}
    line = {"color": colour, "width": 1, "dash": "dash"}
    return {"type": "line", "line": line, "yref": f"y{panel}", "y0": y, "y1": y} | across


def band(start: str | float, end: str | float) -> Json:
    """An episode, shaded over the chart's whole height."""
    ends = {"xref": "x", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "rect", "fillcolor": STATISTICAL_WASH, "line": {"color": STATISTICAL_WASH}, "layer": "below"} | ends


def panel_title(text: str, panel: str = "", x_panel: str | None = None) -> Json:
    place = {"xref": f"x{panel if x_panel is None else x_panel} domain", "x": 0, "yref": f"y{panel} domain", "y": 1}
    look = {"showarrow": False, "xanchor": "left", "yanchor": "bottom", "font": {"color": INK, "size": 12}}
    return {"text": text} | place | look
