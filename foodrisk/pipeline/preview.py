"""Reading an upload, and saying what it would do."""

from collections import Counter
from dataclasses import replace
from typing import Any

from foodrisk.actions.merging import COUNTS, Merge, merge, parts_of
from foodrisk.ingest import Batch, FileOptions, Refusal, peek_signature, read_file
from foodrisk.models import RememberedMapping, Upload
from foodrisk.queries.limits import limit_table

REPORT_FIELDS = ["options", "understanding", "counts", "problems", "clashes"]
# The download of rejected rows has them all.
PROBLEMS_KEPT = 1000


def preview_upload(upload: Upload, options: FileOptions | None = None, data: bytes | None = None) -> None:
    """Fill in the report of an upload that awaits confirmation, storing no sample.

    Without `options` it is read with its own and those remembered for its headers; with them, exactly so. A refused
    file has `understanding["refused"]`. `data` is for a dry run's draft, which has no stored file.
    """
    data = upload.read() if data is None else data
    recalled = False
    if options is None:
        options = with_remembered(upload, data, reviewed=upload.pk is not None)
        recalled = options.to_json() != upload.options
    if batch := read_upload(upload, data, options):
        limits = limit_table()
        for part in parts_of(batch):
            add_to_report(upload, merge(upload, part, limits))
    upload.understanding["remembered"] = recalled
    report = {name: getattr(upload, name) for name in REPORT_FIELDS}
    Upload.objects.filter(pk=upload.pk, status=Upload.Status.PREVIEW).update(**report)


def with_remembered(upload: Upload, data: bytes, *, reviewed: bool) -> FileOptions:
    """The upload's options, with the gaps filled from the last mapping made for the same headers.

    Where nobody reviews a preview, only the same dataset's column and food names carry over: equal headers do not
    prove an equal unit or date order.
    """
    given = FileOptions.from_json(upload.options)
    own = RememberedMapping.objects.filter(dataset__slug=upload.dataset_slug)
    usable = RememberedMapping.objects.order_by("-updated_at") if reviewed else own
    try:
        same_headers = {"signature": peek_signature(data, given) if usable.exists() else ""}
    except Refusal:
        return given
    mapping = own.filter(**same_headers).first() or usable.filter(**same_headers).first()
    if mapping is None:
        return given
    known = FileOptions.from_json(mapping.options)
    # A field that the sender maps afresh is no longer read from the column that it came from before.
    remapped = set(given.columns.values()) - {"ignore"}
    columns = {source: field for source, field in known.columns.items() if field not in remapped}
    fills: dict[str, Any] = {"columns": columns | given.columns, "foods": known.foods | given.foods}
    if reviewed:
        fills |= {
            name: getattr(given, name) or getattr(known, name) for name in ("food", "unit", "date_order", "decimal")
        }
    return replace(given, **fills)


def read_upload(upload: Upload, data: bytes, options: FileOptions) -> Batch | None:
    """Read the file and start the upload's report afresh. None if the file is refused."""
    upload.options, upload.clashes = options.to_json(), []
    upload.counts = dict.fromkeys((*COUNTS, "ignored", "rejected", "problems"), 0)
    try:
        batch = read_file(data, options)
    except Refusal as refusal:
        upload.understanding = {"refused": True, "columns": [column.to_json() for column in refusal.columns]}
        upload.problems, upload.counts["problems"] = [refusal.problem.to_json()], 1
        return None
    upload.understanding = batch.understanding()
    upload.problems = [problem.to_json() for problem in batch.problems[:PROBLEMS_KEPT]]
    rows = upload.understanding["rows"]
    upload.counts |= {
        "samples": len(batch.samples),
        "readings": len(batch.readings),
        "ignored": rows["ignored"],
        "rejected": rows["rejected"],
        "problems": len(batch.problems),
    }
    return batch


def add_to_report(upload: Upload, merged: Merge) -> None:
    counts = Counter(upload.counts)
    counts.update(merged.counts, rejected=len(merged.clashes), problems=len(merged.clashes))
    clashes = [problem.to_json() for problem in merged.clashes]
    upload.counts = dict(counts)
    upload.problems = [*upload.problems, *clashes][:PROBLEMS_KEPT]
    upload.clashes = [*upload.clashes, *clashes]
