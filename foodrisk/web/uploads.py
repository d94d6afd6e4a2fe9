"""Sending a file: a preview, a confirmation, and the result."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from foodrisk.actions.uploads import confirm_upload, discard_upload, receive_upload, withdraw_upload
from foodrisk.models import Dataset, Job, Monitor, Upload, User
from foodrisk.pipeline.preview import preview_upload
from foodrisk.web.access import Request, attempt, report_errors, writers_only, writers_post
from foodrisk.web.lists import page_of
from foodrisk.web.upload_forms import PreviewForm, SendForm, WithdrawalForm
from foodrisk.web.upload_report import report_of

UNDER_WAY = (Upload.Status.QUEUED, Upload.Status.RUNNING)


def may_see_original(user: User, upload: Upload) -> bool:
    """Columns that are not read may hold phone and identity numbers."""
    return user.is_admin or upload.user_id == user.pk


@writers_post
def upload_list(request: Request) -> HttpResponse:
    datasets = list(Dataset.objects.filter(simulated=False))
    # Among several datasets none is presumed, since a file in the wrong one has to be withdrawn.
    form = SendForm(initial={"dataset": "" if datasets[1:] else datasets[0].slug if datasets else "inspections"})
    if request.method == "POST":
        form = SendForm(request.POST, request.FILES)
        if form.is_valid() and (upload := _receive(request, form)):
            return redirect("upload", upload.pk)
    uploads = Upload.objects.select_related("dataset", "user", "key").defer("understanding", "problems", "clashes")
    if not request.user.is_admin:
        uploads = uploads.filter(~Q(status=Upload.Status.PREVIEW) | Q(user=request.user))
    page = page_of(request, uploads.order_by("-id"), 25)
    context = {"form": form, "real_datasets": datasets, "page": page, "busy": any(u.status in UNDER_WAY for u in page)}
    return render(request, "uploads/list.html", context, status=400 if form.is_bound else 200)


def _receive(request: Request, form: SendForm) -> Upload | None:
    with attempt(request):
        file = form.cleaned_data["file"]
        data = file.read()
        upload = receive_upload(
            actor=request.user,
            dataset_slug=form.cleaned_data["dataset"],
            name=file.name,
            data=data,
            options=form.options(),
            correction=form.cleaned_data["correction"],
            preview=True,
        )
        preview_upload(upload, data=data)
        refusal = report_of(upload)["refusal"]
        if not refusal or upload.understanding["columns"]:
            return upload
        # With no columns there is nothing to correct in a preview, so the file is not kept.
        discard_upload(upload=upload)
        form.add_error(
            "file", " ".join(filter(None, (refusal["message"], refusal["remedy"], _("Nothing was stored."))))
        )
    return None


@require_safe
def upload_page(request: Request, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("dataset", "user", "key"), pk=pk)
    if upload.status == Upload.Status.PREVIEW:
        upload = own_upload(request, pk)
        context = {
            "form": PreviewForm(upload=upload),
            "own": True,
            "is_new": not Dataset.objects.filter(slug=upload.dataset_slug).exists(),
        }
        return render(request, "uploads/preview.html", report_of(upload) | context)
    monitors = list(Monitor.objects.filter(dataset_id=upload.dataset_id or 0).select_related("dataset"))
    jobs = list(
        Job.objects.filter(Q(upload=upload) | Q(monitor__in=monitors, status__in=Job.UNFINISHED)).order_by("id")
    )
    work = {job.monitor_id: job for job in reversed(jobs)}
    context = {
        "simulated": upload.dataset and upload.dataset.simulated,
        "monitors": [(monitor, work.get(monitor.pk)) for monitor in monitors],
        "busy": any(job.status in Job.UNFINISHED for job in jobs),
        "job": next((job for job in reversed(jobs) if job.upload_id == upload.pk), None),
        "history": upload.history.filter(sample=None).select_related("user", "key"),
        "own": may_see_original(request.user, upload),
        "withdrawal": WithdrawalForm(),
        "needed": Monitor.MIN_SAMPLES,
    }
    return render(request, "uploads/result.html", report_of(upload) | context)


@require_POST
@writers_only
def review_preview(request: Request, pk: int) -> HttpResponse:
    """Read the file again as corrected or, with `confirm`, import it exactly as it was shown."""
    upload = own_upload(request, pk)
    form = PreviewForm(request.POST, upload=upload)
    if upload.status != Upload.Status.PREVIEW:
        messages.info(request, _("This upload has been confirmed already."))
    elif not form.is_valid():
        report_errors(request, form)
    elif "confirm" not in request.POST or (form.options(), form.cleaned_data["correction"]) != (
        form.stored,
        upload.correction,
    ):
        upload.correction = form.cleaned_data["correction"]
        Upload.objects.filter(pk=pk, status=Upload.Status.PREVIEW).update(correction=upload.correction)
        preview_upload(upload, form.options())
        if "confirm" in request.POST:
            messages.warning(request, _("Your changes are in this preview. Check it, then confirm."))
    elif not upload.counts.get("samples"):
        messages.error(request, _("There is nothing to import until the file can be read."))
    else:
        with attempt(request):
            confirm_upload(actor=request.user, upload=upload)
    return redirect("upload", pk)


@require_POST
@writers_only
def discard(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The file was discarded. Nothing was stored.")):
        discard_upload(upload=own_upload(request, pk))
    return redirect("uploads")


@require_POST
@writers_only
def withdraw(request: Request, pk: int) -> HttpResponse:
    upload, form = get_object_or_404(Upload, pk=pk), WithdrawalForm(request.POST)
    if form.is_valid():
        with attempt(request):
            withdraw_upload(actor=request.user, upload=upload, reason=form.cleaned_data["reason"])
    report_errors(request, form)
    return redirect("upload", pk)


def own_upload(request: Request, pk: int) -> Upload:
    upload = get_object_or_404(Upload, pk=pk)
    if not may_see_original(request.user, upload):
        raise PermissionDenied
    return upload
