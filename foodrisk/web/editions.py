"""Adding an edition of a standard: send its changes, see what they would do, then apply it."""

from collections import Counter
from io import BytesIO
from typing import Any

from django import forms
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from foodrisk.actions.editions import apply_edition, discard_edition, draft_edition
from foodrisk.actions.ledger import ActionError
from foodrisk.domain.verdicts import VERDICTS
from foodrisk.ingest.editions import limits_csv
from foodrisk.ingest.export import write_csv
from foodrisk.models import AuditEntry, Edition, Job, Revision
from foodrisk.pipeline.editions import LimitChange, changed_limits, preview_edition
from foodrisk.queries.limits import limits_of
from foodrisk.web.access import Request, admins_only, attempt
from foodrisk.web.days import DayField

MOST_MEGABYTES = 1
# A limit that moves by this factor has more likely been typed in the wrong unit.
SUSPECT_FACTOR = 100
EXAMPLE_HEADER = ("food", "hazard", "limit", "unit")
EXAMPLE_ROWS = (("wheat_flour", "Pb", "0.15", "mg/kg"), ("rice", "Cd", "0.1", "mg/kg"), ("wheat", "BaP", "remove", ""))


class EditionForm(forms.Form):
    standard = forms.CharField(
        label=gettext_lazy("Edition"), max_length=40, help_text=gettext_lazy("Its full name, such as GB 2762-2030.")
    )
    in_force_from = DayField(label=gettext_lazy("In force from"))
    source = forms.CharField(
        label=gettext_lazy("Source"),
        max_length=200,
        help_text=gettext_lazy("Where you read these limits, such as the announcement's number. Every user sees it."),
    )
    file = forms.FileField(label=gettext_lazy("File of changes"))

    def clean_file(self) -> bytes:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > MOST_MEGABYTES * 2**20:
            raise forms.ValidationError(_("A file of changes may be at most %(size)s MB.") % {"size": MOST_MEGABYTES})
        return file.read()


@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def new_edition(request: Request) -> HttpResponse:
    form = EditionForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        facts = {name: form.cleaned_data[name] for name in ("standard", "in_force_from", "source")}
        try:
            edition = draft_edition(actor=request.user, data=form.cleaned_data["file"], **facts)
        except ActionError as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("edition", edition.pk)
    return render(request, "limits/new.html", {"form": form, "header": EXAMPLE_HEADER, "rows": EXAMPLE_ROWS})


@require_safe
def example_changes(request: Request) -> FileResponse:
    return _csv(b"".join(write_csv(EXAMPLE_HEADER, EXAMPLE_ROWS)), "example-changes")


@require_safe
def edition_page(request: Request, pk: int) -> HttpResponse:
    edition = _readable(request, pk)
    context: dict[str, Any] = {"edition": edition, "changes": [_described(c) for c in changed_limits(edition)]}
    if edition.applied_at:
        job = Job.objects.filter(kind=Job.Kind.REJUDGE, params__edition=pk).order_by("id").last()
        entry = AuditEntry.objects.filter(action=AuditEntry.Action.EDITION_APPLIED, details__standard=edition.standard)
        context |= {"job": job, "entry": entry.first()}
    return render(request, "limits/edition.html", context)


@require_safe
@admins_only
def edition_effect(request: Request, pk: int) -> HttpResponse:
    """A fragment of the draft's page, since judging the stored samples again can take a while."""
    edition = get_object_or_404(Edition, pk=pk)
    if edition.applied_at:
        return HttpResponse(headers={"HX-Refresh": "true"})
    preview: Any = cache.get_or_set(f"edition:{pk}:{Revision.latest()}", lambda: preview_edition(edition))
    context = {
        "edition": edition,
        "preview": preview,
        "simulated": any(reading["dataset"].simulated for reading in preview.examples),
        "moves": _moves(preview.sample_verdicts, preview.reading_verdicts),
        "samples": preview.sample_verdicts.total(),
        "readings": preview.reading_verdicts.total(),
        "future": edition.in_force_from > timezone.localdate(),
    }
    return render(request, "limits/effect.html", context)


@require_safe
def edition_file(request: Request, pk: int) -> FileResponse:
    edition = _readable(request, pk)
    return _csv(limits_csv(limits_of(edition)), slugify(edition.standard, allow_unicode=True) or "edition")


@require_POST
@admins_only
def apply(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The edition was applied.")):
        apply_edition(actor=request.user, edition=get_object_or_404(Edition, pk=pk))
    return redirect("edition", pk)


@require_POST
@admins_only
def discard(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The draft was discarded.")):
        discard_edition(edition=get_object_or_404(Edition, pk=pk))
    return redirect("limits")


def _readable(request: Request, pk: int) -> Edition:
    edition = get_object_or_404(Edition, pk=pk)
    if not (edition.applied_at or request.user.is_admin):
        raise PermissionDenied
    return edition


def _described(change: LimitChange) -> tuple[LimitChange, str, bool]:
    """A change with its effect in a word, and whether it looks like a slip of the unit."""
    if change.before is None or change.after is None:
        return change, _("Removed") if change.before else _("Added"), False
    low, high = sorted((change.before.value, change.after.value))
    return change, _("Stricter") if change.after.value == low else _("Looser"), high >= SUSPECT_FACTOR * low


def _moves(samples: Counter[tuple[str, str]], readings: Counter[tuple[str, str]]) -> list[tuple[str, str, int, int]]:
    pairs = [(str(before), str(after)) for before in VERDICTS for after in VERDICTS]
    return [(*pair, samples[pair], readings[pair]) for pair in pairs if samples[pair] or readings[pair]]


def _csv(data: bytes, name: str) -> FileResponse:
    return FileResponse(BytesIO(data), as_attachment=True, filename=f"{name}.csv", content_type="text/csv")
