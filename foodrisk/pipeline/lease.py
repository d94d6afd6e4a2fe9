"""A worker's hold on a job."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import F
from django.utils import timezone

from foodrisk.actions.jobs import attempt_of
from foodrisk.actions.ledger import writing
from foodrisk.models import Job, Revision

log = logging.getLogger(__name__)

T = TypeVar("T")


class LeaseLost(Exception):
    """The job was cancelled, or given to another worker."""


class JobFailed(Exception):
    """An expected failure, which trying again at once would not mend. The code is one of models.jobs.FAILURES."""

    def __init__(self, code: str, **params: Any) -> None:
        super().__init__(code)
        self.failure = {"code": code, **params}


class Lease:
    """Each attempt has its own number and starting time, so a worker that was taken for dead can no longer write."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._held = attempt_of(job)
        self._reported_at = 0.0

    @classmethod
    def claim(cls, job_id: int) -> "Lease | None":
        job = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).first()
        now = timezone.now()
        if job and Job.objects.filter(pk=job_id, status=Job.Status.QUEUED, attempts=job.attempts).update(
            status=Job.Status.RUNNING, attempts=F("attempts") + 1, progress=0, started_at=now, heartbeat_at=now
        ):
            job.attempts, job.started_at = job.attempts + 1, now
            return cls(job)
        return None

    def report(self, progress: float) -> None:
        """Cheap enough to call in a tight loop. Raises LeaseLost, which is how work is cancelled."""
        if time.monotonic() - self._reported_at > 0.25:
            self._renew(progress=progress)
            self._reported_at = time.monotonic()

    @contextmanager
    def writing(self) -> Iterator[int]:
        with writing() as revision:
            self._renew()
            yield revision
            self._held.update(heartbeat_at=timezone.now())

    @contextmanager
    def writing_after(self, plan: Callable[[], T]) -> Iterator[tuple[T, int]]:
        """Plan while others may write, which leaves them their turn, and plan again only if one of them did."""
        seen = Revision.latest()
        planned = plan()
        with self.writing() as revision:
            yield planned if revision == seen + 1 else plan(), revision

    def finish(self, **result: Any) -> None:
        """Call it in the transaction that stores the work, so that the work cannot be done twice."""
        self._renew(status=Job.Status.DONE, progress=1, result=result, failure={}, finished_at=timezone.now())

    @contextmanager
    def beating(self) -> Iterator[None]:
        stopped = threading.Event()
        thread = threading.Thread(target=self._beat, args=[stopped], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _beat(self, stopped: threading.Event) -> None:
        while not stopped.wait(settings.HEARTBEAT_SECONDS):
            try:
                self._held.update(heartbeat_at=timezone.now())
            except Error as error:
                log.warning("Job %s missed a heartbeat: %s", self.job.pk, error)
                connection.close()
        connection.close()

    def _renew(self, **fields: Any) -> None:
        if not self._held.update(heartbeat_at=timezone.now(), **fields):
            raise LeaseLost
