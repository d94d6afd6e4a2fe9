"""What Prometheus scrapes: this process's requests, and the installation's state as the database has it."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping

from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from foodrisk.models import Alert, Job, Monitor, Sample
from foodrisk.queries.readiness import readiness, staffing

log = logging.getLogger("foodrisk.requests")

REGISTRY = CollectorRegistry()
REQUEST_SECONDS = Histogram(
    "foodrisk_request_seconds", "Time to answer a request.", ["route", "status"], registry=REGISTRY
)


def observe_requests(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = respond(request)
        seconds, status = time.perf_counter() - started, response.status_code
        # The route, not the path: every distinct label is kept for as long as the process lives.
        route = "/" + request.resolver_match.route if request.resolver_match else "other"
        REQUEST_SECONDS.labels(route, status).observe(seconds)
        if route != "/healthz":
            facts = {"method": request.method, "path": request.path, "status": status, "seconds": round(seconds, 4)}
            log.info("Request", extra={**facts, "client": request.META.get("REMOTE_ADDR")})
        return response

    return middleware


class Installation(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _gauge("up", "Whether each part answers.", "part", readiness())
        yield _gauge("workers", "Live processes for each queue, and schedulers.", "queue", staffing())

        jobs = GaugeMetricFamily("foodrisk_jobs", "Jobs by kind and status.", labels=["kind", "status"])
        counts = {
            (kind, status): n for kind, status, n in Job.objects.values_list("kind", "status").annotate(Count("id"))
        }
        for kind in Job.Kind.values:
            for status in Job.Status.values:
                jobs.add_metric([kind, status], counts.get((kind, status), 0))
        yield jobs
        waits = {queue: _longest_wait(kinds) for queue, kinds in Job.QUEUES.items()}
        yield _gauge("queue_wait_seconds", "The age of each queue's oldest waiting job.", "queue", waits)

        alerts = Alert.objects.filter(status=Alert.Status.OPEN, dataset__simulated=False)
        by_kind = dict.fromkeys(Alert.Kind.values, 0) | dict(alerts.values_list("kind").annotate(Count("id")))
        yield _gauge("open_alerts", "Open alerts, simulated ones aside.", "kind", by_kind)
        samples = Sample.objects.standing().filter(dataset__simulated=False).count()
        yield GaugeMetricFamily("foodrisk_samples", "Standing samples, simulated ones aside.", samples)
        behind = Monitor.objects.filter(active_model__isnull=False, stale_from__isnull=False).count()
        yield GaugeMetricFamily("foodrisk_monitors_behind", "Monitors with days that await scoring.", behind)


def _longest_wait(kinds: tuple[str, ...]) -> float:
    # A job that waits to be tried again, such as a notification to a target that is down, is not waiting for a worker.
    waiting = Job.objects.filter(status=Job.Status.QUEUED, kind__in=kinds, failure={})
    oldest = waiting.aggregate(at=Min("created_at"))["at"]
    return (timezone.now() - oldest).total_seconds() if oldest else 0


def _gauge(name: str, description: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"foodrisk_{name}", description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


REGISTRY.register(Installation())
ProcessCollector(registry=REGISTRY)
