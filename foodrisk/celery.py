"""The Celery application. Messages carry a job's id and nothing else."""

import os
from collections.abc import Iterable

from celery import Celery
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "foodrisk.settings")

RUN_JOB = "foodrisk.run_job"

# The embedded broker is polled, and kombu takes this only as a class attribute.
Transport.polling_interval = 0.1

app = Celery("foodrisk", include=["foodrisk.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    # A message that is lost is sent again by the sweep, so a sender never waits for the broker.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)


def declare_queues(names: Iterable[str]) -> None:
    """Create the embedded broker's tables and queues once, before several processes would race to."""
    if app.conf.broker_url.startswith("sqla+"):
        with app.connection_for_write() as broker:
            for name in names:
                broker.default_channel.queue_declare(name)
