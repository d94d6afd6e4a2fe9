from rest_framework import generics, serializers

from foodrisk.models import Alert
from foodrisk.queries.filters import AlertFilter


class AlertSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")
    sample_id = serializers.CharField(source="facts.sample", default=None)

    class Meta:
        model = Alert
        fields = [
            *("id", "dataset", "simulated", "kind", "food", "start", "end", "hazards", "summary", "severity"),
            *(
                "sample",
                "sample_id",
                "monitor",
                "model",
                "status",
                "resolution",
                "standing",
                "backfilled",
                "created_at",
            ),
        ]


class AlertDetailSerializer(AlertSerializer):
    class Meta(AlertSerializer.Meta):
        fields = [*AlertSerializer.Meta.fields, "facts", "evidence"]


class Alerts(generics.ListAPIView):
    queryset = Alert.objects.defer("evidence").prefetch_related("dataset")
    serializer_class = AlertSerializer
    filterset_class = AlertFilter


class AlertDetail(generics.RetrieveAPIView):
    queryset = Alert.objects.select_related("dataset")
    serializer_class = AlertDetailSerializer
