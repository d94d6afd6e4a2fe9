"""Renaming datasets, and removing those that hold no real record."""

from django import forms
from django.db.models import Count, Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from foodrisk.actions.datasets import change_dataset, remove_dataset
from foodrisk.models import Dataset, Sample
from foodrisk.queries.mirror import MIRROR
from foodrisk.web.access import Request, admins_only, attempt, report_errors
from foodrisk.web.lists import page_of


class NameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=100)


@require_safe
@admins_only
def dataset_list(request: Request) -> HttpResponse:
    datasets = Dataset.objects.annotate(
        upload_count=Count("uploads"), has_records=Exists(Sample.objects.filter(dataset=OuterRef("pk")))
    )
    page, table = page_of(request, datasets.order_by("simulated", "slug")), MIRROR.table()
    standing = table.loc[~table["withdrawn"], ["dataset_id", "date"]]
    held = standing.groupby("dataset_id")["date"].agg(["size", "min", "max"]).to_dict("index")
    rows = [(dataset, held.get(dataset.pk)) for dataset in page]
    return render(request, "administration/datasets.html", {"tab": "datasets", "page": page, "rows": rows})


@require_POST
@admins_only
def rename(request: Request, pk: int) -> HttpResponse:
    dataset, form = get_object_or_404(Dataset, pk=pk), NameForm(request.POST)
    if not form.is_valid():
        report_errors(request, form)
    elif form.cleaned_data["name"] != dataset.name:
        with attempt(request, _("The dataset was renamed.")):
            change_dataset(actor=request.user, dataset=dataset, **form.cleaned_data)
    return redirect("admin_datasets")


@require_POST
@admins_only
def remove(request: Request, pk: int) -> HttpResponse:
    with attempt(request, _("The dataset was removed.")):
        remove_dataset(actor=request.user, dataset=get_object_or_404(Dataset, pk=pk))
    return redirect("admin_datasets")
