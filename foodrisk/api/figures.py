"""What the overview adds up: totals, failure rates, hazards over time, and producers' records."""

from typing import Any

import pandas as pd
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.api import examples
from foodrisk.api.base import Endpoint, Listing, ListQuery
from foodrisk.models import Sample
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.mirror import table_of
from foodrisk.queries.summary import Rate, summarise
from foodrisk.queries.tallies import course_of, producer_records, rates_by

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


class RateSerializer(serializers.Serializer):
    """Failed samples among those that passed or failed. Notices of failures are left out."""

    failed = serializers.IntegerField()
    judged = serializers.IntegerField()
    value = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="Wilson's, at 95%.")


class SummarySerializer(serializers.Serializer):
    samples = serializers.IntegerField()
    readings = serializers.IntegerField(help_text="All that stand in those samples.")
    passed = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Samples that fail.")
    indeterminate = serializers.IntegerField()
    no_limit = serializers.IntegerField()
    from_notices = serializers.IntegerField()
    rate = RateSerializer()
    first_date = serializers.DateField(allow_null=True)
    last_date = serializers.DateField(allow_null=True)


class GroupSerializer(serializers.Serializer):
    name = serializers.CharField()
    rate = RateSerializer()


class LevelSerializer(serializers.Serializer):
    start = serializers.DateField()
    end = serializers.DateField()
    hazard = serializers.CharField()
    rate = RateSerializer()
    mean_ratio = serializers.FloatField(allow_null=True, help_text="Of the measured values, over their limits.")
    highest_ratio = serializers.FloatField(allow_null=True)


class ProducerSerializer(serializers.Serializer):
    producer = serializers.CharField()
    samples = serializers.IntegerField()
    failures = serializers.IntegerField(help_text="Those in notices included.")
    rate = RateSerializer()
    last_sample = serializers.DateField()
    last_failure = serializers.DateField(allow_null=True)


class RateQuery(ListQuery):
    by = serializers.ChoiceField(["hazard", "food", "region", "stage", "producer"], default="hazard")


class LevelQuery(ListQuery):
    period = serializers.ChoiceField(list(PERIODS), default="month")


class OfSamples(Endpoint):
    queryset = Sample.objects.standing()
    filterset_class = SampleFilter


class Summary(OfSamples):
    """Counts of the samples that `samples/` lists with the same filters."""

    serializer_class = SummarySerializer

    @extend_schema(examples=[examples.SUMMARY])
    def get(self, request: Request) -> Response:
        return self.answer(summarise(self.filtered()))


class Rates(OfSamples, Listing):
    """Failure rates by one property. Except by hazard, those most surely high come first."""

    serializer_class = GroupSerializer
    query_class = RateQuery

    def rows(self) -> list[dict[str, Any]]:
        table = table_of(self.filtered())
        if self.asked["by"] != "hazard":
            rates = rates_by(table, self.asked["by"])
        else:
            course = course_of(table, "Y")
            rates = [(hazard, course.rate(hazard)) for hazard in course.hazards] if course else []
        return [{"name": name, "rate": rate} for name, rate in rates]


class Levels(OfSamples, Listing):
    """Each hazard against its limit, period by period."""

    serializer_class = LevelSerializer
    query_class = LevelQuery

    def rows(self) -> list[dict[str, Any]]:
        course = course_of(table_of(self.filtered()), PERIODS[self.asked["period"]])
        if course is None:
            return []
        tables = (_plain(table).tolist() for table in (course.failed, course.judged, course.mean, course.highest))
        spans = zip(course.periods.start_time.date, course.periods.end_time.date, strict=True)
        return [
            {"start": start, "end": end, "hazard": hazard, "rate": Rate(failed, judged)}
            | {"mean_ratio": mean, "highest_ratio": highest}
            for (start, end), *figures in zip(spans, *tables, strict=True)
            for hazard, failed, judged, mean, highest in zip(course.hazards, *figures, strict=True)
            if judged
        ]


class Producers(OfSamples, Listing):
    """Each named producer's record, those with the most failures first."""

    serializer_class = ProducerSerializer

    def rows(self) -> list[dict[str, Any]]:
        records = producer_records(table_of(self.filtered()))
        records = records.sort_values(["failures", "last_failure", "producer"], ascending=[False, False, True])
        records = records.assign(**{name: records[name].dt.date for name in ("last_sample", "last_failure")})
        rows = (dict(zip(records.columns, row, strict=True)) for row in _plain(records))
        return [row | {"rate": Rate(row["failed"], row["judged"])} for row in rows]


def _plain(table: pd.DataFrame) -> Any:
    return table.astype(object).where(table.notna(), None).to_numpy()
