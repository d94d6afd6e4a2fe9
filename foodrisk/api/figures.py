"""What the overview adds up: totals, failure rates, hazards over time, and producers' records."""

from typing import Any

import numpy as np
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
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import TOTALLED, course_of, producer_records, rates_by, totals_of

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
        return self.answer(totals_of(table_of(self.filtered(), TOTALLED)))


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

    def rows(self) -> Any:
        course = course_of(table_of(self.filtered()), PERIODS[self.asked["period"]])
        if course is None:
            return []
        period, hazard = np.nonzero(course.judged.to_numpy())
        tables = {"failed": course.failed, "judged": course.judged}
        tables |= {"mean_ratio": course.mean, "highest_ratio": course.highest}
        return pd.DataFrame(
            {"start": course.periods.start_time.date[period], "end": course.periods.end_time.date[period]}
            | {"hazard": np.array(course.hazards)[hazard]}
            | {name: table.to_numpy()[period, hazard] for name, table in tables.items()}
        )

    def complete(self, page: list[Any]) -> list[Any]:
        return _with_rates(page)


class Producers(OfSamples, Listing):
    """Each named producer's record, those with the most failures first."""

    serializer_class = ProducerSerializer

    def rows(self) -> pd.DataFrame:
        records = producer_records(table_of(self.filtered()))
        records = records.sort_values(["failures", "last_failure", "producer"], ascending=[False, False, True])
        return records.assign(**{name: records[name].dt.date for name in ("last_sample", "last_failure")})

    def complete(self, page: list[Any]) -> list[Any]:
        return _with_rates(page)


def _with_rates(page: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"rate": Rate(row["failed"], row["judged"])} for row in page]
