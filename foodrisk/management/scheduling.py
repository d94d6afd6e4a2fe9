"""The recurring upkeep. It is safe to run in several processes at once."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, close_old_connections
from django.utils import timezone

from foodrisk.actions.jobs import sweep
from foodrisk.actions.monitors import retrain_due_monitors
from foodrisk.actions.notifications import queue_notifications
from foodrisk.actions.uploads import discard_upload
from foodrisk.celery import forget_consumed_messages
from foodrisk.management.presence import Presence
from foodrisk.models import Upload, Worker
from foodrisk.queries.readiness import SCHEDULER

log = logging.getLogger(__name__)

PREVIEWS_KEPT = timedelta(days=7)
SILENT_WORKERS_KEPT = timedelta(hours=1)


def discard_old_previews() -> None:
    for upload in Upload.objects.filter(status=Upload.Status.PREVIEW, created_at__lt=timezone.now() - PREVIEWS_KEPT):
        discard_upload(upload=upload)


def forget_silent_workers() -> None:
    Worker.objects.filter(seen_at__lt=timezone.now() - SILENT_WORKERS_KEPT).delete()


# Each with the seconds between two runs of it; 0 is every tick.
CHORES: dict[Callable[[], object], float] = {
    sweep: 0,
    queue_notifications: 0,
    retrain_due_monitors: 300,
    discard_old_previews: 300,
    forget_silent_workers: 300,
    forget_consumed_messages: 300,
    SessionStore.clear_expired: 3600,
}


def run_scheduler(stopping: threading.Event) -> None:
    presence = threading.Thread(target=Presence([SCHEDULER]).keep_up, args=[stopping])
    presence.start()
    due = dict.fromkeys(CHORES, 0.0)
    while not stopping.wait(min(2, settings.HEARTBEAT_SECONDS)):
        for chore, seconds in CHORES.items():
            if due[chore] <= time.monotonic():
                do(chore)
                due[chore] = time.monotonic() + seconds
    presence.join()


def do(chore: Callable[[], object]) -> None:
    """One chore's failure stops neither the others nor its own next turn."""
    try:
        close_old_connections()
        chore()
    except Error as error:
        log.warning("The chore %s will be tried again: %s", chore.__name__, error)
    except Exception:
        log.exception("The chore %s will be tried again", chore.__name__)
