"""Which hazards move together, now and usually."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from foodrisk.charts.names import monitor_name
from foodrisk.charts.network import CHANGES, history_chart, matrix_chart, network_chart, scatter_chart
from foodrisk.domain.hazards import HAZARDS
from foodrisk.models import Monitor
from foodrisk.pipeline.coupling import MAX_WINDOW, MIN_WINDOW, WINDOW, now_and_usually, pair_history
from foodrisk.queries.coupling import Pair, changes_between, edges_of
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request
from foodrisk.web.lists import DayInput, sample_address

WINDOWS = sorted({MIN_WINDOW, 40, WINDOW, 90, MAX_WINDOW})


class CouplingForm(forms.Form):
    monitor = forms.TypedChoiceField(label=gettext_lazy("Monitor"), coerce=int, required=False)
    date = forms.DateField(label=gettext_lazy("Up to"), widget=DayInput(), input_formats=["%Y-%m-%d"], required=False)
    window = forms.TypedChoiceField(
        label=gettext_lazy("Samples in a window"),
        choices=[(size, size) for size in WINDOWS],
        coerce=int,
        required=False,
    )
    edges = forms.ChoiceField(
        label=gettext_lazy("Edges"),
        choices=[
            ("significant", gettext_lazy("Significant only")),
            ("neighbour", gettext_lazy("The model's neighbours")),
        ],
        required=False,
    )
    view = forms.ChoiceField(
        label=gettext_lazy("View"),
        choices=[("network", gettext_lazy("Network")), ("matrix", gettext_lazy("Matrix"))],
        required=False,
    )

    def __init__(self, *args: Any, monitors: list[Monitor], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["monitor"].choices = [(m.pk, monitor_name(m)) for m in monitors]  # type: ignore[attr-defined]


@require_safe
def coupling(request: Request) -> HttpResponse:
    monitors = list(Monitor.objects.select_related("dataset").order_by("dataset__simulated", "id"))
    if not monitors:
        return render(request, "coupling/page.html")
    asked = CouplingForm(request.GET, monitors=monitors)
    asked.is_valid()
    choice: dict[str, Any] = {
        "monitor": monitors[0].pk,
        "date": date.max,
        "window": WINDOW,
        "edges": "significant",
        "view": "network",
    }
    choice |= {name: value for name, value in asked.cleaned_data.items() if value}
    monitor = next(monitor for monitor in monitors if monitor.pk == choice["monitor"])
    days = monitor.samples().order_by("date").values_list("date", flat=True)
    first, last = days.first(), days.last()
    context: dict[str, Any] = {"monitor": monitor, "asked": asked}
    if first and last:
        day = choice["date"] = max(min(choice["date"], last), first)
        context |= {"first": first, "last": last, "days": (last - first).days, "offset": (day - first).days}
        context |= _graphs(monitor, choice) | _pair(monitor, choice, request.GET.get("pair", ""))
    context |= {"form": CouplingForm(initial=choice, monitors=monitors), "choice": choice}
    return render(request, "coupling/page.html", context)


def _graphs(monitor: Monitor, choice: dict[str, Any]) -> dict[str, Any]:
    def pair_address(pair: Pair) -> str:
        return f"{base}&pair={pair[0]}-{pair[1]}#pair"

    base, shown = address("coupling", choice), choice["edges"]
    current, usual = _cached(now_and_usually, monitor, choice["date"], choice["window"])
    changes = changes_between(usual, current, shown) if usual else {}
    if choice["view"] == "matrix":
        now = matrix_chart(current, _("Current coupling"), pair_address, shown)
    else:
        now = network_chart(current, _("Current coupling"), pair_address, shown, changes)
    draw = matrix_chart if choice["view"] == "matrix" else network_chart
    edges, earlier = edges_of(current), edges_of(usual) if usual else {}
    return {
        "current": current,
        "current_chart": now,
        "usual": usual,
        "usual_chart": usual and draw(usual, _("Usual coupling"), pair_address, shown),
        "changes": [
            {
                "pair": pair,
                "change": CHANGES[change],
                "before": earlier[pair],
                "now": edges[pair],
                "address": pair_address(pair),
            }
            for pair, change in sorted(
                changes.items(), key=lambda item: -abs(edges[item[0]]["mic"] - earlier[item[0]]["mic"])
            )
        ],
    }


def _cached(work: Callable[..., Any], monitor: Monitor, *arguments: object) -> Any:
    """Kept until the monitor's samples change, so that switching views or picking a pair recomputes nothing."""
    key = ":".join(map(str, (work.__name__, monitor.pk, monitor.revision, *arguments)))
    return cache.get_or_set(key, lambda: work(monitor, *arguments))


def _pair(monitor: Monitor, choice: dict[str, Any], asked: str) -> dict[str, Any]:
    codes = [code for code in HAZARDS if code in asked.split("-")]
    if len(codes) != 2:
        return {}
    pair, name = (codes[0], codes[1]), "-".join(codes)
    found = _cached(pair_history, monitor, *pair, choice["date"], choice["window"])
    return {
        "pair": pair,
        "scatter": scatter_chart(pair, found["points"], sample_address),
        "pair_history": history_chart(found["history"], lambda day: address("coupling", choice, date=day, pair=name)),
    }
