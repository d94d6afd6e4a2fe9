"""Reviewing alerts: acknowledging, assigning, commenting and closing."""

from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any, NamedTuple

from django.db.models import F, Q
from django.utils.translation import gettext as _

from foodrisk.actions.ledger import ActionError, entry, writing
from foodrisk.models import Actor, Alert, AuditEntry, User

MOST_AT_ONCE = 10_000


class Keep(Enum):
    """Leaves a field as it is, where None would clear it."""

    KEEP = "keep"


KEEP = Keep.KEEP


class _Step(NamedTuple):
    action: AuditEntry.Action
    concerns: Q
    values: dict[str, Any]
    details: dict[str, Any]


def review_alerts(
    *,
    actor: Actor,
    seen: Mapping[int, int],
    status: str = "",
    resolution: str = "",
    assignee: User | Keep | None = KEEP,
    due: date | Keep | None = KEEP,
    comment: str = "",
) -> int:
    """Apply one review to some alerts, and say how many it changed.

    `seen` maps each alert's id to the version that the reviewer had before them. If any has since been reviewed or
    has failed anew, nothing changes; a comment alone overwrites nothing, and is always taken. A `status` of open
    reopens.
    """
    comment = comment.strip()
    steps = _steps(status, resolution, assignee, due)
    if len(seen) > MOST_AT_ONCE:
        raise ActionError(_("Review at most %(most)s alerts at once.") % {"most": MOST_AT_ONCE}, "invalid")
    with writing() as revision:
        alerts = Alert.objects.filter(pk__in=seen)
        stored = {pk: (version, slug) for pk, version, slug in alerts.values_list("pk", "version", "dataset__slug")}
        if len(stored) < len(seen) or (steps and any(version != seen[pk] for pk, (version, _slug) in stored.items())):
            raise ActionError(_("Someone else changed this first, so nothing was saved. Look again, then try again."))
        dismissing = status == Alert.Status.CLOSED and resolution != Alert.Resolution.CONFIRMED
        if dismissing and not comment and alerts.filter(kind=Alert.Kind.EXCEEDANCE).exists():
            raise ActionError(_("Say in a comment why the exceedance is not confirmed."), "invalid")

        events: list[tuple[int, AuditEntry.Action, dict[str, Any]]] = []
        for step in steps:
            concerned = alerts.filter(step.concerns)
            events += [(pk, step.action, step.details) for pk in concerned.values_list("pk", flat=True)]
            concerned.update(**step.values)
        if comment:
            changed = {event[0] for event in events}
            events += [(pk, AuditEntry.Action.ALERT_COMMENTED, {}) for pk in stored if pk not in changed]
        # The comment goes with an alert's last step, which is its decision if it has one.
        last = {event[0]: place for place, event in enumerate(events)}
        AuditEntry.objects.bulk_create(
            (
                entry(
                    actor,
                    action,
                    alert_id=pk,
                    dataset_slug=stored[pk][1],
                    details=details,
                    reason=comment if last[pk] == place else "",
                    revision=revision,
                )
                for place, (pk, action, details) in enumerate(events)
            ),
            batch_size=500,
        )
        return Alert.objects.filter(pk__in=last).update(reviewed=True, version=F("version") + 1, revision=revision)


def _steps(status: str, resolution: str, assignee: User | Keep | None, due: date | Keep | None) -> list[_Step]:
    action, closed, steps = AuditEntry.Action, Q(status=Alert.Status.CLOSED), []
    if assignee is not KEEP:
        if assignee and not (assignee.is_active and assignee.can_write):
            raise ActionError(_("An alert can be assigned only to an active inspector or administrator."), "invalid")
        details = {"assignee": assignee.username if assignee else None}
        steps.append(_Step(action.ALERT_ASSIGNED, ~Q(assignee=assignee), {"assignee": assignee}, details))
    if due is not KEEP:
        steps.append(_Step(action.ALERT_DUE_SET, ~Q(due=due), {"due": due}, {"due": due.isoformat() if due else None}))
    if status == Alert.Status.ACKNOWLEDGED:
        steps.append(_Step(action.ALERT_ACKNOWLEDGED, Q(status=Alert.Status.OPEN), {"status": status}, {}))
    elif status == Alert.Status.OPEN:
        steps.append(_Step(action.ALERT_REOPENED, closed, {"status": status, "resolution": ""}, {}))
    elif status == Alert.Status.CLOSED:
        if resolution not in Alert.Resolution.values:
            raise ActionError(_("Choose how to close it: confirmed, false alarm or data error."), "invalid")
        decision = {"resolution": resolution}
        steps.append(_Step(action.ALERT_CLOSED, ~closed, {"status": status} | decision, decision))
    elif status:
        raise ValueError(f"No review leads to the status {status!r}.")
    return steps
