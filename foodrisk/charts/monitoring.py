"""A monitor's scores over its whole history."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise

from django.utils.translation import gettext as _

from foodrisk.charts import theme
from foodrisk.charts.formats import figure
from foodrisk.charts.theme import Chart, Link
from foodrisk.charts.thinning import thin

# Scores far above the threshold are drawn at the top edge, or they would flatten all that lies around it.
HEADROOM = 3
# The line stops across this many days without a sample, since nothing is known of them.
GAP_DAYS = 31


def scores_chart(
    scores: Sequence[tuple[date, float]],
    threshold: float,
    episodes: Sequence[tuple[date, date]],
    address: Callable[[date], str],
) -> Chart:
    """Each day's highest score against a threshold, with the episodes that it gives shaded."""
    values = [value for _day, value in scores]
    resumes = {day for (before, _value), (day, _next) in pairwise(scores) if (day - before).days > GAP_DAYS}
    shown = [scores[place] for place in thin(values, [day in resumes for day, _value in scores])]
    low, middle = min(*values, threshold), sorted(values)[len(values) // 2]
    reach = HEADROOM * (threshold - min(middle, low)) or 1
    top = min(max(*values, threshold), threshold + reach)
    about = {"type": "scatter", "hoverinfo": "text"}

    def points(chosen: Sequence[tuple[date, float]]) -> theme.Json:
        return about | {
            "x": [day.isoformat() for day, _value in chosen],
            "y": [round(min(value, top), 3) for _day, value in chosen],
            "text": [f"{day}<br>{figure(value)}" for day, value in chosen],
            "customdata": [address(day) for day, _value in chosen],
        }

    over = [(day, value) for day, value in shown if value > threshold]
    symbols = ["triangle-up" if value > top else "diamond" for _day, value in over]
    line = points(shown)
    for place in reversed([place for place, (day, _value) in enumerate(shown) if day in resumes]):
        for name in ("x", "y", "text", "customdata"):
            line[name].insert(place, None)
    look = {"line": {"color": "#7f9bad", "width": 1}, "marker": {"size": 3}}
    traces = [
        line | look | {"mode": "lines+markers" if resumes or len(shown) == 1 else "lines"},
        points(over) | {"mode": "markers", "marker": {"color": theme.STATISTICAL, "size": 6, "symbol": symbols}},
    ]
    shapes = [theme.band(first.isoformat(), f"{last} 23:59") for first, last in episodes]
    margin = 0.05 * (top - low) or 1
    plot = theme.plot(
        traces,
        height=260,
        shapes=[*shapes, theme.level(threshold, theme.STATISTICAL)],
        xaxis=theme.date_axis(),
        yaxis=theme.axis(range=[low - margin, top + margin], nticks=5),
    )
    rows: list[list[str | Link]] = [
        [Link(day.isoformat(), address(day)), figure(value), _("Yes") if value > threshold else ""]
        for day, value in reversed(shown)
    ]
    return Chart(_("Each day's highest score"), plot, [_("Date"), _("Score"), _("Over the threshold")], rows)
