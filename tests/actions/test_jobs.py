from datetime import timedelta

import pytest
from django.utils import timezone

from foodrisk.actions import jobs, merging
from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions
from foodrisk.models import Alert, Job, Reading, Sample
from foodrisk.pipeline import importing
from foodrisk.pipeline.duty import DUTY
from foodrisk.pipeline.lease import Lease, LeaseLost
from tests.support import run_jobs

pytestmark = pytest.mark.django_db

FIVE_FAILURES = "sample_id,date,food,Cd (mg/kg)\n" + "".join(f"S{n},2024-03-01,wheat,0.5\n" for n in range(5))


@pytest.fixture
def job():
    data = FIVE_FAILURES.encode()
    return receive_upload(actor=None, dataset_slug="d", name="f.csv", data=data, options=FileOptions()).jobs.get()


@pytest.fixture
def failing_writes(monkeypatch):
    """Imports go in parts of two samples, and every part after the first fails until the fault is cleared."""
    monkeypatch.setattr(merging, "PART_SAMPLES", 2)
    store, fault = importing.store, {"on": True}

    def store_or_fail(*args, **kwargs):
        store(*args, **kwargs)
        if fault["on"] and Sample.objects.count() > 2:
            raise OSError("disk full")

    monkeypatch.setattr(importing, "store", store_or_fail)
    return fault


def stored():
    return (
        Sample.objects.standing().count(),
        Reading.objects.standing().count(),
        Alert.objects.filter(status="open").count(),
    )


def test_a_job_delivered_twice_runs_once(job):
    DUTY.run(job.pk)
    DUTY.run(job.pk)
    job.refresh_from_db()
    assert (job.status, job.attempts, stored()) == ("done", 1, (5, 5, 5))


def test_a_silent_worker_loses_its_job_and_can_no_longer_write(job):
    silent = Lease.claim(job.pk)
    assert Lease.claim(job.pk) is None
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(seconds=31))
    jobs.sweep()
    assert Lease.claim(job.pk) is not None
    with pytest.raises(LeaseLost), silent.writing():
        pass


def test_an_interrupted_import_resumes_after_its_last_part(job, failing_writes):
    DUTY.run(job.pk)
    assert stored() == (2, 2, 2)
    failing_writes["on"] = False
    DUTY.run(job.pk)
    job.upload.refresh_from_db()
    assert (job.upload.status, job.upload.counts["new"], job.upload.counts["unchanged"]) == ("done", 5, 0)
    assert (stored(), Reading.objects.count()) == ((5, 5, 5), 5)


def test_an_import_that_keeps_failing_leaves_no_half_file_and_can_be_retried(job, failing_writes):
    for _ in range(jobs.MAX_ATTEMPTS):
        DUTY.run(job.pk)
    run_jobs()
    job.refresh_from_db()
    assert (job.status, job.upload.status, stored()) == ("failed", "failed", (0, 0, 0))
    assert "OSError" in job.message

    failing_writes["on"] = False
    jobs.retry_job(actor=None, job=job)
    run_jobs()
    assert (stored(), Reading.objects.count()) == ((5, 5, 5), 5)


def test_a_worker_that_keeps_beating_keeps_its_job(job):
    lease = Lease.claim(job.pk)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(seconds=31))
    with lease.writing():
        pass
    jobs.sweep()
    assert Job.objects.get().status == "running"


def test_a_stalled_job_is_offered_again_within_a_minute_until_its_attempts_run_out(job):
    for _ in range(jobs.MAX_ATTEMPTS):
        assert Lease.claim(job.pk)
        last_beat = timezone.now() - jobs.STALLED_AFTER
        Job.objects.update(heartbeat_at=last_beat)
        jobs.sweep()
        job.refresh_from_db()
        assert job.wake_at < last_beat + timedelta(seconds=50)
    assert (job.status, job.message) == ("failed", "The worker stopped answering.")


def test_handing_back_costs_no_attempt_and_shuts_the_old_worker_out(job):
    for _ in range(2 * jobs.MAX_ATTEMPTS):
        stopped = Lease.claim(job.pk)
        jobs.hand_back(stopped.job)
    successor = Lease.claim(job.pk)
    assert successor.job.attempts == stopped.job.attempts == 1
    with pytest.raises(LeaseLost), stopped.writing():
        pass
    jobs.hand_back(stopped.job)
    jobs.give_up_or_retry(stopped.job, {"code": "stalled"}, retry=False)
    assert Job.objects.get().status == "running"


def test_a_job_whose_message_was_lost_is_sent_again_and_then_left_in_peace(job, monkeypatch):
    sent = []
    monkeypatch.setattr(jobs.app, "send_task", lambda name, arguments, queue, **how: sent.append((arguments, queue)))
    Job.objects.update(wake_at=timezone.now())
    jobs.sweep()
    jobs.sweep()
    assert sent == [([job.pk], "verdicts")]
