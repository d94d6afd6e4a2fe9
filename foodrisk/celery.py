"""The Celery application. Messages carry a job's id and nothing else."""

import logging
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu import Connection
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "foodrisk.settings")
# Django's checks would load every page into each worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

log = logging.getLogger(__name__)

RUN_JOB = "foodrisk.run_job"

# The embedded broker is polled, and kombu takes this only as a class attribute.
Transport.polling_interval = 0.1

app = Celery("foodrisk", include=["foodrisk.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    # A message that is lost is sent again by the sweep, so a sender never waits for the broker.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
)


def connect() -> Connection:
    """A connection that fails at once if the broker is away."""
    return app.connection_for_write(transport_options={"max_retries": 0})


def broker_answers() -> bool:
    try:
        with connect() as broker:
            broker.default_channel.queue_declare("verdicts")
    except Exception:  # Each transport raises its own kinds.
        return False
    return True


def prepare_embedded_broker(queues: Iterable[str]) -> None:
    """Create its tables and queues, which several processes would race to do."""
    if not _is_embedded():
        return
    if not _is_sound():
        # It holds only the ids of waiting jobs, which the scheduler sends again.
        log.warning("The broker's file is damaged, so a new one is made")
        for suffix in ("", "-wal", "-shm"):
            settings.EMBEDDED_BROKER.with_name(settings.EMBEDDED_BROKER.name + suffix).unlink(missing_ok=True)
    _execute("PRAGMA journal_mode=WAL")
    with connect() as broker:
        for name in queues:
            broker.default_channel.queue_declare(name)


def forget_consumed_messages() -> None:
    """kombu's SQL transport only hides them."""
    if _is_embedded():
        _execute("DELETE FROM kombu_message WHERE NOT visible")


def _is_embedded() -> bool:
    return app.conf.broker_url == f"sqla+sqlite:///{settings.EMBEDDED_BROKER}"


def _is_sound() -> bool:
    try:
        return _execute("PRAGMA quick_check") == [("ok",)]
    except sqlite3.OperationalError:
        raise  # Locked or out of space, which a new file would not mend.
    except sqlite3.DatabaseError:
        return False


def _execute(statement: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(settings.EMBEDDED_BROKER, timeout=30, isolation_level=None)) as database:
        return database.execute(statement).fetchall()
