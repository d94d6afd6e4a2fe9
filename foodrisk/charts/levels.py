"""Hazards over time: their levels against the limit, and their failure rates by month."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _

from foodrisk.charts import theme
from foodrisk.charts.formats import MISSING, of_limit, percent
from foodrisk.charts.names import hazard_name
from foodrisk.charts.theme import Chart, Json, Link
from foodrisk.queries.tallies import Course

# Gives the address of the samples that match some further filters.
Addresser = Callable[..., str]

PANEL_HEIGHT = 150
MONTHS_SHOWN = 36
RATE_COLOURS = [[0, "#eef1f4"], [1e-6, "#fde3d0"], [0.45, "#ee9259"], [1, "#8f2a04"]]


def levels_chart(course: Course, address: Addresser) -> Chart:
    """A panel for each hazard. Every period shows its highest value, so no exceedance is thinned away."""
    hazards, spans = course.hazards, [course.span(row) for row in range(len(course.periods))]
    days, labels = [start.isoformat() for start, _end in spans], _labels(course)
    leads = [address(date_from=start, date_to=end) for start, end in spans]
    traces, shapes, titles = [], [], []
    axes: Json = {}
    # The line breaks where periods have no samples.
    gaps = [row for row in range(1, len(days)) if course.periods[row] != course.periods[row - 1] + 1]
    rows: list[list[str | Link]] = [[Link(label, lead)] for label, lead in zip(labels, leads, strict=True)]
    for place, hazard in enumerate(hazards):
        panel = str(place + 1) if place else ""
        mean, highest = (_listed(table[hazard].tolist()) for table in (course.mean, course.highest))
        failed = course.failed[hazard].tolist()
        # A failure reported with no value is drawn on the limit.
        peaks = [max(peak or 0, 1) if fails else peak for peak, fails in zip(highest, failed, strict=True)]
        for row, cells in enumerate(rows):
            cells.append(MISSING if mean[row] is None else f"{of_limit(mean[row])} / {of_limit(highest[row])}")
        shared = {"type": "scatter", "xaxis": f"x{panel}", "yaxis": f"y{panel}"}
        line = {"color": theme.BRAND, "width": 1.5}
        means = {"x": _broken(days, gaps), "y": _broken(mean, gaps), "mode": "lines+markers", "hoverinfo": "skip"}
        traces.append(shared | means | {"line": line, "marker": {"size": 3 if gaps else 1.5, "color": theme.BRAND}})
        for marker, failing in (({"color": "#8fa3b3", "size": 3.5}, False), (theme.FAILURE_MARKER, True)):
            shown = [row for row, peak in enumerate(peaks) if peak is not None and bool(failed[row]) == failing]
            points = {
                "x": [days[row] for row in shown],
                "y": [peaks[row] for row in shown],
                "text": [f"{labels[row]}<br>{hazard} {theme.plain(str(rows[row][-1]))}" for row in shown],
                "customdata": [f"{leads[row]}&hazard={hazard}{'&verdict=fail' * failing}" for row in shown],
            }
            traces.append(shared | points | {"mode": "markers", "marker": marker, "hoverinfo": "text"})
        shapes.append(theme.level(1, theme.LEGAL, panel=panel))
        titles.append(theme.panel_title(f"<b>{hazard}</b> {hazard_name(hazard)}", panel))
        axes[f"xaxis{panel}"] = theme.date_axis(nticks=5, tickangle=0, automargin=False, matches="x" if place else None)
        axes[f"yaxis{panel}"] = theme.share_axis([*mean, *peaks]) | {"automargin": False}
    wide = _grid(len(hazards), 4 if len(hazards) in (4, 7, 8, 11) else 5 if len(hazards) > 9 else 3)
    figure = theme.plot(
        traces, shapes=shapes, annotations=titles, meta={"narrow": _grid(len(hazards), 2)}, **wide, **axes
    )
    title = _("Mean and highest measured value of each hazard, as a share of its limit")
    return Chart(title, figure, [_("Period"), *hazards], rows[::-1])


def failures_chart(months: Course, address: Addresser) -> Chart:
    """A heat map of the newest months. One with no samples stays blank."""
    hazards, row_of = months.hazards, {str(period): row for row, period in enumerate(months.periods)}
    last = months.periods[-1]
    periods = pd.period_range(months.periods[months.periods > last - MONTHS_SHOWN][0], last)
    labels = [str(period) for period in periods]
    leads = [address(date_from=p.start_time.date(), date_to=p.end_time.date(), notice="false") for p in periods]
    rates, cells = [], []
    for hazard in hazards:
        failed, judged = months.failed[hazard].tolist(), months.judged[hazard].tolist()
        counts = [(failed[row_of[label]], judged[row_of[label]]) if label in row_of else (0, 0) for label in labels]
        rates.append([fails / total if total else None for fails, total in counts])
        cells.append([f"{percent(fails / total)} ({fails}/{total})" if total else MISSING for fails, total in counts])
    heat = {
        "type": "heatmap",
        "x": labels,
        "y": hazards,
        "z": rates,
        "text": cells,
        "customdata": [[f"{lead}&hazard={hazard}" for lead in leads] for hazard in hazards],
        "hovertemplate": "%{y} %{x}<br>%{text}<extra></extra>",
        "hoverongaps": False,
        "zmin": 0,
        "zmax": max([0.05, *(rate or 0 for row in rates for rate in row)]),
        "colorscale": RATE_COLOURS,
        "colorbar": {"tickformat": ".0%", "thickness": 8, "outlinewidth": 0, "nticks": 5},
        "xgap": 2,
        "ygap": 2,
    }
    figure = theme.plot(
        [heat],
        height=50 + 34 * max(len(hazards), 3),
        xaxis=theme.axis(type="category", showgrid=False, nticks=7, tickangle=0),
        yaxis=theme.axis(type="category", showgrid=False, autorange="reversed", dtick=1),
        meta={"narrow": {"xaxis": theme.axis(type="category", showgrid=False, nticks=4, tickangle=0)}},
    )
    rows = [[Link(label, lead), *month] for label, lead, *month in zip(labels, leads, *cells, strict=True)]
    return Chart(_("Failure rate by hazard and month"), figure, [_("Month"), *hazards], rows[::-1])


def _labels(course: Course) -> list[str]:
    return [str(period).replace("/", " – ") for period in course.periods]


def _broken(values: Sequence[Any], gaps: list[int]) -> list[Any]:
    return [item for start, end in pairwise([0, *gaps, len(values)]) for item in (*values[start:end], None)]


def _listed(values: list[float]) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values]


def _grid(panels: int, columns: int) -> Json:
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    return {
        "height": rows * PANEL_HEIGHT + 20,
        "margin": {"l": 54, "r": 12, "t": 24, "b": 24},
        "grid": {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.26, "ygap": 0.36},
    }
