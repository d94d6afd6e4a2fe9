import logging
import os
import signal
import sys
import threading
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from foodrisk.celery import app
from foodrisk.management.installation import prepare_service
from foodrisk.management.presence import Presence, stop_on_signals
from foodrisk.models import Job
from foodrisk.pipeline.duty import DUTY, ready_device

log = logging.getLogger("foodrisk.worker")

# Long enough for most jobs to end, and well inside the ten seconds that a container is given to stop.
GRACE_SECONDS = 2


class Command(BaseCommand):
    help = "Run one Celery worker, which does one job at a time. Start more of them to do more at once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=list(Job.QUEUES), default=list(Job.QUEUES))
        parser.add_argument("--attached", action="store_true", help="stop when standard input closes")

    def handle(self, *args: Any, queues: list[str], attached: bool, **options: Any) -> None:
        # Until it can take a job, there is nothing to hand back, and a signal just ends it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        device = "cpu" if queues == ["verdicts"] else ready_device()
        prepare_service()
        stopping = stop_on_signals()
        if attached:
            threading.Thread(target=_stop_with_parent, args=[stopping], daemon=True).start()
        presence = Presence(queues)
        log.log(logging.DEBUG if attached else logging.INFO, "Worker %s is starting on %s", presence.name, device)

        # Celery gets a thread and not the process, whose signals it would answer by waiting for the job to end.
        broken = threading.Event()
        threading.Thread(target=_consume, args=[presence.name, queues, [broken, stopping]], daemon=True).start()
        try:
            presence.keep_up(stopping)
            DUTY.leave(GRACE_SECONDS)
        except Exception:
            log.exception("Worker %s is leaving its job for the scheduler to take back", presence.name)
        # An ordinary exit would take the interpreter apart under a job that is still computing.
        logging.shutdown()
        os._exit(int(broken.is_set()))


def _consume(name: str, queues: list[str], on_end: list[threading.Event]) -> None:
    try:
        app.set_current()
        # The solo pool never forks, so it works on Windows and with CUDA.
        quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        app.WorkController(hostname=name, queues=queues, pool="solo", concurrency=1, **quiet).start()
    except Exception:
        log.exception("Worker %s cannot go on", name)
    finally:
        for event in on_end:
            event.set()


def _stop_with_parent(stopping: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stopping.set()
