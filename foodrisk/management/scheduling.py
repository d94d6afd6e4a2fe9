"""The recurring upkeep. It is safe to run in several processes at once."""

import logging
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from foodrisk.actions.jobs import sweep
from foodrisk.actions.monitors import retrain_due_monitors
from foodrisk.actions.uploads import discard_upload
from foodrisk.models import Upload

log = logging.getLogger(__name__)

TICK_SECONDS = 2
TICKS_BETWEEN_CHORES = 150
PREVIEWS_KEPT = timedelta(days=7)


def run_scheduler(stopping: threading.Event) -> None:
    tick = 0
    while not stopping.wait(TICK_SECONDS):
        try:
            close_old_connections()
            sweep()
            if tick % TICKS_BETWEEN_CHORES == 0:
                do_chores()
        except Exception:
            log.exception("The scheduler will try again")
        tick += 1


def do_chores() -> None:
    retrain_due_monitors()
    for upload in Upload.objects.filter(status=Upload.Status.PREVIEW, created_at__lt=timezone.now() - PREVIEWS_KEPT):
        discard_upload(upload=upload)
    if settings.EMBEDDED_BROKER.exists():
        # kombu's SQL transport only hides a message once it is consumed.
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            if broker.execute("SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'").fetchone():
                broker.execute("DELETE FROM kombu_message WHERE NOT visible")
