"""Monitors, their scores and their coupling graphs."""

import django_filters as filters
from django.db.models import Prefetch
from django.utils.translation import gettext as _
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.models import Job, Monitor, Score, TrainedModel
from foodrisk.pipeline.coupling import MAX_WINDOW, MIN_WINDOW, WINDOW, graph_on
from foodrisk.queries.filters import FOOD_CHOICES, DatasetFilter, DayFilter, IdFilter


class MonitorFilter(filters.FilterSet):
    dataset = DatasetFilter()
    food = filters.ChoiceFilter(choices=FOOD_CHOICES)
    monitor = IdFilter("id")


class ScoreFilter(filters.FilterSet):
    dataset = DatasetFilter("monitor__dataset")
    food = filters.ChoiceFilter("monitor__food", choices=FOOD_CHOICES)
    monitor = IdFilter("monitor__id")
    date_from = DayFilter("date", "gte")
    date_to = DayFilter("date", "lte")


class ModelSerializer(serializers.ModelSerializer):
    class Meta:
        model = TrainedModel
        fields = [
            *("id", "detector", "hazards", "samples", "trained_from", "trained_until"),
            *("seconds", "device", "sha256", "created_at"),
        ]


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "status", "progress", "message"]


class MonitorSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")
    models = ModelSerializer(source="trained_models", many=True)
    jobs = JobSerializer(source="unfinished_jobs", many=True)

    class Meta:
        model = Monitor
        fields = [
            *("id", "dataset", "simulated", "food", "region", "stage", "producer"),
            *("detector", "alerts_per_year", "threshold", "active_model", "models", "jobs"),
        ]


class ScoreSerializer(serializers.ModelSerializer):
    score = serializers.FloatField(source="value")
    threshold = serializers.FloatField(source="monitor.threshold")

    class Meta:
        model = Score
        fields = ["monitor", "model", "date", "score", "threshold"]


class WindowSerializer(serializers.Serializer):
    date = serializers.DateField(default=None)
    window = serializers.IntegerField(min_value=MIN_WINDOW, max_value=MAX_WINDOW, default=WINDOW)


class Monitors(generics.ListAPIView):
    queryset = Monitor.objects.prefetch_related(
        "dataset", "trained_models", Prefetch("jobs", Job.objects.filter(status__in=Job.UNFINISHED), "unfinished_jobs")
    )
    serializer_class = MonitorSerializer
    filterset_class = MonitorFilter


class Scores(generics.ListAPIView):
    queryset = Score.objects.defer("steps").prefetch_related("monitor")
    serializer_class = ScoreSerializer
    filterset_class = ScoreFilter
    ordering = ("date", "monitor_id")


class Coupling(generics.GenericAPIView):
    """The graph of the first monitor that the filters leave."""

    queryset = Monitor.objects.all()
    filterset_class = MonitorFilter

    def get(self, request: Request) -> Response:
        asked = WindowSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        monitor = self.filter_queryset(self.get_queryset()).first()
        if monitor is None:
            raise NotFound(_("No monitor matches. One appears once a dataset has 200 samples of a food."))
        graph = graph_on(monitor, asked.validated_data["date"], asked.validated_data["window"])
        return Response({"monitor": monitor.pk, **graph})
