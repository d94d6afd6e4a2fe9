"""Background work. The row is the truth; the broker only wakes a worker."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foodrisk.domain.text import N_
from foodrisk.models.datasets import Upload
from foodrisk.models.monitors import Monitor

FAILURES = {
    "too_little_history": N_("Training needs %(needed)s samples with results, and this series has %(found)s."),
    "nothing_to_plant": N_("Too few results are above their detection limits to compare settings on."),
    "out_of_memory": N_("The worker ran out of memory. Free some on its machine or GPU, then try again."),
    "unavailable": N_("The worker cannot do this as it is set up: %(detail)s"),
    "model_damaged": N_("The model's file has been damaged or replaced. Train another model and activate it."),
    "unreadable": N_("The file could not be read."),
    "undelivered": N_("The notification target %(target)s did not take the message. It will be tried again."),
    "stalled": N_("The worker stopped answering."),
    "crashed": N_("The work stopped on an unexpected error (%(error)s). The worker's log has the details."),
}


class Job(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import", _("Import")
        WITHDRAW = "withdraw", _("Withdrawal")
        REJUDGE = "rejudge", _("Applying an edition")
        SCORE = "score", _("Scoring")
        TRAIN = "train", _("Training")
        TUNE = "tune", _("Settings search")
        NOTIFY = "notify", _("Notification")

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)
    # Apart, so that training never delays a verdict or a score.
    QUEUES = {
        "verdicts": (Kind.IMPORT, Kind.WITHDRAW, Kind.REJUDGE),
        "scoring": (Kind.SCORE, Kind.NOTIFY),
        "training": (Kind.TRAIN, Kind.TUNE),
    }

    kind = models.CharField(max_length=10, choices=Kind)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, blank=True, related_name="jobs")
    monitor = models.ForeignKey(Monitor, models.CASCADE, null=True, blank=True, related_name="jobs")
    params = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    result = models.JSONField(default=dict)
    failure = models.JSONField(default=dict, help_text="A code of FAILURES with its parameters.")
    created_at = models.DateTimeField(default=timezone.now)
    wake_at = models.DateTimeField(default=timezone.now, help_text="When to tell the broker again, if still queued.")
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def queue(self) -> str:
        return next(name for name, kinds in self.QUEUES.items() if self.kind in kinds)

    @property
    def message(self) -> str:
        """Why it failed, or last had to be tried again."""
        return gettext(FAILURES[self.failure["code"]]) % self.failure if self.failure else ""


class Worker(models.Model):
    """A worker process's latest sign of life."""

    name = models.CharField(max_length=200, unique=True)
    queues = models.JSONField()
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
