"""Who changed what, when and why."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foodrisk.models.accounts import ApiKey, User
from foodrisk.models.alerts import Alert
from foodrisk.models.datasets import Upload
from foodrisk.models.monitors import Monitor
from foodrisk.models.samples import Sample


class Revision(models.Model):
    """One row, counting writes. See actions.ledger.writing."""

    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)

    @classmethod
    def latest(cls) -> int:
        return cls.objects.values_list("number", flat=True).first() or 0


class AuditEntry(models.Model):
    class Action(models.TextChoices):
        UPLOAD_SENT = "upload.sent", _("File sent")
        UPLOAD_WITHDRAWN = "upload.withdrawn", _("Upload withdrawn")
        UPLOAD_DOWNLOADED = "upload.downloaded", _("Original file downloaded")
        SAMPLE_CHANGED = "sample.changed", _("Sample changed")
        ALERT_ACKNOWLEDGED = "alert.acknowledged", _("Acknowledged")
        ALERT_ASSIGNED = "alert.assigned", _("Assigned")
        ALERT_DUE_SET = "alert.due_set", _("Due date set")
        ALERT_COMMENTED = "alert.commented", _("Comment")
        ALERT_CLOSED = "alert.closed", _("Closed")
        ALERT_REOPENED = "alert.reopened", _("Reopened")
        ALERT_LAPSED = "alert.lapsed", _("No longer raised by the data")
        ALERT_RAISED_AGAIN = "alert.raised_again", _("Raised again by the data")
        MONITOR_CREATED = "monitor.created", _("Monitor created")
        MONITOR_CHANGED = "monitor.changed", _("Monitor changed")
        MODEL_ACTIVATED = "model.activated", _("Model activated")
        JOB_REQUESTED = "job.requested", _("Job requested")
        JOB_CANCELLED = "job.cancelled", _("Job cancelled")
        EDITION_DRAFTED = "edition.drafted", _("Edition of limits drafted")
        EDITION_APPLIED = "edition.applied", _("Edition of limits applied")
        DATASET_CHANGED = "dataset.changed", _("Dataset changed")
        DATASET_REMOVED = "dataset.removed", _("Dataset removed")
        USER_CREATED = "user.created", _("User created")
        USER_CHANGED = "user.changed", _("User changed")
        KEY_CREATED = "key.created", _("API key created")
        KEY_REVOKED = "key.revoked", _("API key revoked")

    at = models.DateTimeField(default=timezone.now)
    revision = models.BigIntegerField(default=0)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True, blank=True, related_name="+")
    action = models.CharField(max_length=30, choices=Action, db_index=True)
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict)
    # An entry outlives its subject.
    dataset_slug = models.CharField(max_length=60, blank=True)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="history")
    sample = models.ForeignKey(Sample, models.SET_NULL, null=True, blank=True, related_name="history")
    alert = models.ForeignKey(Alert, models.SET_NULL, null=True, blank=True, related_name="history")
    monitor = models.ForeignKey(Monitor, models.SET_NULL, null=True, blank=True, related_name="history")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.action} at {self.at}"

    @property
    def who(self) -> str:
        return str(self.user or self.key or "Foodrisk")
