"""What a Celery worker does when it is woken."""

from foodrisk.celery import RUN_JOB, app
from foodrisk.pipeline.runner import run_job


@app.task(name=RUN_JOB)
def run(job_id: int) -> None:
    run_job(job_id)
