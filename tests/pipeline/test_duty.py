"""Workers and their devices. Only the last test needs a GPU; the others simulate one."""

import numpy as np
import pytest
import torch

import detection
from foodrisk.actions.jobs import retry_job
from foodrisk.models import Job, TrainedModel
from foodrisk.pipeline.duty import Duty, ready_device
from foodrisk.simulation import scenario
from tests.support import as_csv, flour_table, run_jobs, send


def test_a_worker_told_to_use_a_missing_gpu_stops_with_advice(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert ready_device() == "cpu"
    monkeypatch.setenv("FOODRISK_DEVICE", "cuda")
    with pytest.raises(SystemExit, match=r"no usable GPU.*FOODRISK_DEVICE"):
        ready_device()


def test_running_out_of_gpu_memory_is_a_clear_failure_that_can_be_retried(db, monkeypatch):
    def exhausted(*args, **kwargs):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    send(as_csv(flour_table(220)))
    job = Job.objects.get(kind="train")
    with monkeypatch.context() as gpu:
        gpu.setattr(torch.Tensor, "backward", exhausted)
        Duty().run(job.pk)
    job.refresh_from_db()
    assert (job.status, TrainedModel.objects.count()) == ("failed", 0)
    assert "ran out of memory" in job.message

    retry_job(actor=None, job=job)
    run_jobs("train")
    assert TrainedModel.objects.count() == 1


def test_a_worker_that_is_leaving_claims_nothing(db):
    send(as_csv(flour_table(220)))
    job, duty = Job.objects.get(kind="train"), Duty()
    duty.leave(grace_seconds=0)
    duty.run(job.pk)
    job.refresh_from_db()
    assert (job.status, job.attempts) == ("queued", 0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_trained_on_a_gpu_scores_the_same_on_a_cpu():
    data = scenario(5, rows=1500).data
    series = {"values": data.values, "censored": data.censored, "dates": data.dates}
    on_gpu = detection.MSTUAD(device="cuda").fit(**series)
    on_cpu = detection.load(on_gpu.to_bytes(), device="cpu")
    assert (on_gpu.device, on_cpu.device) == ("cuda", "cpu")
    np.testing.assert_allclose(on_cpu.score(**series), on_gpu.score(**series), rtol=1e-2, atol=1e-2)
