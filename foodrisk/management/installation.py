"""What an installation needs before its first use."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from foodrisk import environment
from foodrisk.actions.ledger import record, writing
from foodrisk.actions.uploads import receive_upload
from foodrisk.celery import prepare_embedded_broker
from foodrisk.ingest import FileOptions
from foodrisk.models import AuditEntry, Dataset, Job, Role, User
from foodrisk.simulation import demo_csv

log = logging.getLogger(__name__)

DEMO_SLUG = "demo"
DATABASE_PATIENCE_SECONDS = 60
SETUP_LOCK = int.from_bytes(b"foodrisk", "big")


def prepare_service() -> None:
    """What every service does first. They may start in any order, and before the database is up."""
    environment.check()
    _wait_for_database()
    migrate()


def migrate() -> None:
    with setting_up():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        applied = {key for key in loader.applied_migrations if key[0] == "foodrisk"}
        if applied - set(loader.disk_migrations):
            raise CommandError("The database belongs to a later release of Foodrisk. Run that release.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        prepare_embedded_broker(Job.QUEUES)


@contextmanager
def setting_up() -> Iterator[None]:
    """One process at a time, on whichever machine, may migrate or restore. The lock ends with its process."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "setup.lock"):
            yield
        return
    require_database()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [SETUP_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [SETUP_LOCK])


def require_database() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise CommandError(f"The database cannot be reached. Check DATABASE_URL. {error}") from error


def _wait_for_database() -> None:
    deadline = time.monotonic() + DATABASE_PATIENCE_SECONDS
    while connection.vendor == "postgresql" and time.monotonic() < deadline:
        try:
            connection.ensure_connection()
            return
        except OperationalError as error:
            log.warning("Waiting for the database: %s", " ".join(str(error).split()))
            time.sleep(3)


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
