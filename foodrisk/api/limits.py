"""The limits in force on a day."""

from django.utils import timezone
from rest_framework import serializers

from foodrisk.api.base import Listing, ListQuery
from foodrisk.api.fields import Day, ExactDecimal
from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import Limit
from foodrisk.queries.limits import limit_table


class LimitSerializer(serializers.Serializer):
    food = serializers.CharField()
    hazard = serializers.CharField()
    limit = ExactDecimal(source="value")
    unit = serializers.CharField()
    standard = serializers.CharField()
    in_force_from = serializers.DateField()
    source = serializers.CharField()  # type: ignore[assignment]


class LimitQuery(ListQuery):
    date = Day(required=False, help_text="By default, today.")
    food = serializers.ChoiceField(list(FOODS), required=False)
    hazard = serializers.ChoiceField(list(HAZARDS), required=False)


class Limits(Listing):
    """The limits in force on a date. A food and hazard that are not listed together have none."""

    serializer_class = LimitSerializer
    query_class = LimitQuery

    def rows(self) -> list[Limit]:
        limits = limit_table().in_force(self.asked.get("date", timezone.localdate()))
        wanted = {name: self.asked[name] for name in ("food", "hazard") if name in self.asked}
        return [limit for limit in limits if all(getattr(limit, name) == code for name, code in wanted.items())]
