"""Making and revoking API keys."""

import secrets
from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from foodrisk.actions.ledger import record, writing
from foodrisk.models import Actor, ApiKey, AuditEntry


def create_key(
    *, actor: Actor, name: str, scope: str, datasets: Iterable[str] = (), **limits: Any
) -> tuple[ApiKey, str]:
    """The key and its secret, which is stored only as a hash. `limits` are `expires_at` and `requests_per_minute`."""
    secret = f"frk_{secrets.token_hex(32)}"
    key = ApiKey(
        name=name, prefix=secret[:12], digest=ApiKey.digest_of(secret), scope=scope, datasets=sorted(datasets), **limits
    )
    key.full_clean()
    with writing():
        key.save()
        record(
            actor, AuditEntry.Action.KEY_CREATED, details={"key": str(key), "scope": scope, "datasets": key.datasets}
        )
    return key, secret


def revoke_key(*, actor: Actor, key: ApiKey) -> None:
    with writing():
        if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
            record(actor, AuditEntry.Action.KEY_REVOKED, details={"key": str(key)})
