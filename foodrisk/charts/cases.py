"""The figures of an alert's case study."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from foodrisk.charts import theme
from foodrisk.charts.formats import MISSING, figure, of_limit, percent, reading_text
from foodrisk.charts.names import hazard_name
from foodrisk.charts.theme import Chart, Json, Link
from foodrisk.charts.thinning import POINTS, thin
from foodrisk.domain.hazards import HAZARDS
from foodrisk.models.samples import HAZARD_BITS, RATIO_FIELDS

SampleAddresser = Callable[[int], str]

PANEL_HEIGHT = 150
DATE_TICKS = 6
# A limit further above the readings than this would flatten them, so it is only named.
LIMIT_IN_VIEW = 2.5


def episode_chart(evidence: Json, hazards: Sequence[str], address: SampleAddresser) -> Chart:
    """Each hazard against its expected band, above the score. Samples are evenly spaced, as the model sees them."""
    series = {hazard: evidence["traces"][hazard] for hazard in hazards}
    steps = sorted(
        {step for trace in series.values() for step in thin(trace["values"], _over(trace))}
        | set(thin(evidence["scores"]))
    )

    def shown(values: Sequence[Any]) -> list[Any]:
        return [values[step] for step in steps]

    codes, dates, leads = (
        shown(evidence["codes"]),
        shown(evidence["dates"]),
        [*map(address, shown(evidence["sample_ids"]))],
    )
    about = {"x": steps, "customdata": leads, "hoverinfo": "text", "type": "scatter"}
    heads = [f"{theme.plain(code)}<br>{day}" for code, day in zip(codes, dates, strict=True)]
    rows: list[list[str | Link]] = [
        [Link(code, lead), day] for code, lead, day in zip(codes, leads, dates, strict=True)
    ]
    columns, traces, titles, shapes = [_("Sample"), _("Date")], [], [], []
    for place, (hazard, whole) in enumerate(series.items()):
        panel, trace = _panel(place), {name: shown(values) for name, values in whole.items()}
        texts = list(map(reading_text, trace["values"], trace["censored"]))
        labels = [f"{head}<br>{hazard} {theme.plain(text)}" for head, text in zip(heads, texts, strict=True)]
        traces += [part | {"yaxis": f"y{panel}"} for part in _hazard_traces(trace, about | {"text": labels})]
        titles.append(theme.panel_title(_heading(hazard, trace["limits"]), panel, x_panel=""))
        columns += [f"{hazard} ({HAZARDS[hazard].unit})", _("Expected")]
        for row, text, low, high in zip(rows, texts, trace["low"], trace["high"], strict=True):
            row += [text, MISSING if low is None else f"{figure(low)} – {figure(high)}"]

    panel, scores = _panel(len(series)), shown(evidence["scores"])
    labels = [f"{head}<br>{figure(score)}" for head, score in zip(heads, scores, strict=True)]
    line = {"color": theme.STATISTICAL, "width": 1.5}
    traces.append(about | {"y": scores, "yaxis": f"y{panel}", "mode": "lines", "line": line, "text": labels})
    heading = _("Score, and the threshold of %(threshold)s") % {"threshold": figure(evidence["threshold"])}
    titles.append(theme.panel_title(heading, panel, x_panel=""))
    shapes.append(theme.level(evidence["threshold"], theme.STATISTICAL, panel=panel, x_panel=""))
    shapes.append(theme.band(evidence["first"] - 0.5, evidence["last"] + 0.5))
    for row, score in zip(rows, scores, strict=True):
        row.append(figure(score))

    def dated(ticks: int) -> Json:
        places = [round((tick + 0.5) * (len(evidence["dates"]) - 1) / ticks) for tick in range(ticks)]
        labelled = {"tickvals": places, "ticktext": [evidence["dates"][step] for step in places], "tickangle": 0}
        return theme.axis(
            anchor=f"y{panel}", showgrid=False, showline=True, range=[-1, len(evidence["dates"])], **labelled
        )

    plot = theme.plot(
        traces,
        shapes=shapes,
        annotations=titles,
        xaxis=dated(DATE_TICKS),
        meta={"narrow": {"xaxis": dated(3)}},
        **_stacked([theme.axis(exponentformat="none", nticks=5)] * (len(series) + 1)),
    )
    return Chart(_("The hazards involved, around the episode"), plot, [*columns, _("Score")], rows)


def pair_points(evidence: Json, pair: tuple[str, str]) -> list[Json]:
    """Two hazards' samples up to the end of an episode, as `network.scatter_chart` takes them."""
    points = [
        {
            "id": evidence["sample_ids"][step],
            "sample_id": evidence["codes"][step],
            "date": evidence["dates"][step],
            "marked": step >= evidence["first"],
        }
        | {name: [evidence["traces"][hazard][name][step] for hazard in pair] for name in ("values", "censored")}
        for step in range(min(evidence["last"], evidence["first"] + POINTS) + 1)
    ]
    return [p for p in points if all(v is not None or c for v, c in zip(p["values"], p["censored"], strict=True))]


def shares_chart(shares: dict[str, float | None]) -> Chart:
    ranked = sorted(((code, share) for code, share in shares.items() if share is not None), key=lambda item: -item[1])
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [code for code, _share in ranked],
        "x": [share for _code, share in ranked],
        "marker": {"color": [theme.FAMILY_COLOURS[HAZARDS[code].family] for code, _share in ranked]},
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    top = 1.18 * max([0.01, *(share for _code, share in ranked)])
    x, y = (
        theme.axis(visible=False, range=[0, top]),
        theme.axis(autorange="reversed", showgrid=False, ticksuffix=" ", dtick=1),
    )
    plot = theme.plot([bars], height=20 + 23 * len(ranked), xaxis=x, yaxis=y)
    rows = [[f"{code} {hazard_name(code)}", percent(share)] for code, share in ranked]
    return Chart(_("Each hazard's share of the score"), plot, [_("Hazard"), _("Share")], rows)


def exceedance_chart(peers: list[Json], sample_id: int, hazards: Sequence[str], address: SampleAddresser) -> Chart:
    """A failing sample among its neighbours in time, each as a share of the limit that it was judged by."""
    traces, titles, shapes = [], [], []
    for place, hazard in enumerate(hazards):
        panel, field = _panel(place), RATIO_FIELDS[hazard]
        measured = [peer for peer in peers if peer[field] is not None]
        fails = [peer for peer in measured if peer["failed_mask"] & HAZARD_BITS[hazard]]
        ring = {"symbol": "circle-open", "size": 20, "color": theme.INK, "line": {"width": 1.5}}
        for group, marker in (
            ([peer for peer in measured if peer not in fails], {"color": "#7f9bad", "size": 5}),
            (fails, theme.FAILURE_MARKER | {"size": 9}),
            ([peer for peer in measured if peer["id"] == sample_id], ring),
        ):
            points = {
                "x": [peer["date"].isoformat() for peer in group],
                "y": [peer[field] for peer in group],
                "text": [
                    f"{theme.plain(p['code'])}<br>{p['date']}<br>{theme.plain(of_limit(p[field]))}" for p in group
                ],
                "customdata": [address(peer["id"]) for peer in group],
            }
            look = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "text", "yaxis": f"y{panel}"}
            traces.append(points | look)
        titles.append(theme.panel_title(f"<b>{hazard}</b> {hazard_name(hazard)}", panel, x_panel=""))
        shapes.append(theme.level(1, theme.LEGAL, panel=panel, x_panel=""))
    layout = _stacked([theme.share_axis(peer[RATIO_FIELDS[hazard]] for peer in peers) for hazard in hazards])
    layout["height"] += 80
    x = theme.date_axis(anchor=f"y{_panel(len(hazards) - 1)}")
    plot = theme.plot(traces, shapes=shapes, annotations=titles, xaxis=x, **layout)
    rows: list[list[str | Link]] = [
        [
            Link(peer["code"], address(peer["id"])),
            peer["date"].isoformat(),
            *(of_limit(peer[RATIO_FIELDS[h]]) for h in hazards),
        ]
        for peer in peers
    ]
    title = _("This sample among others of the same food, as shares of the limit")
    return Chart(title, plot, [_("Sample"), _("Date"), *hazards], rows)


def _hazard_traces(trace: Json, about: Json) -> list[Json]:
    silent = {"type": "scatter", "x": about["x"], "mode": "lines", "hoverinfo": "skip", "connectgaps": True}
    over, top = _over(trace), max([0, *filter(None, [*trace["values"], *trace["high"]])])
    symbols = [
        "triangle-up" if o else "circle-open" if c else "circle" for o, c in zip(over, trace["censored"], strict=True)
    ]
    marker = {
        "symbol": symbols,
        "size": [10 if above else 4.5 for above in over],
        "color": [theme.LEGAL if above else theme.INK for above in over],
        "opacity": 1,
        "line": {"width": 0},
    }
    values = [
        value or 0 if censored else value for value, censored in zip(trace["values"], trace["censored"], strict=True)
    ]
    parts = [
        silent | {"y": trace["low"], "line": {"width": 0}},
        silent | {"y": trace["high"], "line": {"width": 0}, "fill": "tonexty", "fillcolor": theme.BRAND_WASH},
        silent | {"y": trace["expected"], "line": {"width": 1, "color": "#5b93a8"}},
        about | {"y": values, "mode": "lines+markers", "line": {"width": 0.8, "color": theme.MUTED}, "marker": marker},
    ]
    limits = [limit if limit and limit <= LIMIT_IN_VIEW * top else None for limit in trace["limits"]]
    if any(limits):
        parts.append(silent | {"y": limits, "line": {"width": 1, "color": theme.LEGAL, "dash": "dash", "shape": "hv"}})
    return parts


def _over(trace: Json) -> list[bool]:
    readings = zip(trace["values"], trace["limits"], trace["censored"], strict=True)
    return [bool(value and limit and value > limit and not censored) for value, limit, censored in readings]


def _heading(hazard: str, limits: list[float | None]) -> str:
    name = f"<b>{hazard}</b> {hazard_name(hazard)}"
    if limit := next(filter(None, reversed(limits)), None):
        return _("%(hazard)s, limit %(limit)s %(unit)s") % {
            "hazard": name,
            "limit": figure(limit),
            "unit": HAZARDS[hazard].unit,
        }
    return f"{name}, {HAZARDS[hazard].unit}"


def _panel(place: int) -> str:
    return str(place + 1) if place else ""


def _stacked(y_axes: list[Json]) -> Json:
    """The layout of panels that share one x axis, top to bottom."""
    gap = 0.22 / len(y_axes)
    size = (1 + gap) / len(y_axes)
    layout = {"height": PANEL_HEIGHT * len(y_axes) + 40, "margin": {"l": 8, "r": 8, "t": 24, "b": 8}}
    for place, y in enumerate(y_axes):
        top = 1 - place * size
        layout[f"yaxis{_panel(place)}"] = y | {"domain": [max(round(top - size + gap, 4), 0), round(top, 4)]}
    return layout
