"""Background work, and the workers that do it."""

from django import forms
from django.db.models import Count, F, Min
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from foodrisk.actions.jobs import cancel_job, retry_job
from foodrisk.models import Job, Worker
from foodrisk.queries.readiness import SCHEDULER, live_workers
from foodrisk.web.access import Request, admins_only, attempt
from foodrisk.web.lists import page_of

WORKERS_SHOWN = 30
ALL = ("", gettext_lazy("All"))
QUEUE_NAMES = {
    "verdicts": gettext_lazy("Imports and verdicts"),
    "scoring": gettext_lazy("Scoring"),
    "training": gettext_lazy("Training"),
    SCHEDULER: gettext_lazy("Scheduler"),
}


class JobFilter(forms.Form):
    kind = forms.ChoiceField(label=gettext_lazy("Kind"), choices=[ALL, *Job.Kind.choices], required=False)
    status = forms.ChoiceField(label=gettext_lazy("Status"), choices=[ALL, *Job.Status.choices], required=False)


@require_safe
@admins_only
def job_list(request: Request) -> HttpResponse:
    form = JobFilter(request.GET)
    jobs = Job.objects.select_related("monitor__dataset", "upload").defer(
        "result", "upload__understanding", "upload__problems", "upload__clashes"
    )
    chosen = jobs.filter(**{k: v for k, v in form.cleaned_data.items() if v}) if form.is_valid() else jobs.none()
    live = list(live_workers())
    unfinished = (
        Job.objects.filter(status__in=Job.UNFINISHED).values("kind").annotate(n=Count("id"), since=Min("created_at"))
    )
    queues = [
        {
            "name": QUEUE_NAMES[queue],
            "workers": sum(queue in worker.queues for worker in live),
            "jobs": sum(group["n"] for group in unfinished if group["kind"] in kinds),
            "since": min((group["since"] for group in unfinished if group["kind"] in kinds), default=None),
        }
        for queue, kinds in Job.QUEUES.items()
    ]
    context = {
        "tab": "jobs",
        "form": form,
        "page": page_of(request, chosen.annotate(took=F("finished_at") - F("started_at")).order_by("-id")),
        "queues": queues,
        "scheduled": any(SCHEDULER in worker.queues for worker in live),
        "busy": bool(unfinished),
        "workers": [
            (worker, worker in live, [QUEUE_NAMES.get(queue, queue) for queue in worker.queues])
            for worker in Worker.objects.order_by("name")[:WORKERS_SHOWN]
        ],
    }
    return render(request, "administration/jobs.html", context)


@require_POST
@admins_only
def retry(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The job was queued again.")):
        retry_job(actor=request.user, job=get_object_or_404(Job, pk=pk))
    return redirect("admin_jobs")


@require_POST
@admins_only
def cancel(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The job was cancelled.")):
        cancel_job(actor=request.user, job=get_object_or_404(Job, pk=pk))
    return redirect("admin_jobs")
