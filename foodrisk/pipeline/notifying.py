"""Telling one target of its new alerts, through Apprise."""

import logging
from datetime import datetime, timedelta

import apprise
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from foodrisk.actions.notifications import newsworthy, targets
from foodrisk.models import Alert, Job
from foodrisk.pipeline.lease import JobFailed, Lease
from foodrisk.queries.casework import LEGAL, queue

log = logging.getLogger(__name__)

# Apprise's own messages quote addresses, which hold passwords and tokens.
logging.getLogger("apprise").propagate = False

ALERTS_LISTED = 20
# The longest that a target which does not answer keeps the scoring queue waiting.
TIMEOUT_SECONDS = 20
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=10)
# Some services count the title, and their own framing, as part of the body.
FRAMING_BYTES = 50


def notify_target(lease: Lease) -> None:
    """A message that is not taken is tried again, ever more slowly, for as long as the target is configured."""
    job = lease.job
    job.refresh_from_db(fields=["params"])  # A group may have joined it while it was being claimed.
    target = job.params["target"]
    if target not in targets():
        raise JobFailed("unavailable", detail=f"FOODRISK_NOTIFY_URLS: {target}")
    alerts = newsworthy().filter(notified_at__in=[datetime.fromisoformat(group) for group in job.params["groups"]])
    count = alerts.count()
    outcome = _send(targets()[target], alerts) if count else "success"
    if outcome == "success":
        lease.finish(alerts=count)
        return
    failures = job.params.get("failures", 0)
    wait = min(FIRST_WAIT * 2 ** min(failures, 10), LONGEST_WAIT)
    log.warning("The notification target %s did not take its message (%s); next try in %s", target, outcome, wait)
    with lease.writing():
        Job.objects.filter(pk=job.pk).update(
            status=Job.Status.QUEUED,
            # Attempts are rationed for crashes; an outage elsewhere must not use them up.
            attempts=0,
            params=job.params | {"failures": failures + 1},
            failure={"code": "undelivered", "target": target},
            wake_at=timezone.now() + wait,
        )


def _send(address: str, alerts: QuerySet[Alert]) -> str:
    """One word for the outcome, with nothing of the address in it."""
    services = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Foodrisk", app_desc="Foodrisk"))
    if not services.add(address):
        return "invalid address"
    with translation.override(settings.NOTIFY_LANGUAGE):
        title, body = _message(alerts, min(service.body_maxlen for service in services))
    result = services.notify(
        body, title, apprise.NotifyType.WARNING, body_format=apprise.NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS
    )
    return result.status.name.lower()


def _message(alerts: QuerySet[Alert], most_bytes: int) -> tuple[str, str]:
    """Exceedances first, and as many alerts as the service has room for."""
    total, legal = alerts.count(), alerts.filter(LEGAL).count()
    title = _("Foodrisk has new alerts. Exceedances: %(legal)s. Statistical warnings: %(statistical)s.")
    title %= {"legal": legal, "statistical": total - legal}
    listed = [_paragraph(alert) for alert in queue(alerts).select_related("dataset").defer("evidence")[:ALERTS_LISTED]]
    while True:
        rest = _("More alerts: %(count)s.") % {"count": total - len(listed)} + _link("")
        body = "\n\n".join(listed if len(listed) == total else [*listed, rest])
        if not listed or len((title + body).encode()) + FRAMING_BYTES <= most_bytes:
            return title, body
        listed.pop()


def _paragraph(alert: Alert) -> str:
    caution = "" if alert.is_legal else _("A statistical warning proves no violation.")
    # On one line, so that a sample's id cannot pose as another paragraph.
    return " ".join(f"[{alert.dataset.name}] {alert.summary} {caution}".split()) + _link(f"{alert.pk}/")


def _link(path: str) -> str:
    return f"\n{settings.PUBLIC_URL}/alerts/{path}" if settings.PUBLIC_URL else ""
