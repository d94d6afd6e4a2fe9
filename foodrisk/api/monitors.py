"""Monitors, their models and scores, and the jobs of the workers."""

from typing import Any

import django_filters as filters
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Coalesce
from rest_framework import serializers

from foodrisk.api.base import Detail, Listing, ListQuery, sorted_by
from foodrisk.api.fields import Texts
from foodrisk.models import Job, Monitor, Score, TrainedModel
from foodrisk.pipeline.outlook import Outlook, outlook
from foodrisk.queries.filters import FOOD_CHOICES, DatasetFilter, DayFilter, IdFilter
from foodrisk.queries.monitor_health import health_of


class OfMonitorFilter(filters.FilterSet):
    """A monitor that is named is shown even if it is simulated and there are real ones."""

    def __init__(self, data: dict[str, str], queryset: QuerySet[Any]) -> None:
        super().__init__(data, queryset)
        if "monitor" in data and "dataset" not in data:
            del self.filters["dataset"]


class MonitorFilter(OfMonitorFilter):
    dataset = DatasetFilter(label="Dataset")
    monitor = IdFilter("id", label="Monitor")
    food = filters.ChoiceFilter(choices=FOOD_CHOICES, label="Food")
    region = filters.CharFilter(label="Region")
    stage = filters.CharFilter(label="Stage")
    producer = filters.CharFilter(label="Producer")


class ScoreFilter(OfMonitorFilter):
    dataset = DatasetFilter("monitor__dataset", label="Dataset")
    monitor = IdFilter("monitor__id", label="Monitor")
    food = filters.ChoiceFilter("monitor__food", choices=FOOD_CHOICES, label="Food")
    date_from = DayFilter("date", "gte", label="From")
    date_to = DayFilter("date", "lte", label="To")


class JobFilter(filters.FilterSet):
    dataset = filters.CharFilter("slug", label="Dataset")
    monitor = IdFilter("monitor__id", label="Monitor")
    upload = IdFilter("upload__id", label="Upload")
    kind = filters.ChoiceFilter(choices=Job.Kind.choices, label="Kind")
    status = filters.ChoiceFilter(choices=Job.Status.choices, label="Status")


class TrainedModelSerializer(serializers.ModelSerializer):
    hazards = Texts()
    settings = serializers.DictField()
    thresholds = serializers.DictField(child=serializers.FloatField(), help_text="By alerts a year.")
    comparison = serializers.DictField(help_text="Against the active model and a baseline, on later data.")

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "detector", "hazards", "samples", "trained_from", "trained_until"),
            *("settings", "thresholds", "comparison", "seconds", "device", "sha256", "created_at"),
        ]


class JobSerializer(serializers.ModelSerializer):
    message = serializers.CharField(help_text="Why it failed, or last had to be tried again.")

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "upload", "monitor", "status", "progress", "attempts", "message"),
            *("created_at", "started_at", "finished_at"),
        ]


class HealthSerializer(serializers.Serializer):
    state = serializers.CharField(
        help_text="`watching`, `too_short`, `untrained`, `training`, `scoring`, `cannot_score` or `quiet`."
    )
    samples = serializers.IntegerField()
    newest = serializers.DateField(allow_null=True)
    unseen = serializers.DictField(
        child=serializers.IntegerField(), help_text="Samples, by hazard that the model lacks."
    )
    waiting = serializers.IntegerField(help_text="Its alerts that are not closed.")
    decisions = serializers.DictField(child=serializers.IntegerField(), help_text="Its closed alerts, by resolution.")
    precision = serializers.FloatField(source="precision.value", allow_null=True)


class MonitorSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")
    health = HealthSerializer()
    models = TrainedModelSerializer(source="trained_models", many=True)
    jobs = JobSerializer(source="unfinished_jobs", many=True, help_text="Those queued or running.")

    class Meta:
        model = Monitor
        fields = [
            *("id", "dataset", "simulated", "food", "region", "stage", "producer", "detector", "alerts_per_year"),
            *("retrain_days", "threshold", "stale_from", "active_model", "health", "models", "jobs"),
        ]


class ScoreSerializer(serializers.ModelSerializer):
    score = serializers.FloatField(source="value", help_text="The day's highest. Higher is more unusual.")
    threshold = serializers.FloatField(source="monitor.threshold", allow_null=True)

    class Meta:
        model = Score
        fields = ["monitor", "model", "date", "score", "threshold"]


class OutlookSerializer(serializers.Serializer):
    alerts_per_year = serializers.IntegerField()
    threshold = serializers.FloatField()
    days_in_alert = serializers.IntegerField()
    episodes = serializers.ListField(
        child=serializers.ListField(child=serializers.DateField()), help_text="The first and last day of each."
    )


class ScoreQuery(ListQuery):
    sort = sorted_by("date")


class Monitors(Listing):
    """Watched series, each with its models."""

    queryset = Monitor.objects.select_related("active_model").prefetch_related(
        "dataset", "trained_models", Prefetch("jobs", Job.objects.filter(status__in=Job.UNFINISHED), "unfinished_jobs")
    )
    serializer_class = MonitorSerializer
    filterset_class = MonitorFilter

    def complete(self, page: list[Any]) -> list[Any]:
        return _with_health(page)


class MonitorDetail(Detail):
    """One monitor with its models."""

    queryset = Monitors.queryset
    serializer_class = MonitorSerializer

    def found(self) -> Monitor:
        return _with_health([super().found()])[0]


def _with_health(monitors: list[Any]) -> list[Any]:
    for monitor, health in zip(monitors, health_of(monitors), strict=True):
        monitor.health = health
    return monitors


class Outlooks(Listing):
    """What each alerts-a-year setting would have raised on the monitor's stored scores."""

    queryset = Monitor.objects.select_related("active_model")
    serializer_class = OutlookSerializer

    def rows(self) -> list[Outlook]:
        return outlook(self.found())


class Scores(Listing):
    """One score for each monitor and day with samples."""

    queryset = Score.objects.defer("steps").prefetch_related("monitor")
    dataset_slug = "monitor__dataset__slug"
    serializer_class = ScoreSerializer
    filterset_class = ScoreFilter
    query_class = ScoreQuery


class JobQuery(ListQuery):
    sort = sorted_by("id")


class Jobs(Listing):
    """The workers' jobs for uploads and monitors."""

    queryset = Job.objects.alias(slug=Coalesce("upload__dataset_slug", "monitor__dataset__slug")).filter(
        slug__isnull=False
    )
    dataset_slug = "slug"
    serializer_class = JobSerializer
    filterset_class = JobFilter
    query_class = JobQuery
