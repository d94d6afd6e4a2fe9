"""What list pages share: filters with their choices, sorting and paging."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_filters import FilterSet

from foodrisk.charts.names import food_name, stage_name
from foodrisk.models import Dataset
from foodrisk.queries.filters import datasets_shown
from foodrisk.queries.mirror import names_in

PAGE_SIZE = 50


class DayInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


@dataclass(frozen=True)
class Selection:
    """The rows that a page's address chooses, and the form that shows the choice."""

    rows: QuerySet[Any]
    form: forms.Form
    filters: dict[str, str]
    datasets: list[Dataset]

    @property
    def simulated(self) -> bool:
        return any(dataset.simulated for dataset in self.datasets)

    @property
    def context(self) -> dict[str, Any]:
        return {"form": self.form, "filters": self.filters, "datasets": self.datasets, "simulated": self.simulated}


def select(filter_set: FilterSet) -> Selection:
    """Apply a filter set. One with an invalid value matches nothing, rather than more than was asked for."""
    form = filter_set.form
    filters = {name: value for name in form.fields if (value := form.data.get(name))}
    rows = filter_set.qs if form.is_valid() else filter_set.queryset.none()
    datasets, shown = list(Dataset.objects.all()), datasets_shown(form.cleaned_data.get("dataset"))
    chosen = [dataset for dataset in datasets if shown is None or dataset.pk in shown]

    mixed = len({dataset.simulated for dataset in datasets}) > 1
    offer(form, "dataset", [(d.slug, dataset_name(d)) for d in datasets], _("All real data") if mixed else "")
    for name, label in (("food", food_name), ("region", str), ("stage", stage_name)):
        offer(form, name, [(value, label(value)) for value in names_in(name, [dataset.pk for dataset in chosen])])
    for field in form.fields.values():
        if isinstance(field, forms.DateField):
            field.widget = DayInput()
        elif isinstance(field, forms.ChoiceField):
            field.widget.choices = [("", _("All")), *(choice for choice in field.widget.choices if choice[0])]
    return Selection(rows, form, filters, chosen)


def offer(form: forms.Form, name: str, choices: list[tuple[str, str]], blank: str = "") -> None:
    """Show a filter as a list of choices. A value from the address that is not among them stays visible."""
    current = form.data.get(name)
    if current and current not in dict(choices):
        choices = [*choices, (current, current)]
    form.fields[name].widget = forms.Select(choices=[("", blank or _("All")), *choices])


def dataset_name(dataset: Dataset) -> str:
    if dataset.simulated and "simulated" not in dataset.name.lower():
        return _("%(name)s (simulated)") % {"name": dataset.name}
    return dataset.name


def sort_key(request: HttpRequest, allowed: Collection[str], default: str) -> str:
    key = request.GET.get("sort", "")
    return key if key.removeprefix("-") in allowed else default


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE, total: int | None = None) -> Page:
    """`rows` is a query set or a sequence. Giving their `total`, where it is known, saves counting them."""
    paginator = Paginator(rows, size)
    if total is not None:
        paginator.count = total
    return paginator.get_page(request.GET.get("page"))


def sample_address(pk: int) -> str:
    # Charts ask for hundreds of these, and `reverse` is slow.
    return f"/samples/{pk}/"
