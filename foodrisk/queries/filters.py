"""The filters of samples, readings and alerts, the same in a page's address and in the API."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import GreaterThan
from django.utils.translation import gettext_lazy as _

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.verdicts import QUALIFIERS, VERDICTS
from foodrisk.models import Alert, Dataset, Reading, Sample
from foodrisk.models.samples import HAZARD_BITS, searchable

FOOD_CHOICES = [(code, _(name)) for code, name in FOODS.items()]
HAZARD_CHOICES = [(code, code) for code in HAZARDS]
VERDICT_CHOICES = [(str(code), _(name)) for code, name in VERDICTS.items()]
QUALIFIER_CHOICES = [(str(code), _(name)) for code, name in QUALIFIERS.items()]


def has_hazard(mask_field: str, hazard: str) -> GreaterThan:
    return GreaterThan(F(mask_field).bitand(HAZARD_BITS[hazard]), 0)


def datasets_shown(slug: str | None) -> list[int] | None:
    """The ids to narrow to, or None for all. Unless one is asked for, simulated data never mix with real."""
    datasets = list(Dataset.objects.values_list("id", "slug", "simulated"))
    shown = [pk for pk, name, simulated in datasets if (name == slug if slug else not simulated)]
    return None if len(shown) == len(datasets) or not (slug or shown) else shown


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def get_max_validator(self) -> None:
        """Django finds nothing for an integer that the column cannot hold."""


class DayFilter(filters.DateFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # 03/04/2024 would be March in one language and April in another.
        super().__init__(*args, input_formats=["%Y-%m-%d"], **kwargs)


class DatasetFilter(filters.CharFilter):
    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        shown = datasets_shown(value)
        return qs if shown is None else qs.filter(**{f"{self.field_name}__in": shown})


class SampleFilter(filters.FilterSet):
    """With both `hazard` and `verdict`, a sample matches when that hazard's reading has that verdict."""

    dataset = DatasetFilter(label=_("Dataset"))
    food = filters.ChoiceFilter(choices=FOOD_CHOICES, label=_("Food"))
    hazard = filters.ChoiceFilter(choices=HAZARD_CHOICES, method="by_hazard", label=_("Hazard"))
    verdict = filters.ChoiceFilter(choices=VERDICT_CHOICES, method="by_verdict", label=_("Verdict"))
    date_from = DayFilter("date", "gte", label=_("From"))
    date_to = DayFilter("date", "lte", label=_("To"))
    region = filters.CharFilter(label=_("Region"))
    stage = filters.CharFilter(label=_("Stage"))
    producer = filters.CharFilter(label=_("Producer"))
    laboratory = filters.CharFilter(label=_("Laboratory"))
    sample_id = filters.CharFilter("code", label=_("Sample id"))
    notice = filters.BooleanFilter(label=_("From a notice of failures"))
    in_conflict = filters.BooleanFilter(label=_("In conflict"))
    min_ratio = filters.NumberFilter("peak_ratio", "gte", label=_("At least this share of a limit"))
    upload = IdFilter(method="by_upload", label=_("Upload"))
    q = filters.CharFilter(method="search", label=_("Search"))

    def __init__(self, data: Any = None, queryset: QuerySet[Sample] | None = None, **kwargs: Any) -> None:
        super().__init__(data or {}, Sample.objects.standing() if queryset is None else queryset, **kwargs)

    def by_hazard(self, samples: QuerySet[Sample], name: str, hazard: str) -> QuerySet[Sample]:
        return samples.filter(has_hazard("tested_mask", hazard))

    def by_verdict(self, samples: QuerySet[Sample], name: str, verdict: str) -> QuerySet[Sample]:
        hazard = self.form.cleaned_data.get("hazard")
        if not hazard:
            return samples.filter(verdict=verdict)
        if verdict == "fail":
            return samples.filter(has_hazard("failed_mask", hazard), verdict="fail")
        if verdict == "pass":
            return samples.filter(has_hazard("judged_mask", hazard)).exclude(has_hazard("failed_mask", hazard))
        readings = Reading.objects.standing().filter(sample=OuterRef("pk"), hazard=hazard, verdict=verdict)
        return samples.exclude(has_hazard("judged_mask", hazard)).filter(Exists(readings))

    def by_upload(self, samples: QuerySet[Sample], name: str, upload: int) -> QuerySet[Sample]:
        return samples.filter(pk__in=Reading.objects.filter(upload__id=upload).values("sample_id"))

    def search(self, samples: QuerySet[Sample], name: str, text: str) -> QuerySet[Sample]:
        return samples.filter(search_text__contains=searchable(text))


class ReadingFilter(filters.FilterSet):
    """Current readings and those in conflict, unless `state` asks for others."""

    dataset = DatasetFilter("sample__dataset", label=_("Dataset"))
    food = filters.ChoiceFilter("sample__food", choices=FOOD_CHOICES, label=_("Food"))
    hazard = filters.ChoiceFilter(choices=HAZARD_CHOICES, label=_("Hazard"))
    verdict = filters.ChoiceFilter(choices=VERDICT_CHOICES, label=_("Verdict"))
    qualifier = filters.ChoiceFilter(choices=QUALIFIER_CHOICES, label=_("Qualifier"))
    state = filters.ChoiceFilter(choices=Reading.State.choices, label=_("State"))
    date_from = DayFilter("sample__date", "gte", label=_("From"))
    date_to = DayFilter("sample__date", "lte", label=_("To"))
    region = filters.CharFilter("sample__region", label=_("Region"))
    stage = filters.CharFilter("sample__stage", label=_("Stage"))
    producer = filters.CharFilter("sample__producer", label=_("Producer"))
    laboratory = filters.CharFilter("sample__laboratory", label=_("Laboratory"))
    sample_id = filters.CharFilter("sample__code", label=_("Sample id"))
    sample = IdFilter("sample__id", label=_("Sample"))
    upload = IdFilter("upload__id", label=_("Upload"))

    def __init__(self, data: Any = None, queryset: QuerySet[Reading] | None = None, **kwargs: Any) -> None:
        super().__init__(data or {}, Reading.objects.all() if queryset is None else queryset, **kwargs)

    def filter_queryset(self, queryset: QuerySet[Reading]) -> QuerySet[Reading]:
        readings = super().filter_queryset(queryset)
        return readings if self.form.cleaned_data.get("state") else readings.filter(state__in=Reading.STANDING)


class AlertFilter(filters.FilterSet):
    """Lapsed alerts are left out unless `status` asks for them. The dates keep alerts that overlap them."""

    dataset = DatasetFilter(label=_("Dataset"))
    food = filters.ChoiceFilter(choices=FOOD_CHOICES, label=_("Food"))
    kind = filters.ChoiceFilter(choices=Alert.Kind.choices, label=_("Kind"))
    legal = filters.BooleanFilter("monitor", "isnull", label=_("Legal"))
    status = filters.ChoiceFilter(choices=Alert.Status.choices, label=_("Status"))
    resolution = filters.ChoiceFilter(choices=Alert.Resolution.choices, label=_("Resolution"))
    hazard = filters.ChoiceFilter(choices=HAZARD_CHOICES, method="by_hazard", label=_("Hazard"))
    date_from = DayFilter("end", "gte", label=_("From"))
    date_to = DayFilter("start", "lte", label=_("To"))
    region = filters.CharFilter(method="by_source", label=_("Region"))
    stage = filters.CharFilter(method="by_source", label=_("Stage"))
    producer = filters.CharFilter(method="by_source", label=_("Producer"))
    assignee = filters.CharFilter("assignee__username", label=_("Assignee"))
    monitor = IdFilter("monitor__id", label=_("Monitor"))
    backfilled = filters.BooleanFilter(label=_("From loaded history"))

    def __init__(self, data: Any = None, queryset: QuerySet[Alert] | None = None, **kwargs: Any) -> None:
        super().__init__(data or {}, Alert.objects.defer("evidence") if queryset is None else queryset, **kwargs)

    def filter_queryset(self, queryset: QuerySet[Alert]) -> QuerySet[Alert]:
        alerts = super().filter_queryset(queryset)
        return alerts if self.form.cleaned_data.get("status") else alerts.exclude(status=Alert.Status.LAPSED)

    def by_hazard(self, alerts: QuerySet[Alert], name: str, hazard: str) -> QuerySet[Alert]:
        return alerts.filter(has_hazard("hazard_mask", hazard))

    def by_source(self, alerts: QuerySet[Alert], name: str, value: str) -> QuerySet[Alert]:
        return alerts.filter(Q(**{f"sample__{name}": value}) | Q(**{f"monitor__{name}": value}))
