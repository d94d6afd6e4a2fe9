"""What an edition changes: shown before it is applied, and carried out after."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet

from foodrisk.actions.appraisal import appraise
from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import Limit, series_of
from foodrisk.models import AuditEntry, Edition, Reading, Sample
from foodrisk.pipeline.lease import Lease
from foodrisk.pipeline.reappraising import parts_by_dataset, reappraise
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.limits import limit_table
from foodrisk.queries.records import load_records

EXAMPLES = 200


@dataclass(frozen=True)
class LimitChange:
    food: str
    hazard: str
    before: Limit | None
    after: Limit | None


@dataclass(frozen=True)
class EditionPreview:
    limits: list[LimitChange]
    samples: int  # how many stored samples it would govern
    sample_verdicts: Counter[tuple[str, str]]  # by (before, after), where they differ
    reading_verdicts: Counter[tuple[str, str]]
    examples: list[
        dict[str, Any]
    ]  # readings: sample, sample_id, dataset, date, food, hazard, value, limit, before, after


def changed_limits(edition: Edition) -> list[LimitChange]:
    """Against the day before it comes into force. It may be a draft or applied."""
    table = limit_table() if edition.applied_at else limit_table(edition)
    days = edition.in_force_from - timedelta(days=1), edition.in_force_from
    series = series_of(edition.limits[0]["hazard"])
    changes = [
        LimitChange(food, hazard, *(table.limit(food, hazard, day) for day in days))
        for food in FOODS
        for hazard in HAZARDS
        if series_of(hazard) == series
    ]
    return [c for c in changes if (c.before and c.before.value) != (c.after and c.after.value)]


def preview_edition(edition: Edition) -> EditionPreview:
    """Simulated samples are left out of it once there are real ones."""
    limits, governed = changed_limits(edition), SampleFilter(queryset=_governed(edition).filter(withdrawn=False)).qs
    table = limit_table() if edition.applied_at else limit_table(edition)
    preview = EditionPreview(limits, governed.count(), Counter(), Counter(), [])
    for dataset, ids in parts_by_dataset(governed.filter(food__in={change.food for change in limits})):
        before = load_records(ids)
        after = appraise(before, table)
        pairs = zip(before.samples["verdict"], after.samples["verdict"], strict=True)
        preview.sample_verdicts.update(pair for pair in pairs if pair[0] != pair[1])
        readings = after.readings.assign(before=before.readings["verdict"], after=after.readings["verdict"])
        moved = readings[(readings["before"] != readings["after"]) & readings["state"].isin(Reading.STANDING)]
        preview.reading_verdicts.update(zip(moved["before"], moved["after"], strict=True))
        for reading in moved.head(EXAMPLES - len(preview.examples)).to_dict("records"):
            sample = after.samples.iloc[reading["sample"]]
            preview.examples.append(
                {"sample": int(sample["id"]), "sample_id": sample["code"], "dataset": dataset}
                | {name: sample[name] for name in ("date", "food")}
                | {name: reading[name] for name in ("hazard", "value", "limit", "before", "after")}
            )
    return preview


def rejudge(lease: Lease) -> None:
    edition = Edition.objects.get(pk=lease.job.params["edition"])
    applied = AuditEntry.objects.get(pk=lease.job.params["entry"])
    reappraise(lease, _governed(edition), actor=applied.user or applied.key, reason=edition.standard)


def _governed(edition: Edition) -> QuerySet[Sample]:
    day = edition.in_force_from
    return Sample.objects.filter(Q(production_date__gte=day) | Q(production_date=None, date__gte=day))
