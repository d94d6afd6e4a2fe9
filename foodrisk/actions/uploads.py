"""Taking a file in, and taking it back."""

import csv
import hashlib
import io
import uuid
from pathlib import PureWindowsPath

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from foodrisk.actions.jobs import enqueue
from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.domain.hazards import HAZARDS
from foodrisk.ingest import FileOptions, Refusal, read_file
from foodrisk.models import Actor, ApiKey, AuditEntry, Job, Sample, Upload, User


def draft_upload(
    *, actor: Actor, dataset_slug: str, name: str, data: bytes, options: FileOptions, correction: str = ""
) -> Upload:
    """An upload that is not saved, as a dry run needs it."""
    try:
        Upload._meta.get_field("dataset_slug").clean(dataset_slug, None)
    except ValidationError:
        message = _("A dataset's short name is 1 to 60 letters, digits, hyphens or underscores, with no spaces.")
        raise ActionError(message, "invalid") from None
    # Real records would be shown as simulated there, and deleted with it. Its own may be corrected, for practice.
    if not correction.strip() and Upload.objects.filter(dataset__slug=dataset_slug, dataset__simulated=True).exists():
        raise ActionError(_("That dataset is simulated. Choose another name for real records."), "invalid")
    return Upload(
        dataset_slug=dataset_slug,
        name=PureWindowsPath(name).name[-255:],
        sha256=hashlib.sha256(data).hexdigest(),
        size=len(data),
        options=options.to_json(),
        correction=correction.strip(),
        status=Upload.Status.PREVIEW,
        user=actor if isinstance(actor, User) else None,
        key=actor if isinstance(actor, ApiKey) else None,
    )


def receive_upload(
    *,
    actor: Actor,
    dataset_slug: str,
    name: str,
    data: bytes,
    options: FileOptions,
    correction: str = "",
    idempotency_key: str = "",
    preview: bool = False,
) -> Upload:
    """Keep the file and queue its import or, with `preview`, hold it for `confirm_upload`.

    With a `correction`, which is the reason, its values supersede stored ones instead of conflicting with them.
    """
    upload = draft_upload(
        actor=actor, dataset_slug=dataset_slug, name=name, data=data, options=options, correction=correction
    )
    upload.idempotency_key = idempotency_key
    try:
        upload.file.save(uuid.uuid4().hex, ContentFile(data), save=False)
    except Exception as error:  # Each storage backend raises its own kinds.
        message = _("The file could not be stored, so nothing was imported. Try again later.")
        raise ActionError(message, "storage_unavailable") from error
    try:
        with writing():
            if earlier := _sent_before(upload):
                upload.file.delete(save=False)
                return earlier
            upload.save()
            if not preview:
                confirm_upload(actor=actor, upload=upload)
    except Exception:
        upload.file.delete(save=False)
        raise
    return upload


def _sent_before(upload: Upload) -> Upload | None:
    if not upload.idempotency_key:
        return None
    earlier = Upload.objects.filter(key=upload.key, idempotency_key=upload.idempotency_key).first()
    if earlier and any(getattr(earlier, n) != getattr(upload, n) for n in ("sha256", "dataset_slug", "correction")):
        raise ActionError(_("This idempotency key was used for a different upload."), "idempotency_key_reused")
    return earlier


def confirm_upload(*, actor: Actor, upload: Upload) -> Job:
    with writing():
        if not Upload.objects.filter(pk=upload.pk, status=Upload.Status.PREVIEW).update(status=Upload.Status.QUEUED):
            raise ActionError(_("This upload has been confirmed already."))
        upload.status = Upload.Status.QUEUED
        _record(actor, AuditEntry.Action.UPLOAD_SENT, upload, upload.correction)
        return enqueue(Job.Kind.IMPORT, upload=upload)


def discard_upload(*, upload: Upload) -> None:
    """Forget a file that was previewed and never confirmed."""
    with writing():
        deleted, _kinds = Upload.objects.filter(pk=upload.pk, status=Upload.Status.PREVIEW).delete()
        if not deleted:
            raise ActionError(_("This upload has been confirmed already."))
    upload.file.delete(save=False)


def withdraw_upload(*, actor: Actor, upload: Upload, reason: str) -> None:
    """Stop a wrong upload's readings from counting. They stay in their samples' histories."""
    if not reason.strip():
        raise ActionError(_("Give the reason for withdrawing this upload."), "invalid")
    with writing():
        upload.refresh_from_db()
        if upload.status != Upload.Status.DONE:
            raise ActionError(_("Only an upload that is done can be withdrawn."))
        # The same file sent twice is stored once, so it is withdrawn once too.
        for copy in [upload] if upload.correction else upload.twins():
            Upload.objects.filter(pk=copy.pk).update(status=Upload.Status.WITHDRAWN)
            _record(actor, AuditEntry.Action.UPLOAD_WITHDRAWN, copy, reason.strip())
            enqueue(Job.Kind.WITHDRAW, upload=copy)
        upload.status = Upload.Status.WITHDRAWN


def _record(actor: Actor, action: AuditEntry.Action, upload: Upload, reason: str) -> None:
    details = {"name": upload.name, "sha256": upload.sha256}
    record(actor, action, upload=upload, dataset_slug=upload.dataset_slug, reason=reason, details=details)


def correct_reading(*, actor: Actor, sample: Sample, hazard: str, result: str, reason: str) -> Upload:
    """Supersede one reading with a typed `result`, in the hazard's standard unit unless it names its own.

    It travels as a one-row file, so that it is read, traced and withdrawn like any other.
    """
    if not reason.strip():
        raise ActionError(_("Give the reason for this correction."), "invalid")
    date_field = {"sampling": "date", "production": "production_date", "report": "report_date"}[sample.date_kind]
    cells = {"sample_id": sample.code, date_field: sample.date, "food": sample.food_name or sample.food}
    cells[f"{hazard} ({HAZARDS[hazard].unit})"] = result.strip()
    text = io.StringIO()
    csv.writer(text).writerows([cells.keys(), cells.values()])
    data = text.getvalue().encode()
    options = FileOptions(foods={str(cells["food"]): sample.food}, encoding="utf-8")
    if not _is_one_result(data, options, sample.code):
        message = _("“%(result)s” cannot be read as one result. Type it as 0.05, <0.01 or ND, with a decimal point.")
        raise ActionError(message % {"result": result}, "invalid")
    return receive_upload(
        actor=actor, dataset_slug=sample.dataset.slug, name="typed.csv", data=data, options=options, correction=reason
    )


def _is_one_result(data: bytes, options: FileOptions, code: str) -> bool:
    try:
        batch = read_file(data, options)
    except Refusal:
        return False
    qualifiers = batch.readings["qualifier"].tolist()
    return batch.samples["sample_id"].tolist() == [code] and len(qualifiers) == 1 and qualifiers != ["no_value"]
