"""From an upload's bytes to stored verdicts: the one path of the page, the API and `load`."""

from functools import partial

from django.utils import timezone

from foodrisk.actions.merging import Merge, Part, merge, parts_of
from foodrisk.actions.monitors import attend_monitors
from foodrisk.actions.storing import store
from foodrisk.ingest import Batch, FileOptions, read_file
from foodrisk.models import Dataset, RememberedMapping, Upload
from foodrisk.pipeline.lease import JobFailed, Lease
from foodrisk.pipeline.preview import REPORT_FIELDS, add_to_report, read_upload, with_remembered
from foodrisk.queries.limits import limit_table


def import_upload(lease: Lease) -> None:
    """Store the file part by part. An attempt that dies is resumed after the last part that it stored."""
    upload = Upload.objects.get(jobs=lease.job)
    data = upload.read()
    batch = read_file(data, FileOptions.from_json(upload.options)) if upload.position else _begin(lease, upload, data)
    dataset = Dataset.objects.get(uploads=upload)
    cause = {"upload": upload, "reason": upload.correction, "dataset_slug": dataset.slug}
    for part in parts_of(batch, upload.position):
        with lease.writing_after(partial(_plan, upload, part)) as (merged, revision):
            if not Upload.objects.filter(pk=upload.pk, status=Upload.Status.RUNNING).exists():
                break  # Withdrawn with its twin.
            store(merged.before, merged.after, dataset_id=dataset.pk, revision=revision, actor=upload.actor, **cause)
            add_to_report(upload, merged)
            upload.position = part.end
            upload.save(update_fields=["position", *REPORT_FIELDS])
        lease.report(upload.progress)
    with lease.writing():
        running = Upload.objects.filter(pk=upload.pk, status=Upload.Status.RUNNING)
        running.update(status=Upload.Status.DONE, finished_at=timezone.now())
        attend_monitors(dataset)
        lease.finish()


def _plan(upload: Upload, part: Part) -> Merge:
    return merge(upload, part, limit_table())


def _begin(lease: Lease, upload: Upload, data: bytes) -> Batch:
    queued = Upload.objects.filter(pk=upload.pk, status=Upload.Status.QUEUED)
    queued.update(status=Upload.Status.RUNNING)
    # What was previewed is imported exactly as it was shown.
    previewed = bool(upload.understanding)
    options = FileOptions.from_json(upload.options) if previewed else with_remembered(upload, data, reviewed=False)
    batch = read_upload(upload, data, options)
    if batch is None or batch.samples.empty:
        upload.save(update_fields=REPORT_FIELDS)
        if batch is None:
            upload.file.delete(save=False)
            upload.save(update_fields=["file"])
        raise JobFailed("unreadable")
    with lease.writing():
        slug = upload.dataset_slug
        upload.dataset, _ = Dataset.objects.get_or_create(slug=slug, defaults={"name": slug})
        upload.save(update_fields=["dataset", *REPORT_FIELDS])
        if options != FileOptions() and not upload.correction:
            RememberedMapping.objects.update_or_create(
                dataset=upload.dataset, signature=batch.signature, defaults={"options": upload.options}
            )
    return batch
