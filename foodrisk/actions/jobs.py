"""Queueing, cancelling and reviving jobs."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.celery import RUN_JOB, app, connect
from foodrisk.models import Actor, AuditEntry, Job, Monitor, Upload

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
STALLED_AFTER = timedelta(seconds=settings.STALL_SECONDS)
WAKE_AGAIN_AFTER = STALLED_AFTER / 2


def enqueue(kind: Job.Kind, *, upload: Upload | None = None, monitor: Monitor | None = None, **params: Any) -> Job:
    """Queue a job, unless the same one is waiting already. Call it inside `writing`."""
    subject = {"kind": kind, "upload": upload, "monitor": monitor, "params": params}
    if waiting := Job.objects.filter(status=Job.Status.QUEUED, **subject).first():
        return waiting
    job = Job.objects.create(wake_at=timezone.now() + WAKE_AGAIN_AFTER, **subject)
    transaction.on_commit(partial(wake, job))
    return job


def wake(job: Job) -> bool:
    try:
        with connect() as broker:
            app.send_task(RUN_JOB, [job.pk], queue=job.queue, connection=broker)
    except Exception as error:  # Each transport raises its own kinds.
        log.warning("The broker did not take job %s; the scheduler will offer it again: %s", job.pk, error)
        return False
    return True


def attempt_of(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as the attempt that `job` describes holds it."""
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempts=job.attempts, started_at=job.started_at)


def hand_back(job: Job) -> None:
    """Leave a running job to the next worker. It is no fault of the job's, so the attempt is not counted."""
    wake_at = timezone.now() + WAKE_AGAIN_AFTER
    if attempt_of(job).update(status=Job.Status.QUEUED, attempts=F("attempts") - 1, wake_at=wake_at):
        log.info("Job %s was handed back", job)
        wake(job)


def give_up_or_retry(job: Job, failure: dict[str, Any], *, retry: bool) -> None:
    """End a running job's attempt, if that attempt still holds it."""
    now = timezone.now()
    with writing():
        attempt = attempt_of(job)
        if retry and job.attempts < MAX_ATTEMPTS:
            attempt.update(status=Job.Status.QUEUED, failure=failure, wake_at=now + timedelta(seconds=2**job.attempts))
        elif attempt.update(status=Job.Status.FAILED, failure=failure, finished_at=now) and job.kind == Job.Kind.IMPORT:
            _fail_upload(Upload.objects.get(jobs=job))


def _fail_upload(upload: Upload) -> None:
    if upload.status in (Upload.Status.QUEUED, Upload.Status.RUNNING):
        upload.status, upload.finished_at = Upload.Status.FAILED, timezone.now()
        upload.save(update_fields=["status", "finished_at"])
        if upload.position:
            # Half a file would give wrong rates, so what it stored stops counting until it is tried again.
            enqueue(Job.Kind.WITHDRAW, upload=upload)


def sweep() -> None:
    """Take back jobs whose worker went silent, and wake a worker for those that still wait."""
    now = timezone.now()
    silent = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=now - STALLED_AFTER)
    if silent.exists():
        with writing():
            # Read again in turn: a heartbeat cannot be seen while its worker is in the middle of a long write.
            for job in silent:
                log.warning("Job %s has stalled, and is taken from its worker", job)
                give_up_or_retry(job, {"code": "stalled"}, retry=True)
    for job in Job.objects.filter(status=Job.Status.QUEUED, wake_at__lte=now).order_by("id"):
        if not wake(job):
            break
        Job.objects.filter(pk=job.pk, wake_at=job.wake_at).update(wake_at=now + WAKE_AGAIN_AFTER)


def cancel_job(*, actor: Actor, job: Job) -> None:
    """Stop a training or a search. The worker notices when it next reports progress."""
    with writing():
        cancellable = Job.objects.filter(pk=job.pk, kind__in=Job.QUEUES["training"], status__in=Job.UNFINISHED)
        if not cancellable.update(status=Job.Status.CANCELLED, finished_at=timezone.now()):
            raise ActionError(_("Only a training or a search that has not finished can be cancelled."))
        record(actor, AuditEntry.Action.JOB_CANCELLED, monitor=job.monitor, details={"job": job.pk, "kind": job.kind})


def retry_job(*, actor: Actor, job: Job) -> Job:
    """Queue a failed job's work again, as a new job."""
    with writing():
        job.refresh_from_db()
        if job.status != Job.Status.FAILED:
            raise ActionError(_("Only a failed job can be tried again."))
        if job.kind == Job.Kind.IMPORT:
            failed = Upload.objects.filter(jobs=job, status=Upload.Status.FAILED).exclude(file="")
            if not failed.update(status=Upload.Status.QUEUED, position=0, finished_at=None):
                raise ActionError(_("This upload cannot be tried again. Send the file once more."))
        details = {"job": job.pk, "kind": job.kind}
        record(actor, AuditEntry.Action.JOB_REQUESTED, upload=job.upload, monitor=job.monitor, details=details)
        return enqueue(Job.Kind(job.kind), upload=job.upload, monitor=job.monitor, **job.params)
