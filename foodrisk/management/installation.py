"""What an installation needs before its first use."""

import secrets

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from foodrisk.actions.ledger import record, writing
from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions
from foodrisk.models import AuditEntry, Dataset, Role, User
from foodrisk.simulation import demo_csv

DEMO_SLUG = "demo"


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)


def create_first_admin() -> str | None:
    """The new admin's password, or None if there are users already."""
    password = secrets.token_hex(8)
    with writing():
        if User.objects.exists():
            return None
        User.objects.create_user("admin", password=password, role=Role.ADMIN)
        record(None, AuditEntry.Action.USER_CREATED, details={"user": "admin", "role": Role.ADMIN})
    return password


def load_demo() -> None:
    """Queue the simulated demo, which then takes the same path as any upload."""
    data = demo_csv(timezone.localdate())
    with writing():
        defaults = {"name": "Demo", "simulated": True}
        if Dataset.objects.get_or_create(slug=DEMO_SLUG, defaults=defaults)[1]:
            name = "simulated-flour.csv"
            receive_upload(actor=None, dataset_slug=DEMO_SLUG, name=name, data=data, options=FileOptions())
