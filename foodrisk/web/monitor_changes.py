"""What inspectors do to monitors: create, set, train, cancel, activate and roll back."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from foodrisk.actions.jobs import cancel_job, retry_job
from foodrisk.actions.ledger import ActionError
from foodrisk.actions.monitors import activate_model, change_monitor, create_monitor, request_job
from foodrisk.models import Dataset, Job, Monitor, TrainedModel
from foodrisk.queries.mirror import names_in
from foodrisk.web.access import Request, attempt, report_errors, writers_only
from foodrisk.web.monitor_forms import DatasetChoice, MonitorForm, RateForm, SettingsForm

PRODUCERS_OFFERED = 2000


@require_http_methods(["GET", "HEAD", "POST"])
@writers_only
def new_monitor(request: Request) -> HttpResponse:
    """The address names the dataset, since the form's choices depend on it."""
    datasets, slug = list(Dataset.objects.order_by("simulated", "slug")), request.GET.get("dataset")
    dataset = next((dataset for dataset in datasets if slug in (None, dataset.slug)), None)
    if dataset is None:
        messages.error(request, _("There is no such dataset. Upload a file first."))
        return redirect("monitors")
    form = MonitorForm(request.POST or None, dataset=dataset, initial=request.GET.dict())
    if form.is_valid():
        try:
            monitor = create_monitor(actor=request.user, dataset=dataset, **form.cleaned_data)
        except ActionError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The monitor was created."))
            return redirect("monitor", monitor.pk)
    context = {
        "form": form,
        "dataset": dataset,
        "choice": DatasetChoice(datasets, dataset) if len(datasets) > 1 else None,
        "producers": names_in("producer", [dataset.pk])[:PRODUCERS_OFFERED],
        "needed": Monitor.MIN_SAMPLES,
        "simulated": dataset.simulated,
    }
    return render(request, "monitors/new.html", context)


@require_POST
@writers_only
def save_settings(request: Request, pk: int) -> HttpResponse:
    monitor = get_object_or_404(Monitor, pk=pk)
    form = RateForm(request.POST) if "alerts_per_year" in request.POST else SettingsForm(request.POST, monitor=monitor)
    if not form.is_valid():
        report_errors(request, form)
        return redirect("monitor", pk)
    done = _("The settings were saved.")
    if form.cleaned_data.get("detector", monitor.detector) != monitor.detector:
        done = _("The settings were saved. Train a model to use the new detector.")
    with attempt(request, done):
        change_monitor(actor=request.user, monitor=monitor, **form.cleaned_data)
    return redirect("monitor", pk)


@require_POST
@writers_only
def start_job(request: Request, pk: int, kind: Job.Kind) -> HttpResponse:
    with attempt(request):
        request_job(actor=request.user, monitor=get_object_or_404(Monitor, pk=pk), kind=kind)
    return redirect("monitor", pk)


@require_POST
@writers_only
def cancel(request: Request, pk: int, job: int) -> HttpResponse:
    with attempt(request, _("The job was cancelled.")):
        cancel_job(actor=request.user, job=get_object_or_404(Job, pk=job, monitor=pk))
    return redirect("monitor", pk)


@require_POST
@writers_only
def retry(request: Request, pk: int, job: int) -> HttpResponse:
    with attempt(request):
        retry_job(actor=request.user, job=get_object_or_404(Job, pk=job, monitor=pk))
    return redirect("monitor", pk)


@require_POST
@writers_only
def activate(request: Request, pk: int, model: int) -> HttpResponse:
    done = _("Model %(model)s is now active. Reviewers' decisions are kept.") % {"model": model}
    with attempt(request, done):
        activate_model(actor=request.user, model=get_object_or_404(TrainedModel, pk=model, monitor=pk))
    return redirect("monitor", pk)
