"""Gathering new alerts into one job for each of the operator's targets."""

import re
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from foodrisk.actions.jobs import enqueue
from foodrisk.actions.ledger import writing
from foodrisk.models import Alert, Job, Upload
from foodrisk.queries.casework import UNFINISHED

# Alerts are gathered until none has come for a moment and no import is running, but never for long.
QUIET = timedelta(seconds=10)
LONGEST_GATHERING = timedelta(minutes=5)


def targets() -> dict[str, str]:
    """Each address under a name such as "mailtos 1", which is all that jobs and logs ever hold of it.

    The name outlasts a mended password or token, so what waited for the target still reaches it.
    """
    named, seen = {}, Counter[str]()
    for address in settings.NOTIFY_URLS:
        scheme = found[0].lower() if (found := re.match(r"[A-Za-z][A-Za-z0-9]*(?=://)", address)) else "unknown"
        seen[scheme] += 1
        named[f"{scheme} {seen[scheme]}"] = address
    return named


def newsworthy() -> QuerySet[Alert]:
    """Loaded history and simulated data are never announced, nor is an alert that has lapsed or been closed."""
    return Alert.objects.filter(UNFINISHED, backfilled=False, standing=True, dataset__simulated=False)


def queue_notifications() -> None:
    """Cheap when there is no news, and safe to call from several processes.

    A group of alerts shares one `notified_at`, and a job lists the groups that its target has yet to hear of.
    """
    if not settings.NOTIFY_URLS:
        return
    now = timezone.now()
    news = newsworthy().filter(notified_at=None, end__gte=now.date() - timedelta(days=2 * Alert.BACKFILL_DAYS))
    raised = news.aggregate(first=Min("created_at"), last=Max("created_at"))
    if raised["first"] is None:
        return
    more_coming = raised["last"] > now - QUIET or Upload.objects.filter(status=Upload.Status.RUNNING).exists()
    if more_coming and raised["first"] > now - LONGEST_GATHERING:
        return
    with writing():
        if news.update(notified_at=now):
            for target in targets():
                _add_group(target, now.isoformat())


def _add_group(target: str, group: str) -> None:
    """A target that is down gets one message when it is back, however many groups have gathered."""
    waiting = Job.objects.filter(kind=Job.Kind.NOTIFY, status=Job.Status.QUEUED, params__target=target)
    job = waiting.first()
    if not (job and waiting.filter(pk=job.pk).update(params=job.params | {"groups": [*job.params["groups"], group]})):
        enqueue(Job.Kind.NOTIFY, target=target, groups=[group])
