"""Finding samples, and one sample with its readings and history."""

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from foodrisk.actions.uploads import correct_reading
from foodrisk.charts.formats import number
from foodrisk.ingest import export_header
from foodrisk.models import Alert, Sample, Upload
from foodrisk.queries.exports import reading_rows
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.mirror import table_of
from foodrisk.queries.samples import readings_of, untested_hazards
from foodrisk.queries.tallies import TOTALLED, totals_of
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request, attempt, writers_post
from foodrisk.web.corrections import CorrectionForm, conflicts_in
from foodrisk.web.downloads import export, export_format
from foodrisk.web.lists import Selection, page_of, select, sort_key
from foodrisk.web.uploads import UNDER_WAY

SORTS = ("code", "date", "food", "region", "producer", "verdict", "peak_ratio")
# A workbook cannot be streamed, and a larger one would keep the browser waiting for most of a minute.
MOST_IN_A_WORKBOOK = 250_000
FEW_SAMPLES = 2000


@require_safe
def sample_list(request: Request) -> HttpResponseBase:
    selection, sort = select(SampleFilter(request.GET)), sort_key(request, SORTS, "-date")
    if format := export_format(request):
        return _export(request, selection, format)
    selection.form.fields["q"].widget = forms.SearchInput({"placeholder": _("Id, product, producer, lot")})
    column, falling = F(sort.removeprefix("-")), sort.startswith("-")
    # Only a ratio can be missing, and the plain order lets the database read the others from an index.
    nulls = {"nulls_last": True} if sort.endswith("peak_ratio") else {}
    order = (column.desc(**nulls), "-id") if falling else (column.asc(**nulls), "id")
    table = table_of(selection.rows, ["id", *TOTALLED])
    # Naming a few samples saves searching for them a second time.
    rows = selection.rows if len(table) > FEW_SAMPLES else Sample.objects.filter(pk__in=table["id"].tolist())
    # Sorting ids alone is several times quicker than sorting whole rows.
    page = page_of(request, rows.order_by(*order).values_list("id", flat=True), total=len(table))
    page.object_list = Sample.objects.filter(pk__in=list(page)).order_by(*order).select_related("dataset")
    context = {"page": page, "sort": sort, "totals": totals_of(table)}
    return render(request, "samples/list.html", selection.context | context)


def _export(request: Request, selection: Selection, format: str) -> HttpResponseBase:
    if format == "xlsx" and totals_of(table_of(selection.rows, TOTALLED)).readings > MOST_IN_A_WORKBOOK:
        refusal = _(
            "A workbook is limited to %(most)s readings. Narrow the filters, or export CSV, which has no limit."
        )
        messages.error(request, refusal % {"most": number(MOST_IN_A_WORKBOOK)})
        return redirect(address("samples", selection.filters))
    rows = reading_rows(selection.rows, request.LANGUAGE_CODE)
    return export(format, _("Readings"), export_header(request.LANGUAGE_CODE), rows, simulated=selection.simulated)


@writers_post
def sample_page(request: Request, pk: int) -> HttpResponse:
    # Looked up before the sample is, so that a correction that is done is also shown.
    after = request.GET.get("after", "")
    typed = Upload.objects.filter(pk=after[:18]).exclude(correction="").first() if after.isdecimal() else None
    waiting = typed is not None and typed.status in UNDER_WAY
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={} if waiting else {"HX-Refresh": "true"})
    sample = get_object_or_404(Sample.objects.select_related("dataset"), pk=pk)
    form = CorrectionForm(request.POST if request.method == "POST" else None, sample=sample)
    if form.is_valid():
        with attempt(request):
            upload = correct_reading(actor=request.user, sample=sample, **form.cleaned_data)
            return redirect(f"{request.path}?after={upload.pk}")
    readings = readings_of(sample)
    context = {
        "sample": sample,
        "simulated": sample.dataset.simulated,
        "readings": readings,
        "conflicts": conflicts_in(readings),
        "first": min((reading.upload for reading in readings), key=lambda upload: upload.pk, default=None),
        "untested": untested_hazards(sample),
        "alert": Alert.objects.filter(sample=sample).first(),
        "history": sample.history.select_related("user", "key"),
        "form": form,
        "typed": typed,
        "waiting": waiting,
    }
    return render(request, "samples/page.html", context, status=400 if form.is_bound else 200)
