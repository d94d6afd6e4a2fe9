"""The one way to write: in turn, under a revision number, with an audit entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F

from foodrisk.models import Actor, ApiKey, AuditEntry, Revision, User


class ActionError(Exception):
    """A request that cannot be carried out. The message is for the user; the code is stable, for programs."""

    def __init__(self, message: str, code: str = "conflict") -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def writing() -> Iterator[int]:
    """A transaction that holds the revision counter until it commits.

    Writers take turns, so overlapping imports cannot double a sample, and revisions commit in their own order, so
    a reader who has seen one has seen all before it.
    """
    with transaction.atomic():
        while not Revision.objects.filter(pk=1).update(number=F("number") + 1):
            Revision.objects.get_or_create(pk=1)
        yield Revision.latest()


def entry(actor: Actor, action: AuditEntry.Action, **fields: Any) -> AuditEntry:
    """An unsaved audit entry; `fields` are its reason, details and subjects."""
    return AuditEntry(
        user=actor if isinstance(actor, User) else None,
        key=actor if isinstance(actor, ApiKey) else None,
        action=action,
        **fields,
    )


def record(actor: Actor, action: AuditEntry.Action, **fields: Any) -> AuditEntry:
    audit_entry = entry(actor, action, revision=Revision.latest(), **fields)
    audit_entry.save()
    return audit_entry
