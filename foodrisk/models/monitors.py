"""Series to watch, their trained models and their scores."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foodrisk.models.datasets import Dataset
from foodrisk.models.samples import Sample, SampleQuerySet


class Monitor(models.Model):
    class Detector(models.TextChoices):
        MSTUAD = "mstuad", _("MSTUAD")
        MSTUAD_PAPER = "mstuad-paper", _("MSTUAD as published")
        MSDG = "msdg", _("MSDG")

    NARROWED_BY = ("region", "stage", "producer")
    MIN_SAMPLES = 200
    ALERT_RATES = (1, 2, 4, 6, 12, 24)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="monitors")
    food = models.CharField(max_length=20)
    region = models.CharField(max_length=200, blank=True)
    stage = models.CharField(max_length=200, blank=True)
    producer = models.CharField(max_length=200, blank=True)

    detector = models.CharField(_("detector"), max_length=20, choices=Detector, default=Detector.MSTUAD)
    settings = models.JSONField(default=dict, blank=True, help_text="What a search found better than the defaults.")
    alerts_per_year = models.PositiveSmallIntegerField(_("alerts a year"), default=4)
    retrain_days = models.PositiveSmallIntegerField(_("retrain every (days)"), null=True, blank=True)
    active_model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, blank=True, related_name="+")
    threshold = models.FloatField(null=True, blank=True, help_text="The one that the stored alerts were raised at.")
    stale_from = models.DateField(null=True, blank=True, help_text="Scores from this day on await the worker.")
    revision = models.BigIntegerField(default=0, help_text="Moves whenever its scores go stale.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "food", "region", "stage", "producer"], name="one_monitor_per_series"
            )
        ]

    def __str__(self) -> str:
        return " / ".join([self.dataset.slug, *self.scope.values()])

    @property
    def scope(self) -> dict[str, str]:
        """The sample fields that choose its series."""
        return {"food": self.food} | {name: getattr(self, name) for name in self.NARROWED_BY if getattr(self, name)}

    def samples(self) -> SampleQuerySet:
        return Sample.objects.market().filter(dataset_id=self.dataset_id, **self.scope)


class TrainedModel(models.Model):
    monitor = models.ForeignKey(Monitor, models.CASCADE, related_name="trained_models")
    file = models.FileField(upload_to="models", max_length=200)
    sha256 = models.CharField(max_length=64)
    detector = models.CharField(max_length=20, choices=Monitor.Detector)
    settings = models.JSONField()
    hazards = models.JSONField(help_text="The codes of its variables, in order.")
    thresholds = models.JSONField(help_text="For each number of alerts a year that may be chosen.")
    samples = models.PositiveIntegerField()
    trained_from = models.DateField()
    trained_until = models.DateField()
    seconds = models.FloatField()
    device = models.CharField(max_length=20)
    comparison = models.JSONField(default=dict, help_text="Against the active model and a baseline, on later data.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.detector} {self.pk}"


class Score(models.Model):
    """One day of a monitor's series under its active model."""

    monitor = models.ForeignKey(Monitor, models.CASCADE, related_name="scores", db_index=False)
    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="+")
    date = models.DateField()
    value = models.FloatField(help_text="The highest score of the day's samples.")
    steps = models.JSONField(help_text="Each sample's score, in order of id.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["monitor", "date"], name="one_score_per_day")]

    def __str__(self) -> str:
        return f"{self.date}: {self.value:.2f}"
