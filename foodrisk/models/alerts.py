"""Exceedances and statistical warnings, with their casework."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foodrisk.domain.narrative import summarise
from foodrisk.models.accounts import User
from foodrisk.models.datasets import Dataset
from foodrisk.models.monitors import Monitor, TrainedModel
from foodrisk.models.samples import Sample


class Alert(models.Model):
    class Kind(models.TextChoices):
        EXCEEDANCE = "exceedance", _("Exceedance")
        SPIKE = "spike", _("Spike")
        SHIFT = "shift", _("Shift")
        DRIFT = "drift", _("Drift")
        COUPLING_BREAK = "coupling_break", _("Coupling break")

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        CLOSED = "closed", _("Closed")
        # The data stopped supporting it before anyone had worked on it.
        LAPSED = "lapsed", _("Lapsed")

    class Resolution(models.TextChoices):
        CONFIRMED = "confirmed", _("Confirmed")
        FALSE_ALARM = "false_alarm", _("False alarm")
        DATA_ERROR = "data_error", _("Data error")

    # An alert that ended longer than this before it was raised is history, not news.
    BACKFILL_DAYS = 90

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="alerts")
    kind = models.CharField(max_length=15, choices=Kind)
    food = models.CharField(max_length=20)
    sample = models.OneToOneField(Sample, models.CASCADE, null=True, blank=True, related_name="alert")
    monitor = models.ForeignKey(Monitor, models.CASCADE, null=True, blank=True, related_name="alerts")
    model = models.ForeignKey(TrainedModel, models.CASCADE, null=True, blank=True, related_name="+")
    start = models.DateField()
    end = models.DateField()
    hazards = models.JSONField(help_text="Most responsible first.")
    hazard_mask = models.IntegerField()
    severity = models.FloatField(
        null=True, help_text="The value as a multiple of its limit, or the score less its threshold."
    )
    facts = models.JSONField(help_text="What its sentences are made of; see domain.narrative.")
    evidence = models.JSONField(default=dict, help_text="An episode's traces, graphs and samples.")
    standing = models.BooleanField(default=True, help_text="Whether today's data and model still raise it.")
    backfilled = models.BooleanField(default=False)

    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    resolution = models.CharField(max_length=12, choices=Resolution, blank=True)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    due = models.DateField(null=True, blank=True)
    reviewed = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=0, help_text="Moves with each review and each further failure.")

    created_at = models.DateTimeField(default=timezone.now)
    notified_at = models.DateTimeField(null=True, blank=True)
    revision = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(kind="exceedance", sample__isnull=False, monitor__isnull=True)
                | (~models.Q(kind="exceedance") & models.Q(sample__isnull=True, monitor__isnull=False)),
                name="alert_is_legal_or_statistical",
            ),
        ]
        indexes = [
            models.Index(fields=["status", "backfilled", "end"], name="alert_queue"),
            models.Index(fields=["end", "id"], name="alert_end"),
            models.Index(fields=["revision", "id"], name="alert_revision"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.start}"

    @property
    def is_legal(self) -> bool:
        return self.kind == self.Kind.EXCEEDANCE

    @property
    def summary(self) -> str:
        return summarise(self.kind, self.facts, gettext)
