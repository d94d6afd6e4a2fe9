"""Finding samples, and one sample with its readings and history."""

from django import forms
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from foodrisk.models import Alert, Sample
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.samples import readings_of, untested_hazards, verdict_counts
from foodrisk.web.access import Request
from foodrisk.web.lists import page_of, select, sort_key

SORTS = ("code", "date", "food", "region", "producer", "verdict", "peak_ratio")


@require_safe
def sample_list(request: Request) -> HttpResponse:
    selection, sort = select(SampleFilter(request.GET)), sort_key(request, SORTS, "-date")
    selection.form.fields["q"].widget = forms.SearchInput({"placeholder": _("Id, product, producer, lot")})
    column, falling = F(sort.removeprefix("-")), sort.startswith("-")
    # Only a ratio can be missing, and the plain order lets the database read the others from an index.
    nulls = {"nulls_last": True} if sort.endswith("peak_ratio") else {}
    order = (column.desc(**nulls), "-id") if falling else (column.asc(**nulls), "id")
    counts = verdict_counts(selection.rows)
    # Sorting ids alone is several times quicker than sorting whole rows.
    page = page_of(request, selection.rows.order_by(*order).values_list("id", flat=True), total=counts["total"])
    page.object_list = Sample.objects.filter(pk__in=list(page)).order_by(*order).select_related("dataset")
    return render(request, "samples/list.html", selection.context | {"page": page, "sort": sort, "counts": counts})


@require_safe
def sample_page(request: Request, pk: int) -> HttpResponse:
    sample = get_object_or_404(Sample.objects.select_related("dataset"), pk=pk)
    readings = readings_of(sample)
    context = {
        "sample": sample,
        "simulated": sample.dataset.simulated,
        "readings": readings,
        "first": min((reading.upload for reading in readings), key=lambda upload: upload.pk, default=None),
        "untested": untested_hazards(sample),
        "alert": Alert.objects.filter(sample=sample).first(),
        "history": sample.history.select_related("user", "key"),
    }
    return render(request, "samples/page.html", context)
