"""Datasets, and the files that fill them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foodrisk.models.accounts import Actor, ApiKey, User


class Dataset(models.Model):
    slug = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    name = models.CharField(_("name"), max_length=100)
    simulated = models.BooleanField(_("simulated"), default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Upload(models.Model):
    class Status(models.TextChoices):
        PREVIEW = "preview", _("Awaiting confirmation")
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    # The readings of these count for nothing.
    VOID = (Status.FAILED, Status.WITHDRAWN)

    dataset_slug = models.SlugField(max_length=60, allow_unicode=True)
    # Set once the file has been read, so that an unreadable file leaves no empty dataset behind.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="uploads", max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    options = models.JSONField(default=dict, help_text="The file options that it is read with.")
    correction = models.TextField(blank=True, help_text="Why its values supersede stored ones; empty if they do not.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)

    understanding = models.JSONField(default=dict, help_text="How columns, units, foods and dates were read.")
    counts = models.JSONField(default=dict)
    problems = models.JSONField(default=list, help_text="The first problems; counts['problems'] has their number.")
    clashes = models.JSONField(default=list, help_text="Problems of the rows that contradict a stored sample.")
    position = models.PositiveIntegerField(default=0, help_text="How many of its samples are dealt with.")

    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True, blank=True, related_name="+")
    idempotency_key = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key", "idempotency_key"], condition=~models.Q(idempotency_key=""), name="upload_sent_once"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> Actor:
        return self.user or self.key

    @property
    def progress(self) -> float:
        if self.status in (self.Status.DONE, self.Status.WITHDRAWN):
            return 1.0
        return self.position / max(self.counts.get("samples", 0), 1)

    def twins(self) -> list["Upload"]:
        """The standing uploads of the same bytes to the same dataset with the same options, corrections aside."""
        same = {"dataset_slug": self.dataset_slug, "sha256": self.sha256, "correction": ""}
        standing = Upload.objects.filter(**same).exclude(status__in=(*self.VOID, self.Status.PREVIEW))
        # Compared here, since SQLite compares JSON as text and a restored backup may order its keys otherwise.
        return [upload for upload in standing.defer("understanding", "problems") if upload.options == self.options]

    def read(self) -> bytes:
        with self.file.storage.open(self.file.name or "", "rb") as original:
            return original.read()


class RememberedMapping(models.Model):
    """The corrections last made to a file with these headers."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    signature = models.CharField(max_length=64, db_index=True)
    options = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "signature"], name="one_mapping_per_headers")]

    def __str__(self) -> str:
        return self.signature
