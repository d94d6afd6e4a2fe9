"""Helpers that tests share: importing text as an upload does, and doing the workers' jobs in this process."""

import numpy as np
import pandas as pd

from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions
from foodrisk.models import Job
from foodrisk.pipeline.duty import DUTY

VERDICT_JOBS = Job.QUEUES["verdicts"]


def run_jobs(*kinds):
    """Do every queued job, or those of some kinds, including the jobs that they queue in turn."""
    queued = Job.objects.filter(status="queued", kind__in=kinds or Job.Kind.values).order_by("id")
    while job := queued.first():
        DUTY.run(job.pk)
        job.refresh_from_db()
        assert job.failure.get("code") != "crashed", f"{job} crashed; the captured log has the traceback"


def send(content, dataset="survey", *, actor=None, correction="", name="file.csv", **options):
    """Import text or bytes and return the finished upload. Training and scoring stay queued."""
    upload = receive_upload(
        actor=actor,
        dataset_slug=dataset,
        name=name,
        data=content.encode() if isinstance(content, str) else content,
        options=FileOptions(**options),
        correction=correction,
    )
    run_jobs(*VERDICT_JOBS)
    upload.refresh_from_db()
    return upload


def flour_table(days=400, *, seed=0, start="2024-01-01", shift=()):
    """Simulated legal flour, a sample a day. Cr follows DON; on the `shift` days Cd is four times higher."""
    noise = np.random.default_rng(seed).normal(size=(days, 4))
    cadmium = 0.012 * np.exp(0.2 * noise[:, 0])
    cadmium[list(shift)] *= 4
    return pd.DataFrame(
        {
            "sample_id": [f"S{day:05}" for day in range(days)],
            "date": pd.date_range(start, periods=days).strftime("%Y-%m-%d"),
            "food": "wheat flour",
            "Cd (mg/kg)": cadmium.round(5),
            "Pb (mg/kg)": (0.03 * np.exp(0.3 * noise[:, 1])).round(5),
            "DON (ug/kg)": (150 * np.exp(0.35 * noise[:, 2])).round(1),
            "Cr (mg/kg)": (0.15 * np.exp(0.3 * noise[:, 2] + 0.08 * noise[:, 3])).round(4),
        }
    )


def as_csv(table):
    return table.to_csv(index=False)
