"""A period's bulletin."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.api.base import Endpoint
from foodrisk.api.fields import Day, ExactDecimal, Texts, refuse
from foodrisk.api.figures import RateSerializer
from foodrisk.models import Alert, Sample
from foodrisk.queries.bulletin import build_bulletin
from foodrisk.queries.bulletin_periods import EARLIEST, LATEST, Period, latest_quarter
from foodrisk.queries.filters import AlertFilter, SampleFilter

FILTERS = ("dataset", "food", "region", "stage")
FAILURES_LISTED = 1000


class BulletinQuery(serializers.Serializer):
    date_from = Day(required=False, help_text="With `date_to`. By default, the last finished quarter with samples.")
    date_to = Day(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs and not (len(attrs) == 2 and EARLIEST <= attrs["date_from"] <= attrs["date_to"] <= LATEST):
            message = _("Give both dates, in order, between %(first)s and %(last)s.")
            refuse("date_from", message % {"first": EARLIEST, "last": LATEST})
        return attrs


class PeriodSerializer(serializers.Serializer):
    start = serializers.DateField()
    end = serializers.DateField()


class ComparisonSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Empty for the samples that state none.")
    rate = RateSerializer()
    before = RateSerializer()
    change = serializers.CharField(allow_null=True, help_text="`higher`, `lower` or `unclear`.")


class FailedReadingSerializer(serializers.Serializer):
    hazard, qualifier, unit, standard = (serializers.CharField() for _field in range(4))
    value, limit = ExactDecimal(), ExactDecimal()
    in_conflict = serializers.BooleanField()


class FailureSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    sample_id = serializers.CharField(source="code")
    date = serializers.DateField()
    production_date = serializers.DateField(allow_null=True)
    food, food_name, producer, business, region, stage, lot, laboratory = (
        serializers.CharField() for _field in range(8)
    )
    notice = serializers.BooleanField()
    readings = FailedReadingSerializer(many=True)


class GroundSerializer(serializers.Serializer):
    code = serializers.CharField()
    text = serializers.CharField()
    params = serializers.DictField()


class SuggestionSerializer(serializers.Serializer):
    producer = serializers.CharField()
    foods, hazards = Texts(), Texts()
    reasons = GroundSerializer(many=True)


class BulletinSerializer(serializers.Serializer):
    period, previous = PeriodSerializer(), PeriodSerializer()
    datasets = Texts(help_text="Their names.")
    simulated = serializers.BooleanField()
    samples, failed, indeterminate, from_notices = (serializers.IntegerField() for _field in range(4))
    overall = ComparisonSerializer()
    rates = serializers.DictField(child=ComparisonSerializer(many=True), help_text="By food, hazard, region and stage.")
    failures = FailureSerializer(many=True, help_text=f"The newest {FAILURES_LISTED}; `samples/` lists them all.")
    whom = SuggestionSerializer(many=True, help_text="Producers to sample next.")
    what = SuggestionSerializer(many=True, help_text="Foods and hazards to sample next.")


class Bulletin(Endpoint):
    """Rates against the period before, the failures, and whom and what to sample next."""

    queryset = Sample.objects.standing()
    serializer_class = BulletinSerializer
    filterset_class = SampleFilter
    query_class = BulletinQuery

    def parameters(self, method: str | None) -> Any:
        return self.query_class, {name: SampleFilter.base_filters[name] for name in FILTERS}

    def get(self, request: Request) -> Response:
        samples = self.filtered()
        alerts = self.narrowed(AlertFilter, self.within(Alert.objects.all(), "dataset__slug"), FILTERS)
        period = Period(self.asked["date_from"], self.asked["date_to"]) if self.asked else latest_quarter(samples)
        return self.answer(build_bulletin(samples, alerts, period, FAILURES_LISTED))
