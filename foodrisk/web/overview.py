"""The first page: what needs action, and how the food supply is doing."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Any

from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from foodrisk.charts.levels import failures_chart, levels_chart
from foodrisk.charts.names import food_name, stage_name
from foodrisk.models import Job, Revision, Sample
from foodrisk.queries import casework
from foodrisk.queries.filters import AlertFilter, SampleFilter
from foodrisk.queries.mirror import table_of
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import NEAR_LIMIT, course_of, near_limit, rates_by, totals_of
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request
from foodrisk.web.lists import Selection, select

ALERTS_SHOWN = 4
NEAR_SHOWN = 8
RATES_SHOWN = 40
BREAKDOWNS: dict[str, tuple[Any, Any, Callable[[str], str]]] = {
    "hazard": (_("Failure rate by hazard"), _("Hazard"), str),
    "region": (_("Failure rate by region"), _("Region"), str),
    "stage": (_("Failure rate by stage"), _("Stage"), stage_name),
    "food": (_("Failure rate by food"), _("Food"), food_name),
}
WORK = (Job.Kind.IMPORT, Job.Kind.WITHDRAW, Job.Kind.TRAIN, Job.Kind.SCORE)


@require_safe
def overview(request: Request) -> HttpResponse:
    selection = select(SampleFilter(request.GET))
    context = selection.context | {"job": _work_in_hand()}
    key = sha256(repr((Revision.latest(), get_language(), selection.filters)).encode()).hexdigest()
    if figures := cache.get_or_set(f"overview:{key}", lambda: _figures(selection)):
        context |= figures | _alerts(selection) | {"age": (timezone.localdate() - figures["totals"].last_date).days}
    return render(request, "overview/page.html", context)


@require_safe
def activity(request: Request) -> HttpResponse:
    """The note about work in hand, which asks for itself until the work is done and then reloads its page."""
    if job := _work_in_hand():
        return render(request, "overview/activity.html", {"job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})


def _work_in_hand() -> Job | None:
    return Job.objects.filter(status__in=Job.UNFINISHED, kind__in=WORK).order_by("-status", "id").first()


def _alerts(selection: Selection) -> dict[str, Any]:
    filters = {name: value for name, value in selection.filters.items() if name in AlertFilter.base_filters}
    alerts = AlertFilter(filters).qs
    waiting = casework.queue(alerts.filter(casework.UNFINISHED))
    return {
        "alert_filters": filters,
        "waiting": casework.count_unfinished(alerts),
        "exceedances": waiting.filter(casework.LEGAL).prefetch_related("sample")[:ALERTS_SHOWN],
        "warnings": waiting.exclude(casework.LEGAL)[:ALERTS_SHOWN],
    }


def _figures(selection: Selection) -> dict[str, Any]:
    table, filters = table_of(selection.rows), selection.filters
    if table.empty:
        return {}
    totals, samples = totals_of(table), partial(address, "samples", filters)
    figures = {
        "totals": totals,
        "near_ratio": str(NEAR_LIMIT),
        "near": Sample.objects.filter(pk__in=near_limit(table, NEAR_SHOWN)).order_by("-date", "-id"),
        "breakdowns": [_breakdown(name, rates_by(table, name), filters) for name in ("region", "stage", "food")],
    }
    course, months = course_of(table), course_of(table, "M")
    if course and months:
        by_hazard = [(hazard, course.rate(hazard)) for hazard in course.hazards]
        figures |= {
            "hazards": _breakdown("hazard", by_hazard, filters),
            "levels": levels_chart(course, samples),
            "failures": failures_chart(months, samples),
        }
    return figures


def _breakdown(name: str, rates: list[tuple[str, Rate]], filters: dict[str, str]) -> dict[str, Any]:
    (heading, title, label), shown = BREAKDOWNS[name], rates[:RATES_SHOWN]
    rows = [
        {"label": label(value), "rate": rate, "address": address("samples", filters, {name: value})}
        for value, rate in shown
    ]
    scale = max(((rate.interval or (0, 0))[1] for _value, rate in shown), default=1)
    return {"heading": heading, "title": title, "rows": rows, "scale": scale, "left_out": len(rates) - len(shown)}
