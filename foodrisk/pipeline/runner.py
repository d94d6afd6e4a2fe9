"""Claims a job and does it. A job that is delivered twice is claimed once."""

import logging
import time
from collections.abc import Callable

from foodrisk.actions.jobs import give_up_or_retry
from foodrisk.models import Job
from foodrisk.pipeline.editions import rejudge
from foodrisk.pipeline.importing import import_upload
from foodrisk.pipeline.lease import JobFailed, Lease, LeaseLost
from foodrisk.pipeline.notifying import notify_target
from foodrisk.pipeline.reappraising import apply_withdrawal
from foodrisk.pipeline.scoring import score_monitor
from foodrisk.pipeline.training import train_monitor
from foodrisk.pipeline.tuning import tune_monitor

log = logging.getLogger(__name__)

WORK: dict[str, Callable[[Lease], None]] = {
    Job.Kind.IMPORT: import_upload,
    Job.Kind.WITHDRAW: apply_withdrawal,
    Job.Kind.SCORE: score_monitor,
    Job.Kind.TRAIN: train_monitor,
    Job.Kind.TUNE: tune_monitor,
    Job.Kind.REJUDGE: rejudge,
    Job.Kind.NOTIFY: notify_target,
}


def run_claimed(lease: Lease) -> None:
    job, started = lease.job, time.monotonic()
    try:
        with lease.beating():
            WORK[job.kind](lease)
    except LeaseLost:
        log.info("Job %s was cancelled or taken over", job)
    except JobFailed as expected:
        log.info("Job %s failed: %s", job, expected.failure)
        give_up_or_retry(job, expected.failure, retry=False)
    except Exception as error:
        log.exception("Job %s crashed", job)
        give_up_or_retry(job, {"code": "crashed", "error": type(error).__name__}, retry=True)
    else:
        log.info("Job %s done in %.1f s", job, time.monotonic() - started)
