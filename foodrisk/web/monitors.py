"""The monitors: how each is doing, what its settings would raise, and its models."""

from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from foodrisk.charts.monitoring import scores_chart
from foodrisk.models import Alert, Dataset, Job, Monitor, TrainedModel
from foodrisk.pipeline.outlook import Outlook, outlook
from foodrisk.queries.monitor_health import health_of
from foodrisk.queries.readiness import staffing
from foodrisk.series import MIN_RESULTS
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request
from foodrisk.web.lists import page_of
from foodrisk.web.monitor_forms import SettingsForm

MODELS_SHOWN = 10
HISTORY_SHOWN = 8
DAYS_A_YEAR = 365.25
STATES = {
    "watching": ("done", _("Watching")),
    "training": ("running", _("Training")),
    "scoring": ("running", _("Scoring")),
    "quiet": ("indeterminate", _("No recent data")),
    "too_short": ("indeterminate", _("Too little history")),
    "untrained": ("indeterminate", _("No model yet")),
    "cannot_score": ("failed", _("Cannot score")),
}


def _monitors() -> QuerySet[Monitor]:
    return Monitor.objects.select_related("dataset", "active_model")


@require_safe
def monitor_list(request: Request) -> HttpResponse:
    page = page_of(request, _monitors().order_by("dataset__simulated", "id"))
    rows = [(health, STATES[health.state]) for health in health_of(page)]
    context = {
        "page": page,
        "rows": rows,
        "busy": Job.objects.filter(status__in=Job.UNFINISHED).exclude(kind=Job.Kind.NOTIFY).exists(),
        "needed": Monitor.MIN_SAMPLES,
        "has_data": bool(rows) or Dataset.objects.exists(),
    }
    return render(request, "monitors/list.html", context)


@require_safe
def monitor_page(request: Request, pk: int) -> HttpResponse:
    monitor = get_object_or_404(_monitors(), pk=pk)
    (health,) = health_of([monitor])
    series = monitor.scope | {"dataset": monitor.dataset.slug, "notice": "false"}
    context = {
        "monitor": monitor,
        "health": health,
        **_work(health.work),
        "state": STATES[health.state],
        "simulated": monitor.dataset.simulated,
        "needed": Monitor.MIN_SAMPLES,
        "min_results": MIN_RESULTS,
        "learnable": [code for code, count in health.unseen.items() if count >= MIN_RESULTS],
        "too_rare": [code for code, count in health.unseen.items() if count < MIN_RESULTS],
        "samples_url": address("samples", series),
        "settings_form": SettingsForm(monitor=monitor),
        "search": monitor.jobs.filter(kind=Job.Kind.TUNE, status=Job.Status.DONE).order_by("id").last(),
        "entries": monitor.history.filter(alert=None).select_related("user", "key")[:HISTORY_SHOWN],
    }
    return render(request, "monitors/page.html", context | _models(request, monitor) | _rates(request, monitor, series))


@require_safe
def monitor_work(request: Request, pk: int) -> HttpResponse:
    """The progress of a monitor's jobs, which asks for itself until they are done and then reloads its page."""
    monitor = get_object_or_404(Monitor, pk=pk)
    if work := list(monitor.jobs.filter(status__in=Job.UNFINISHED).exclude(kind=Job.Kind.NOTIFY).order_by("id")):
        return render(request, "monitors/work.html", {"monitor": monitor, **_work(work)})
    return HttpResponse(headers={"HX-Refresh": "true"})


def _work(jobs: list[Job]) -> dict[str, Any]:
    return {"work": jobs, "unstaffed": [queue for queue, workers in staffing().items() if not workers] if jobs else []}


def _models(request: Request, monitor: Monitor) -> dict[str, Any]:
    """The page of models, and the one whose comparison is shown: that asked for, or else the newest candidate."""
    models = page_of(request, monitor.trained_models.all(), MODELS_SHOWN)
    asked = [model for model in models if str(model.pk) == request.GET.get("model")]
    newer = [model for model in models if model.pk > (monitor.active_model_id or model.pk)]
    compared: TrainedModel | None = next(iter(asked or newer), None)
    return {"page": models, "compared": compared}


def _rates(request: Request, monitor: Monitor, series: dict[str, str]) -> dict[str, Any]:
    """What each alerts-a-year setting would have raised, and the scores under the one that is being tried."""
    # Scores that await a newly activated model are on the old one's scale, and mean nothing by the new thresholds.
    scored = list(monitor.scores.order_by("date").values_list("date", "value", "model_id"))
    if not scored or scored[0][2] != monitor.active_model_id:
        return {}
    outlooks = {found.alerts_per_year: found for found in outlook(monitor)}
    asked = next((rate for rate in outlooks if str(rate) == request.GET.get("rate")), monitor.alerts_per_year)
    tried = outlooks.get(asked) or next(iter(outlooks.values()))
    decided = list(monitor.alerts.exclude(resolution="").values_list("resolution", "start", "end"))
    confirmed, false_alarms = (
        [(start, end) for resolution, start, end in decided if resolution == wanted]
        for wanted in (Alert.Resolution.CONFIRMED, Alert.Resolution.FALSE_ALARM)
    )
    years = ((scored[-1][0] - scored[0][0]).days + 1) / DAYS_A_YEAR
    samples = address("samples", series)
    return {
        "tried": tried,
        "confirmed": len(confirmed),
        "false_alarms": len(false_alarms),
        "scored_from": scored[0][0],
        "scored_until": scored[-1][0],
        "outlooks": [
            {
                "outlook": found,
                "yearly": len(found.episodes) / years,
                "confirmed": _raised_again(confirmed, found),
                "false_alarms": _raised_again(false_alarms, found),
            }
            for found in outlooks.values()
        ],
        "scores": scores_chart(
            [(day, value) for day, value, _model in scored],
            tried.threshold,
            tried.episodes,
            lambda day: f"{samples}&date_from={day}&date_to={day}",
        ),
    }


def _raised_again(alerts: list[tuple[date, date]], found: Outlook) -> int:
    return sum(any(first <= end and start <= last for first, last in found.episodes) for start, end in alerts)
