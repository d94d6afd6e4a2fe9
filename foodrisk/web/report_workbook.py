"""A bulletin as an XLSX workbook, with every row that the page may leave out."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from django.http import FileResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from foodrisk.charts.names import food_name, hazard_name, stage_name
from foodrisk.ingest.export import write_xlsx
from foodrisk.queries.bulletin import Bulletin
from foodrisk.queries.bulletin_advice import Suggestion
from foodrisk.queries.bulletin_rates import Comparison
from foodrisk.queries.rates import Rate
from foodrisk.web import report_words as words
from foodrisk.web.downloads import XLSX

Row = list[Any]
Sheet = tuple[str, list[str], list[Row]]


def workbook_response(bulletin: Bulletin, narrowing: list[str]) -> FileResponse:
    sheets = list(_sheets(bulletin, narrowing))
    if bulletin.simulated:
        # On every row, so that none can be copied out and taken for real.
        sheets = [(name, [*header, _("Data")], [[*r, _("Simulated")] for r in rows]) for name, header, rows in sheets]
    file = BytesIO()
    write_xlsx(sheets, file)
    file.seek(0)
    name = f"{'simulated-' * bulletin.simulated}bulletin-{bulletin.period.start}-{bulletin.period.end}.xlsx"
    return FileResponse(file, as_attachment=True, filename=name, content_type=XLSX)


def _sheets(bulletin: Bulletin, narrowing: list[str]) -> Iterator[Sheet]:
    yield _("Summary"), [_("Inspection bulletin"), words.period_name(bulletin.period)], _summary(bulletin, narrowing)
    rates = [_("Failures"), _("Judged"), _("Rate (per cent)"), _("Interval, lower end"), _("Interval, upper end")]
    header = [*rates, *(_("Before: %(column)s") % {"column": column} for column in rates)]
    header.append(pgettext("difference between two periods", "Change"))
    for by, comparisons in bulletin.rates.items():
        rows = [[words.row_name(by, row.name), *_compared(row)] for row in comparisons]
        yield (
            str(words.COLUMNS[by]),
            [str(words.COLUMNS[by]), *header],
            [*rows, [_("All"), *_compared(bulletin.overall)]],
        )
    yield _failures(bulletin)
    advice = [_("Food"), _("Test for"), _("Why")]
    yield _("Whom to sample next"), [_("Producer"), *advice], [[s.producer, *_advised(s)] for s in bulletin.whom]
    yield _("What to sample next"), advice, [_advised(suggestion) for suggestion in bulletin.what]


def _summary(bulletin: Bulletin, narrowing: list[str]) -> list[Row]:
    return [
        [_("Period"), words.days_of(bulletin.period)],
        [_("The period before"), words.days_of(bulletin.previous)],
        [_("Datasets"), ", ".join(bulletin.datasets)],
        [_("Filters"), ", ".join(narrowing) or _("All")],
        [_("Samples"), bulletin.samples],
        [_("Failures"), bulletin.failed],
        [_("Indeterminate"), bulletin.indeterminate],
        [_("From a notice of failures"), bulletin.from_notices],
        [_("Rate (per cent)"), _per_cent(bulletin.overall.rate.value)],
        [_("Created"), f"{timezone.localtime():%Y-%m-%d %H:%M}"],
        *([_("Method"), str(sentence)] for sentence in words.METHOD),
    ]


def _failures(bulletin: Bulletin) -> Sheet:
    """A row for each failed reading, under the headings of a published notice."""
    header = [
        *(_("Sample id"), _("Producer"), _("Sampled business"), _("Region"), _("Stage"), _("Product name"), _("Food")),
        *(_("Date"), _("Production date"), _("Lot"), _("Failed item ‖ result ‖ limit"), _("Standard")),
        *(_("Laboratory"), _("From a notice of failures"), _("In conflict")),
    ]
    rows = [
        [
            *(f.code, f.producer, f.business, f.region, stage_name(f.stage), f.food_name, food_name(f.food)),
            *(f.date, f.production_date, f.lot),
            "║".join(filter(None, (hazard_name(r.hazard), words.result_text(r), words.limit_text(r)))),
            *(r.standard, f.laboratory, _("Yes") if f.notice else _("No"), _("Yes") if r.in_conflict else _("No")),
        ]
        for f in bulletin.failures
        for r in f.readings
    ]
    return _("Samples that failed"), header, rows


def _compared(row: Comparison) -> Row:
    return [*_rate(row.rate), *_rate(row.before), str(words.CHANGES[row.change])]


def _rate(rate: Rate) -> Row:
    return [rate.failed, rate.judged, *map(_per_cent, (rate.value, *(rate.interval or (None, None))))]


def _per_cent(share: float | None) -> float | None:
    return None if share is None else float(f"{100 * share:.4g}")


def _advised(suggestion: Suggestion) -> Row:
    reasons = " ".join(reason.text for reason in suggestion.reasons)
    return [", ".join(map(food_name, suggestion.foods)), ", ".join(suggestion.hazards), reasons]
