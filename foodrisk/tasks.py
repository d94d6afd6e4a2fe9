"""What a Celery worker does when it is woken."""

from foodrisk.celery import RUN_JOB, app
from foodrisk.pipeline.duty import DUTY


@app.task(name=RUN_JOB)
def run(job_id: int) -> None:
    DUTY.run(job_id)
