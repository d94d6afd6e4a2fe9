import os
import signal
import sys
import threading
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from foodrisk import environment
from foodrisk.celery import app
from foodrisk.models import Job
from foodrisk.pipeline.detectors import warm_up


class Command(BaseCommand):
    help = "Run one Celery worker, which does one job at a time. Start more of them to do more at once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=list(Job.QUEUES), default=list(Job.QUEUES))
        parser.add_argument("--attached", action="store_true", help="stop when standard input closes")

    def handle(self, *args: Any, queues: list[str], attached: bool, **options: Any) -> None:
        environment.check()
        if attached:
            threading.Thread(target=_stop_with_parent, daemon=True).start()
        if queues != ["verdicts"]:
            warm_up()
        # The solo pool never forks, so it works on Windows and with CUDA.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", f"--hostname={queues[0]}@%h", *flags])


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)
