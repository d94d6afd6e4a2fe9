"""Bringing stored samples up to date after their history or the law has changed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.db.models import QuerySet

from foodrisk.actions.appraisal import appraise
from foodrisk.actions.merging import PART_SAMPLES
from foodrisk.actions.monitors import attend_monitors
from foodrisk.actions.storing import store
from foodrisk.models import Actor, AuditEntry, Dataset, Reading, Sample, Upload
from foodrisk.pipeline.lease import Lease
from foodrisk.queries.limits import limit_table
from foodrisk.queries.records import Records, load_records


def apply_withdrawal(lease: Lease) -> None:
    upload = Upload.objects.get(jobs=lease.job)
    asked = upload.history.filter(action=AuditEntry.Action.UPLOAD_WITHDRAWN).first() or AuditEntry()
    samples = Sample.objects.filter(pk__in=Reading.objects.filter(upload=upload).values("sample_id"))
    reappraise(lease, samples, actor=asked.user or asked.key, reason=asked.reason, upload=upload)


def parts_by_dataset(samples: QuerySet[Sample]) -> Iterator[tuple[Dataset, list[int]]]:
    for dataset in Dataset.objects.all():
        ids = list(samples.filter(dataset=dataset).order_by("id").values_list("id", flat=True))
        for first in range(0, len(ids), PART_SAMPLES):
            yield dataset, ids[first : first + PART_SAMPLES]


def reappraise(lease: Lease, samples: QuerySet[Sample], *, actor: Actor, **cause: Any) -> None:
    parts = list(parts_by_dataset(samples))
    for done, (dataset, ids) in enumerate(parts):
        lease.report(done / len(parts))
        with lease.writing_after(partial(_plan, ids)) as ((before, after), revision):
            store(
                before, after, dataset_id=dataset.pk, revision=revision, actor=actor, dataset_slug=dataset.slug, **cause
            )
    with lease.writing():
        for dataset in {dataset for dataset, _ in parts}:
            attend_monitors(dataset)
        lease.finish()


def _plan(ids: list[int]) -> tuple[Records, Records]:
    before = load_records(ids)
    return before, appraise(before, limit_table())
