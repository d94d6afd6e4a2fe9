"""How a worker or the scheduler shows that it is alive, and learns that it must stop."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from foodrisk.models import Worker

log = logging.getLogger(__name__)


def this_machine() -> str:
    """How the names of this machine's workers end."""
    return f"@{socket.gethostname()}"


class Presence:
    """A row of the Worker model, named PID:QUEUES@HOST."""

    def __init__(self, queues: Sequence[str]) -> None:
        self.name = f"{os.getpid()}:{'+'.join(queues)}{this_machine()}"
        self._queues = list(queues)

    def show(self) -> None:
        try:
            if not Worker.objects.filter(name=self.name).update(seen_at=timezone.now()):
                Worker.objects.create(name=self.name, queues=self._queues)
        except Error as error:
            log.warning("%s cannot reach the database: %s", self.name, error)
            connection.close()

    def keep_up(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self.show()
            stopping.wait(settings.HEARTBEAT_SECONDS)
        with suppress(Error):
            Worker.objects.filter(name=self.name).delete()


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # Set from another thread: the handler may interrupt this one while it holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping
