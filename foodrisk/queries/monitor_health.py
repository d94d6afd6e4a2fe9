"""Whether each monitor is really watching its series, and how well reviewers found it to do."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np
from django.db.models import Count, Max, Q
from django.utils import timezone

from foodrisk.models import Alert, Job, Monitor
from foodrisk.models.samples import HAZARD_BITS, hazards_in
from foodrisk.queries.casework import UNFINISHED
from foodrisk.queries.conditions import matching
from foodrisk.queries.mirror import MIRROR
from foodrisk.queries.rates import Rate

QUIET_DAYS = 30


@dataclass(frozen=True)
class Health:
    monitor: Monitor
    samples: int
    newest: date | None
    unseen: dict[str, int]  # hazards of the series that the active model lacks, with their numbers of samples
    scoring: Job | None  # the latest
    training: Job | None  # the latest training or search
    waiting: int  # alerts that are not closed
    decisions: Counter[str]  # closed alerts, by resolution

    @property
    def quiet_days(self) -> int:
        """How long the series has had no sample, once that is long enough to say."""
        days = (timezone.localdate() - self.newest).days if self.newest else 0
        return days if days > QUIET_DAYS else 0

    @property
    def work(self) -> list[Job]:
        return [job for job in (self.training, self.scoring) if job and job.status in Job.UNFINISHED]

    @property
    def state(self) -> str:
        """`watching`, or what stops it: `untrained`, `too_short`, `training`, `cannot_score`, `scoring` or `quiet`."""
        if self.monitor.active_model_id is None:
            return "training" if self.work else "too_short" if self.samples < Monitor.MIN_SAMPLES else "untrained"
        if self.monitor.stale_from:
            return "cannot_score" if self.scoring and self.scoring.status == Job.Status.FAILED else "scoring"
        return "quiet" if self.quiet_days or not self.samples else "watching"

    @property
    def precision(self) -> Rate:
        """Confirmed alerts among those found real or false. A data error says nothing of the model either way."""
        confirmed = self.decisions[Alert.Resolution.CONFIRMED]
        return Rate(confirmed, confirmed + self.decisions[Alert.Resolution.FALSE_ALARM])


def health_of(monitors: Iterable[Monitor]) -> list[Health]:
    """The monitors come with their `active_model` selected. It takes the same few queries for any number of them."""
    monitors = list(monitors)
    jobs = Job.objects.filter(monitor__in=monitors, kind__in=(Job.Kind.SCORE, *Job.QUEUES["training"]))
    newest = jobs.values("monitor", "kind").annotate(last=Max("id")).values("last")
    latest = {(job.monitor_id, job.queue): job for job in Job.objects.filter(pk__in=newest).order_by("id")}
    decisions: dict[int, Counter[str]] = defaultdict(Counter)
    alerts = Alert.objects.filter(UNFINISHED | Q(status=Alert.Status.CLOSED), monitor__in=monitors)
    for pk, resolution, count in alerts.values_list("monitor_id", "resolution").annotate(Count("id")):
        decisions[pk][resolution] = count

    table, found = MIRROR.table(), []
    for monitor in monitors:
        rows = matching(monitor.samples(), table)
        days, masks = table["date"].to_numpy()[rows], table["tested_mask"].to_numpy()[rows]
        tested = hazards_in(int(np.bitwise_or.reduce(masks)))
        known = monitor.active_model.hazards if monitor.active_model else tested
        found.append(
            Health(
                monitor,
                samples=len(days),
                newest=days.max().item().date() if len(days) else None,
                unseen={code: int(np.count_nonzero(masks & HAZARD_BITS[code])) for code in tested if code not in known},
                scoring=latest.get((monitor.pk, "scoring")),
                training=latest.get((monitor.pk, "training")),
                waiting=decisions[monitor.pk].pop("", 0),
                decisions=decisions[monitor.pk],
            )
        )
    return found
