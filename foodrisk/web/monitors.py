"""The monitors, with their training as it happens."""

from django.db.models import Count, Max, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from foodrisk.models import Job, Monitor
from foodrisk.web.access import Request


@require_safe
def monitor_list(request: Request) -> HttpResponse:
    newest = Job.objects.filter(monitor=OuterRef("pk")).order_by("-id").values("id")[:1]
    monitors = list(
        Monitor.objects.select_related("dataset", "active_model")
        .annotate(job_id=Subquery(newest), days_scored=Count("scores"), scored_until=Max("scores__date"))
        .order_by("dataset__simulated", "id")
    )
    jobs = Job.objects.in_bulk([monitor.job_id for monitor in monitors if monitor.job_id])
    context = {
        "rows": [(monitor, jobs.get(monitor.job_id)) for monitor in monitors],
        "busy": Job.objects.filter(status__in=Job.UNFINISHED).exists(),
        "needed": Monitor.MIN_SAMPLES,
    }
    return render(request, "monitors/list.html", context)
