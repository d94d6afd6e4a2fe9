"""Whether everything that an installation needs is running."""

from datetime import timedelta

from django.conf import settings
from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from foodrisk.celery import broker_answers
from foodrisk.models import Job, Worker

# The scheduler records itself among the workers, with this as its one queue.
SCHEDULER = "scheduler"
DUTIES = (*Job.QUEUES, SCHEDULER)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=settings.STALL_SECONDS))


def staffing() -> dict[str, int]:
    """How many live processes serve each queue, and how many schedule."""
    served = [queue for worker in live_workers() for queue in worker.queues]
    return {duty: served.count(duty) for duty in DUTIES}


def readiness() -> dict[str, bool]:
    try:
        staff = staffing()
    except Error:
        return {"database": False}
    return {"database": True, "broker": broker_answers(), **{duty: count > 0 for duty, count in staff.items()}}
