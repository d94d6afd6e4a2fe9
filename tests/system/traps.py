"""Runs inside a worker. A file named KIND-MOMENT in the traps folder holds the next job of that kind there.

`reporting` is between two transactions, with some of the work done. `committing` is inside the transaction that has
written an import's second part, or a job's result. The worker that is caught adds its process id to the file's name,
and waits for as long as that file exists.
"""

import os
import time
from contextlib import contextmanager

from django.conf import settings

from foodrisk.actions import merging
from foodrisk.models import Upload
from foodrisk.pipeline.lease import Lease

PART_SAMPLES = 40


def pass_by(lease, moment):
    trap = settings.DATA_DIR.parent / "traps" / f"{lease.job.kind}-{moment}"
    try:
        sprung = trap.rename(trap.with_suffix(f".{os.getpid()}"))
    except FileNotFoundError:
        return
    while sprung.exists():
        time.sleep(0.02)


def install():
    merging.PART_SAMPLES = PART_SAMPLES
    report, writing, finish = Lease.report, Lease.writing, Lease.finish

    def trapped_report(lease, progress):
        before = lease._reported_at
        report(lease, progress)
        if progress > 0 and (lease._reported_at != before or lease.job.upload_id):
            pass_by(lease, "reporting")

    @contextmanager
    def trapped_writing(lease):
        with writing(lease) as revision:
            yield revision
            if Upload.objects.filter(jobs=lease.job, position=2 * PART_SAMPLES).exists():
                pass_by(lease, "committing")

    def trapped_finish(lease, **result):
        finish(lease, **result)
        pass_by(lease, "committing")

    Lease.report, Lease.writing, Lease.finish = trapped_report, trapped_writing, trapped_finish
