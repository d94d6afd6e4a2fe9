"""Samples, readings and their summary."""

from dataclasses import asdict

from django.utils.translation import gettext
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.verdicts import explain_note
from foodrisk.models import Reading, Sample
from foodrisk.queries.filters import ReadingFilter, SampleFilter
from foodrisk.queries.records import DETAILS
from foodrisk.queries.summary import summarise


class ExactDecimal(serializers.CharField):
    """As text, so that no client's floats round it; null where there is none."""

    def to_representation(self, value: str) -> str | None:  # type: ignore[override]
        return value or None


class SampleSerializer(serializers.ModelSerializer):
    sample_id = serializers.CharField(source="code")
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")

    class Meta:
        model = Sample
        fields = [
            *("id", "sample_id", "dataset", "simulated", *DETAILS),
            *("verdict", "judged", "failed_hazards", "in_conflict"),
        ]


class ReadingSerializer(serializers.ModelSerializer):
    sample_id = serializers.CharField(source="sample.code")
    dataset = serializers.CharField(source="sample.dataset.slug")
    simulated = serializers.BooleanField(source="sample.dataset.simulated")
    date = serializers.DateField(source="sample.date")
    food = serializers.CharField(source="sample.food")
    value = ExactDecimal()
    limit = ExactDecimal()
    unit = serializers.SerializerMethodField()
    note = serializers.SerializerMethodField()

    class Meta:
        model = Reading
        fields = [
            *("id", "sample", "sample_id", "dataset", "simulated", "date", "food"),
            *("hazard", "qualifier", "value", "unit", "limit", "standard", "verdict", "note", "state"),
            *("upload", "sheet", "row", "column", "reported"),
        ]

    def get_unit(self, reading: Reading) -> str:
        return HAZARDS[reading.hazard].unit

    def get_note(self, reading: Reading) -> str:
        return explain_note(reading.note, gettext)


class Samples(generics.ListAPIView):
    queryset = Sample.objects.standing().prefetch_related("dataset")
    serializer_class = SampleSerializer
    filterset_class = SampleFilter


class SampleDetail(generics.RetrieveAPIView):
    queryset = Sample.objects.standing()
    serializer_class = SampleSerializer


class Readings(generics.ListAPIView):
    queryset = Reading.objects.prefetch_related("sample__dataset")
    serializer_class = ReadingSerializer
    filterset_class = ReadingFilter


class Summary(generics.GenericAPIView):
    queryset = Sample.objects.standing()
    filterset_class = SampleFilter

    def get(self, request: Request) -> Response:
        summary = summarise(self.filter_queryset(self.get_queryset()))
        rate = asdict(summary.rate) | {"value": summary.rate.value, "interval": summary.rate.interval}
        return Response(asdict(summary) | {"rate": rate})
