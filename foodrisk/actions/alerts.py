"""Keeping stored alerts in step with the data, while leaving reviewers' work alone."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from foodrisk.actions.ledger import entry
from foodrisk.models import Alert, AuditEntry
from foodrisk.models.samples import mask_of

FINDINGS = ("kind", "food", "model_id", "start", "end", "hazards", "hazard_mask", "severity", "facts", "evidence")


def reconcile(pairs: Iterable[tuple[Alert | None, Alert | None]], revision: int) -> None:
    """Each pair is a stored alert and what the data raise now; either may be missing. Call it inside `writing`."""
    news_since = timezone.localdate() - timedelta(days=Alert.BACKFILL_DAYS)
    created, history = [], []
    for stored, found in pairs:
        if found:
            found.hazard_mask, found.backfilled, found.revision = (
                mask_of(found.hazards),
                found.end < news_since,
                revision,
            )
        if stored is None:
            created += [found] if found else []
        elif _differs(stored, found):
            action = _follow(stored, found) if found else _lapse(stored)
            stored.revision = revision
            stored.save()
            if action:
                history.append(entry(None, action, alert=stored, revision=revision))
    Alert.objects.bulk_create(created, batch_size=500)
    AuditEntry.objects.bulk_create(history, batch_size=500)


def _differs(stored: Alert, found: Alert | None) -> bool:
    if found is None:
        return stored.standing
    return not stored.standing or any(getattr(stored, name) != getattr(found, name) for name in FINDINGS)


def _lapse(alert: Alert) -> AuditEntry.Action:
    alert.standing = False
    # One that somebody has worked on stays in their queue, for them to close.
    if alert.status == Alert.Status.OPEN and not alert.reviewed:
        alert.status = Alert.Status.LAPSED
    return AuditEntry.Action.ALERT_LAPSED


def _follow(alert: Alert, found: Alert) -> AuditEntry.Action | None:
    action = None if alert.standing else AuditEntry.Action.ALERT_RAISED_AGAIN
    if alert.status == Alert.Status.LAPSED:
        alert.status = Alert.Status.OPEN
    if alert.is_legal and _is_new_failure(alert, found):
        alert.version += 1  # So that nobody closes it from a page that does not show this failure.
        if alert.status == Alert.Status.CLOSED:
            alert.status, alert.resolution = Alert.Status.OPEN, ""
            alert.notified_at, action = None, AuditEntry.Action.ALERT_REOPENED
    for name in FINDINGS:
        setattr(alert, name, getattr(found, name))
    alert.standing, alert.backfilled = True, alert.backfilled and found.backfilled
    return action


def _is_new_failure(stored: Alert, found: Alert) -> bool:
    """Whether the sample fails in a way that a decision on the stored alert would not cover."""
    if found.hazard_mask & ~stored.hazard_mask:
        return True
    shown, failing = ({(r["hazard"], r["value"]) for r in alert.facts["readings"]} for alert in (stored, found))
    return stored.resolution != Alert.Resolution.CONFIRMED and not failing <= shown
