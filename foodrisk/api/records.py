"""Datasets, samples and readings."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.db.models import Count, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import get_language, gettext
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.api import examples
from foodrisk.api.base import Detail, Listing, ListQuery, sorted_by
from foodrisk.api.fields import ExactDecimal, Texts
from foodrisk.api.history import HistorySerializer, oldest_first
from foodrisk.api.scanning import LongListing, ScannedDatasetFilter
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.verdicts import QUALIFIERS, VERDICTS, explain_note
from foodrisk.ingest import export_header, write_csv
from foodrisk.models import Alert, Dataset, Reading, Sample, Upload
from foodrisk.queries.exports import reading_rows
from foodrisk.queries.filters import ReadingFilter, SampleFilter
from foodrisk.queries.mirror import table_of
from foodrisk.queries.records import DETAILS
from foodrisk.queries.samples import readings_of, untested_hazards

FEW_SAMPLES = 10_000
VERDICT_CODES = [str(code) for code in VERDICTS]
QUALIFIER_CODES = [str(code) for code in QUALIFIERS]


@extend_schema_field({"type": "string", "format": "date", "description": "The date that chose the edition."})
class EditionDate(serializers.Field):
    def to_representation(self, sample: Sample) -> str:
        return (sample.production_date or sample.date).isoformat()


class DatasetSerializer(serializers.ModelSerializer):
    slug = serializers.CharField()
    samples = serializers.IntegerField(source="sample_count")

    class Meta:
        model = Dataset
        fields = ["slug", "name", "simulated", "samples", "created_at"]


class JudgementSerializer(serializers.Serializer):
    """One hazard's result, as the law sees it."""

    hazard = serializers.ChoiceField(list(HAZARDS))
    qualifier = serializers.ChoiceField(QUALIFIER_CODES)
    value = ExactDecimal(help_text="In `unit`. For a non-detect or a bound, the bound.")
    unit = serializers.SerializerMethodField()
    limit = ExactDecimal()
    ratio = serializers.FloatField(allow_null=True, help_text="The value over the limit. No verdict rests on it.")
    standard = serializers.CharField(help_text="The edition that was applied.")
    verdict = serializers.ChoiceField(VERDICT_CODES)
    note = serializers.SerializerMethodField()
    state = serializers.ChoiceField(Reading.State.values)

    def get_unit(self, reading: Reading) -> str:
        return HAZARDS[reading.hazard].unit

    def get_note(self, reading: Reading) -> str:
        return _worded_note(reading.note, get_language()) if reading.note else ""


@lru_cache(maxsize=1024)
def _worded_note(note: str, language: str) -> str:
    return explain_note(note, gettext)


class TracedReadingSerializer(JudgementSerializer):
    """A reading with the way back to its cell."""

    id = serializers.IntegerField()
    retest = serializers.BooleanField()
    upload = serializers.IntegerField(source="upload_id")
    sheet = serializers.CharField()
    row = serializers.IntegerField()
    column = serializers.CharField()
    reported = serializers.CharField(help_text="The cell's own text.")
    reported_unit = serializers.CharField()


class ReadingSerializer(TracedReadingSerializer):
    sample = serializers.IntegerField(source="sample_id")
    sample_id = serializers.CharField(source="sample.code")
    dataset = serializers.CharField(source="sample.dataset.slug")
    simulated = serializers.BooleanField(source="sample.dataset.simulated")
    date = serializers.DateField(source="sample.date")
    food = serializers.CharField(source="sample.food")
    edition_date = EditionDate(source="sample")
    file = serializers.CharField(source="upload.name")
    sha256 = serializers.CharField(source="upload.sha256")


class SampleSerializer(serializers.ModelSerializer):
    sample_id = serializers.CharField(source="code")
    dataset = serializers.CharField(source="dataset.slug")
    simulated = serializers.BooleanField(source="dataset.simulated")
    edition_date = EditionDate(source="*")
    verdict = serializers.ChoiceField(VERDICT_CODES)
    failed_hazards = Texts()

    class Meta:
        model = Sample
        fields = [
            *("id", "sample_id", "dataset", "simulated", *DETAILS, "edition_date"),
            *("verdict", "judged", "failed_hazards", "peak_ratio", "in_conflict", "withdrawn"),
        ]


class SampleDetailSerializer(SampleSerializer):
    readings = ReadingSerializer(many=True, source="every_reading", help_text="Those that no longer stand included.")
    untested_hazards = Texts()
    alert = serializers.IntegerField(source="alert_pk", allow_null=True)
    history = HistorySerializer(many=True, source="entries")

    class Meta(SampleSerializer.Meta):
        fields = [*SampleSerializer.Meta.fields, "readings", "untested_hazards", "alert", "history"]


class ListedSampleFilter(SampleFilter):
    dataset = ScannedDatasetFilter(label="Dataset")


class ListedReadingFilter(ReadingFilter):
    dataset = ScannedDatasetFilter("sample__dataset", label="Dataset")


class SampleQuery(ListQuery):
    sort = sorted_by("id", "date")


class Datasets(Listing):
    """The datasets that the key may see."""

    _held = Sample.objects.standing().filter(dataset=OuterRef("pk")).values("dataset").annotate(held=Count("*"))
    queryset = Dataset.objects.annotate(sample_count=Coalesce(Subquery(_held.values("held")), 0))
    dataset_slug = "slug"
    serializer_class = DatasetSerializer


@extend_schema_view(get=extend_schema(examples=[examples.SAMPLE]))
class Samples(LongListing):
    """Samples that stand. With both `hazard` and `verdict`, those in which that hazard has that verdict."""

    queryset = Sample.objects.standing().prefetch_related("dataset")
    serializer_class = SampleSerializer
    filterset_class = ListedSampleFilter
    query_class = SampleQuery


class SampleDetail(Detail):
    """A sample, even a withdrawn one, with every value ever reported and the history of its changes."""

    queryset = Sample.objects.select_related("dataset")
    serializer_class = SampleDetailSerializer

    def get(self, request: Request, pk: int) -> Response:
        sample: Any = self.found()
        sample.every_reading, sample.untested_hazards = readings_of(sample), untested_hazards(sample)
        sample.alert_pk = Alert.objects.filter(sample=sample).values_list("pk", flat=True).first()
        sample.entries = oldest_first(sample.history.all())
        return self.answer(sample)


@extend_schema_view(get=extend_schema(examples=[examples.READING]))
class Readings(LongListing):
    """Current readings and those in conflict, unless `state` asks for others. Their CSV can be imported again."""

    queryset = Reading.objects.prefetch_related(
        "sample__dataset", Prefetch("upload", Upload.objects.only("name", "sha256"))
    )
    dataset_slug = "sample__dataset__slug"
    serializer_class = ReadingSerializer
    filterset_class = ListedReadingFilter

    def rows(self) -> QuerySet[Reading]:
        """Where few samples match, naming them saves looking up the sample of every reading in turn."""
        readings = self.filtered()
        by = [name for name, declared in ReadingFilter.base_filters.items() if "sample__" in declared.field_name]
        if "state" not in self._given():
            by.append("hazard")  # A sample knows which hazards its standing readings are of.
        samples = self.narrowed(SampleFilter, self.within(Sample.objects.all(), "dataset__slug"), by)
        ids = table_of(samples, ["id"])["id"]
        return readings.filter(sample_id__in=ids.tolist()) if len(ids) < FEW_SAMPLES else readings

    def file_name(self) -> str:
        """The export has no column that says so."""
        simulated = Dataset.objects.filter(simulated=True).values("pk")
        return "readings-simulated" if self.filtered().filter(sample__dataset__in=simulated).exists() else "readings"

    def table(self, rows: Any, sort: str) -> Iterable[bytes]:
        """The pages' export, in the language asked for."""
        samples, language = Sample.objects.filter(pk__in=rows.values("sample_id")), get_language() or "en"
        return write_csv(export_header(language), reading_rows(samples, language, rows.prefetch_related(None)))


class ReadingDetail(Detail):
    """One reading, in any state."""

    queryset = Readings.queryset
    dataset_slug = Readings.dataset_slug
    serializer_class = ReadingSerializer
