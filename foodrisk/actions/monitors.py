"""Creating monitors, choosing their models, and keeping their scores due."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone
from django.utils.translation import gettext as _

from foodrisk.actions.jobs import enqueue
from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.domain.foods import UNLISTED
from foodrisk.models import Actor, AuditEntry, Dataset, Job, Monitor, Sample, TrainedModel

# A model that has learned from this much stays until somebody replaces it.
SETTLED_SAMPLES, SETTLED_SPAN = 700, timedelta(days=730)


def create_monitor(*, actor: Actor, dataset: Dataset, food: str, detector: str = "mstuad", **narrowing: str) -> Monitor:
    """`narrowing` may name a region, a stage and a producer. Training starts once there is enough history."""
    with writing():
        scope = dict.fromkeys(Monitor.NARROWED_BY, "") | narrowing
        monitor, created = Monitor.objects.get_or_create(
            dataset=dataset, food=food, **scope, defaults={"detector": detector}
        )
        if not created:
            raise ActionError(_("There is already a monitor for this series."))
        _record(actor, AuditEntry.Action.MONITOR_CREATED, monitor, monitor.scope)
        _attend(monitor)
    return monitor


def change_monitor(*, actor: Actor, monitor: Monitor, **changes: Any) -> None:
    """Set `alerts_per_year`, `retrain_days` or, for the next training, `detector` and `settings`."""
    with writing() as revision:
        monitor.refresh_from_db()
        changes = {name: value for name, value in changes.items() if getattr(monitor, name) != value}
        if not changes:
            return
        if "detector" in changes:
            changes.setdefault("settings", {})
        Monitor.objects.filter(pk=monitor.pk).update(**changes)
        _record(actor, AuditEntry.Action.MONITOR_CHANGED, monitor, changes)
        monitor.refresh_from_db()
        if "alerts_per_year" in changes and monitor.active_model_id:
            _rescore(monitor, revision)


def request_job(*, actor: Actor, monitor: Monitor, kind: Job.Kind = Job.Kind.TRAIN) -> Job:
    """Train a candidate model, or with `Job.Kind.TUNE` search for settings first."""
    with writing():
        if monitor.jobs.filter(kind__in=Job.QUEUES["training"], status__in=Job.UNFINISHED).exists():
            raise ActionError(_("This monitor is already being trained."))
        job = enqueue(kind, monitor=monitor)
        _record(actor, AuditEntry.Action.JOB_REQUESTED, monitor, {"job": job.pk, "kind": kind})
    return job


def activate_model(*, actor: Actor, model: TrainedModel) -> None:
    """Score the monitor's history and everything after it with this model, new or old."""
    with writing() as revision:
        monitor = Monitor.objects.get(pk=model.monitor_id)
        if monitor.active_model_id != model.pk:
            details = {"model": model.pk, "before": monitor.active_model_id}
            _record(actor, AuditEntry.Action.MODEL_ACTIVATED, monitor, details)
            Monitor.objects.filter(pk=monitor.pk).update(active_model=model)
            _rescore(monitor, revision)


def mark_stale(dataset_id: int, first_days: Mapping[str, date], revision: int) -> None:
    """Note, for each food, the first day on which its samples changed. Call it inside `writing`."""
    for food, day in first_days.items():
        _mark(Monitor.objects.filter(dataset_id=dataset_id, food=food), day, revision)


def attend_monitors(dataset: Dataset) -> None:
    """Give each food with enough samples a monitor, and queue the training and scoring that is due."""
    watched = dataset.monitors.filter(region="", stage="", producer="").values("food")
    unwatched = Sample.objects.market().filter(dataset=dataset).exclude(Q(food=UNLISTED) | Q(food__in=watched))
    with writing():
        for monitor in dataset.monitors.all():
            _attend(monitor)
        for food, count in unwatched.values_list("food").annotate(count=Count("id")).order_by("-count"):
            if count >= Monitor.MIN_SAMPLES:
                create_monitor(actor=None, dataset=dataset, food=food)


def retrain_due_monitors() -> None:
    """Queue a training where a model is outgrown, or where a schedule has come round and the series has grown.

    An outgrown model waits a day, so that a history which arrives in several files is learned once.
    """
    now = timezone.now()
    for monitor in Monitor.objects.filter(active_model__isnull=False).select_related("active_model"):
        outgrown = is_outgrown(monitor)
        days = 1 if outgrown else monitor.retrain_days
        if days is None:
            continue
        recent = Q(created_at__gt=now - timedelta(days=days)) | Q(status__in=Job.UNFINISHED)
        if monitor.jobs.filter(recent, kind__in=Job.QUEUES["training"]).exists():
            continue
        if outgrown or monitor.samples().filter(date__gt=monitor.trained_models.all()[0].trained_until).exists():
            with writing():
                enqueue(Job.Kind.TRAIN, monitor=monitor, scheduled=True)


def is_outgrown(monitor: Monitor) -> bool:
    """Whether a model that nobody chose learned from a short history, which has since doubled.

    Such a model takes each season that it has not seen for a shift.
    """
    model = monitor.active_model
    if model is None or model.detector != monitor.detector:
        return False
    if model.samples >= SETTLED_SAMPLES and model.trained_until - model.trained_from >= SETTLED_SPAN:
        return False
    by_hand = monitor.history.filter(action=AuditEntry.Action.MODEL_ACTIVATED).exclude(user=None, key=None)
    return not by_hand.exists() and monitor.samples().count() >= 2 * model.samples


def _attend(monitor: Monitor) -> None:
    if monitor.active_model_id:
        if monitor.stale_from:
            enqueue(Job.Kind.SCORE, monitor=monitor)
    elif (
        not monitor.jobs.filter(kind__in=Job.QUEUES["training"], status__in=Job.UNFINISHED).exists()
        and monitor.samples().count() >= Monitor.MIN_SAMPLES
    ):
        enqueue(Job.Kind.TRAIN, monitor=monitor)


def _rescore(monitor: Monitor, revision: int) -> None:
    _mark(Monitor.objects.filter(pk=monitor.pk), date.min, revision)
    enqueue(Job.Kind.SCORE, monitor=monitor)


def _mark(monitors: QuerySet[Monitor], day: date, revision: int) -> None:
    monitors.update(stale_from=Least(Coalesce("stale_from", Value(day)), Value(day)), revision=revision)


def _record(actor: Actor, action: AuditEntry.Action, monitor: Monitor, details: Mapping[str, Any]) -> None:
    record(actor, action, monitor=monitor, dataset_slug=monitor.dataset.slug, details=details)
