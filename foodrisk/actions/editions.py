"""Adding an edition of a standard: drafted from its changes, previewed, then applied."""

from dataclasses import asdict
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from foodrisk.actions.jobs import enqueue
from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.domain.units import decimal_text
from foodrisk.ingest import Refusal
from foodrisk.ingest.editions import read_edition
from foodrisk.models import Actor, AuditEntry, Edition, Job
from foodrisk.queries.limits import limit_table


def draft_edition(*, actor: Actor, data: bytes, standard: str, in_force_from: date, source: str) -> Edition:
    """`data` is a CSV of changes to the edition before. A draft judges nothing until it is applied."""
    try:
        limits = read_edition(data, limit_table(), standard=standard, in_force_from=in_force_from, source=source)
    except Refusal as refusal:
        problem = refusal.problem
        parts = problem.place(_), problem.message(_), problem.remedy(_)
        raise ActionError(" ".join(filter(None, parts)), "invalid") from refusal
    rows = [asdict(limit) | {"value": decimal_text(limit.value)} for limit in limits]
    edition = Edition(
        standard=limits[0].standard,
        in_force_from=in_force_from,
        source=source,
        limits=[{name: row[name] for name in ("food", "hazard", "value", "unit", "source")} for row in rows],
    )
    with writing():
        edition.save()
        _record(actor, AuditEntry.Action.EDITION_DRAFTED, edition)
    return edition


def apply_edition(*, actor: Actor, edition: Edition) -> Job:
    """New readings are judged by it at once, and a job judges the stored ones again."""
    with writing():
        # A draft holds the unchanged limits of the edition before it, which may no longer be that one.
        if Edition.objects.filter(applied_at__gt=edition.created_at).exclude(pk=edition.pk).exists():
            raise ActionError(_("Another edition was applied after this one was drafted. Send its changes again."))
        if not Edition.objects.filter(pk=edition.pk, applied_at=None).update(applied_at=timezone.now()):
            raise ActionError(_("This edition has been applied already."))
        edition.refresh_from_db()
        applied = _record(actor, AuditEntry.Action.EDITION_APPLIED, edition)
        return enqueue(Job.Kind.REJUDGE, edition=edition.pk, entry=applied.pk)


def discard_edition(*, edition: Edition) -> None:
    if not Edition.objects.filter(pk=edition.pk, applied_at=None).delete()[0]:
        raise ActionError(_("This edition has been applied already."))


def _record(actor: Actor, action: AuditEntry.Action, edition: Edition) -> AuditEntry:
    details = {"standard": edition.standard, "in_force_from": edition.in_force_from.isoformat()}
    return record(actor, action, reason=edition.source, details=details)
