"""A period's bulletin, as a page to print and as a workbook."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from foodrisk.queries.bulletin import Bulletin, build_bulletin
from foodrisk.queries.bulletin_advice import PRODUCERS_ADVISED
from foodrisk.queries.bulletin_periods import EARLIEST, LATEST, MONTH, QUARTER, YEAR, Period, latest_quarter
from foodrisk.queries.bulletin_rates import Comparison
from foodrisk.queries.filters import AlertFilter, SampleFilter
from foodrisk.templatetags.labels import address
from foodrisk.web import report_words as words
from foodrisk.web.access import Request
from foodrisk.web.lists import Selection, select
from foodrisk.web.report_workbook import workbook_response

NARROWED_BY = ("dataset", "food", "region", "stage")
FAILURES_SHOWN = 100
ROWS_SHOWN = 40


class BulletinFilter(SampleFilter):
    """The dates name the period and filter nothing, since a bulletin also looks back before it."""

    def filter_queryset(self, queryset: Any) -> Any:
        for name in NARROWED_BY:
            queryset = self.filters[name].filter(queryset, self.form.cleaned_data.get(name))
        return queryset


@dataclass(frozen=True)
class Choice:
    selection: Selection
    scope: dict[str, str]
    period: Period | None  # None if the address has a mistake, which the selection's form then shows

    def bulletin(self, period: Period, most_failures: int | None = None) -> Bulletin:
        return build_bulletin(self.selection.rows, AlertFilter(self.scope).qs, period, most_failures)

    def address(self, page: str, period: Period, **more: str) -> str:
        return address(page, self.scope, more, date_from=period.start, date_to=period.end)

    @property
    def narrowing(self) -> list[str]:
        return [words.row_name(by, name) for by, name in self.scope.items() if by != "dataset"]


@require_safe
def report(request: Request) -> HttpResponse:
    choice = _choose(request)
    context = choice.selection.context
    if period := choice.period:
        bulletin = choice.bulletin(period, FAILURES_SHOWN)
        context |= _moves(choice, period) | {
            "bulletin": bulletin,
            "scope": choice.scope,
            "narrowing": choice.narrowing,
            "period_name": words.period_name(period),
            "previous_name": words.period_name(bulletin.previous),
            "unfinished": period.end >= timezone.localdate(),
            "now": timezone.now(),
            "method": words.METHOD,
            "producers_advised": PRODUCERS_ADVISED,
            "any_producer": any(f.producer or f.production_date or f.lot for f in bulletin.failures),
            "any_place": any(f.business or f.region or f.stage for f in bulletin.failures),
            "samples_url": choice.address("samples", period),
            "failed_url": choice.address("samples", period, verdict="fail"),
            "rate_url": choice.address("samples", period, verdict="fail", notice="false"),
            "previous_url": choice.address("samples", bulletin.previous, verdict="fail", notice="false"),
            "workbook_url": choice.address("report_workbook", period),
            "breakdowns": [_breakdown(choice, period, by, rows) for by, rows in bulletin.rates.items() if rows],
            "failures": [
                (failure, [(r, words.result_text(r), words.limit_text(r)) for r in failure.readings])
                for failure in bulletin.failures
            ],
        }
    return render(request, "reports/page.html", context)


@require_safe
def report_workbook(request: Request) -> HttpResponseBase:
    choice = _choose(request)
    if choice.period is None:
        return redirect(address("reports", request.GET.dict()))
    return workbook_response(choice.bulletin(choice.period), choice.narrowing)


def _choose(request: Request) -> Choice:
    """With one date, the period is the rest of that date's quarter; with none, the last quarter that has samples."""
    asked = {name: request.GET.get(name, "") for name in (*NARROWED_BY, "date_from", "date_to")}
    selection = select(BulletinFilter(asked))
    scope, form = {name: asked[name] for name in NARROWED_BY if asked[name]}, selection.form
    start, end = (form.cleaned_data.get(name) for name in ("date_from", "date_to"))
    for name, day in (("date_from", start), ("date_to", end)):
        if day and not EARLIEST <= day <= LATEST:
            form.add_error(name, _("Check the year."))
    if start and end and start > end:
        form.add_error("date_to", _("The period cannot end before it starts."))
    if form.errors:
        return Choice(selection, scope, None)
    given = start or end
    quarter = Period.around(given, QUARTER) if given else latest_quarter(selection.rows)
    period = Period(start or quarter.start, end or quarter.end)
    form.data = asked | {"date_from": period.start.isoformat(), "date_to": period.end.isoformat()}
    return Choice(selection, scope, period)


def _moves(choice: Choice, period: Period) -> dict[str, Any]:
    """The addresses of neighbouring periods, and of the calendar periods in which this one ends."""
    day = max(min(period.end, timezone.localdate()), period.start)
    lengths = {_("Month"): MONTH, _("Quarter"): QUARTER, _("Year"): YEAR}
    around = {label: Period.around(day, months) for label, months in lengths.items()}
    return {
        "earlier_url": choice.address("reports", period.previous),
        "later_url": choice.address("reports", period.following),
        "lengths": [(label, choice.address("reports", other), other == period) for label, other in around.items()],
    }


def _breakdown(choice: Choice, period: Period, by: str, comparisons: list[Comparison]) -> dict[str, Any]:
    rows = [
        {
            "label": words.row_name(by, row.name),
            "comparison": row,
            "change": words.CHANGES[row.change],
            "address": row.name and choice.address("samples", period, notice="false", **{by: row.name}),
        }
        for row in comparisons[:ROWS_SHOWN]
    ]
    return {
        "heading": words.HEADINGS[by],
        "column": words.COLUMNS[by],
        "rows": rows,
        "left_out": len(comparisons) - len(rows),
    }
