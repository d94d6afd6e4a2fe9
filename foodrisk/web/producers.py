"""Producers' records, with those that fail again and again first."""

from collections import Counter
from functools import partial

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from foodrisk.charts.levels import levels_chart
from foodrisk.models import Sample
from foodrisk.models.samples import hazards_in, searchable
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.mirror import table_of
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import course_of, producer_records, totals_of
from foodrisk.templatetags.labels import address
from foodrisk.web.access import Request
from foodrisk.web.downloads import export, export_format
from foodrisk.web.lists import page_of, select, sort_key

SORTS = ("producer", "samples", "failures", "rate", "last_failure", "last_sample")
FAILURES_SHOWN = 20


class ProducerFilter(SampleFilter):
    def search(self, samples: QuerySet[Sample], name: str, text: str) -> QuerySet[Sample]:
        """The list searches its own rows, which are far fewer."""
        return samples


@require_safe
def producer_list(request: Request) -> HttpResponseBase:
    selection = select(ProducerFilter(request.GET))
    sort = sort_key(request, SORTS, "-failures")
    records = producer_records(table_of(selection.rows))
    if sought := searchable(selection.form.cleaned_data.get("q", "")):
        records = records.loc[[sought in searchable(name) for name in records["producer"]]]
    records = records.sort_values([sort.removeprefix("-"), "last_failure"], ascending=[not sort.startswith("-"), False])
    if format := export_format(request):
        columns = {
            "producer": _("Producer"),
            "samples": _("Samples"),
            "failures": _("Failures"),
            "judged": _("Market samples judged"),
            "rate": _("Failure rate"),
            "last_failure": _("Last failure"),
            "last_sample": _("Last sample"),
        }
        table = records[list(columns)].itertuples(index=False)
        return export(format, _("Producers"), list(columns.values()), table, simulated=selection.simulated)
    page = page_of(request, range(len(records)))
    rows = [row | {"rate": Rate(row["failed"], row["judged"])} for row in records.iloc[list(page)].to_dict("records")]
    return render(request, "producers/list.html", selection.context | {"page": page, "rows": rows, "sort": sort})


@require_safe
def producer_page(request: Request) -> HttpResponse:
    selection = select(SampleFilter(request.GET))
    table = table_of(selection.rows) if "producer" in selection.filters else None
    if table is None or table.empty:
        raise Http404
    failing = selection.rows.filter(verdict="fail").select_related("alert").defer("alert__evidence")
    by_hazard = Counter(code for mask in table["failed_mask"][table["failed_mask"] > 0] for code in hazards_in(mask))
    course = course_of(table)
    context = {
        "producer": selection.filters["producer"],
        "totals": totals_of(table),
        "repeated": [(code, count) for code, count in by_hazard.most_common() if count > 1],
        "page": page_of(request, failing.order_by("-date", "-id"), FAILURES_SHOWN),
        "levels": course and levels_chart(course, partial(address, "samples", selection.filters)),
    }
    return render(request, "producers/page.html", selection.context | context)
