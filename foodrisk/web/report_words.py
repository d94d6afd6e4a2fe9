"""How the bulletin's page and its workbook both word things."""

from collections.abc import Callable

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foodrisk.charts.names import food_name, hazard_name, stage_name
from foodrisk.queries.bulletin import FailedReading
from foodrisk.queries.bulletin_periods import MONTH, QUARTER, YEAR, Period

NAMERS: dict[str, Callable[[str], str]] = {
    "food": food_name,
    "hazard": lambda code: f"{code} {hazard_name(code)}",
    "region": str,
    "stage": stage_name,
}
COLUMNS = {
    "food": gettext_lazy("Food"),
    "hazard": gettext_lazy("Hazard"),
    "region": gettext_lazy("Region"),
    "stage": gettext_lazy("Stage"),
}
HEADINGS = {
    "food": gettext_lazy("Failure rate by food"),
    "hazard": gettext_lazy("Failure rate by hazard"),
    "region": gettext_lazy("Failure rate by region"),
    "stage": gettext_lazy("Failure rate by stage"),
}
CHANGES = {
    "higher": gettext_lazy("Higher"),
    "lower": gettext_lazy("Lower"),
    "unclear": gettext_lazy("No clear change"),
    None: "",
}
METHOD = (
    gettext_lazy(
        "A rate counts samples that passed or failed. Those without a verdict, and those from notices of failures, "
        "are left out of it. Intervals are Wilson's, at 95 per cent."
    ),
    gettext_lazy(
        "A rate is called higher or lower when the interval of its difference from the period before excludes zero "
        "(Newcombe's method). Among twenty rows, about one can be marked by chance."
    ),
    gettext_lazy(
        "Rates describe the samples that were taken. Where sampling was aimed at suspects, the market's own rate "
        "is lower. The advice rests only on the samples that this bulletin's filters select."
    ),
)


def row_name(by: str, name: str) -> str:
    return NAMERS[by](name) if name else _("Not stated")


def period_name(period: Period) -> str:
    start = period.start
    if period.months in (MONTH, QUARTER, YEAR) and period == Period.around(start, period.months):
        if period.months == QUARTER:
            return _("Quarter %(quarter)s of %(year)s") % {"quarter": start.month // 3 + 1, "year": start.year}
        return f"{start:%Y-%m}" if period.months == MONTH else _("The year %(year)s") % {"year": start.year}
    return days_of(period)


def days_of(period: Period) -> str:
    return f"{period.start} – {period.end}"


def result_text(reading: FailedReading) -> str:
    if not reading.value:
        return _("Reported as failed, with no value")
    return f"{'>' if reading.qualifier == 'above' else ''}{reading.value} {reading.unit}"


def limit_text(reading: FailedReading) -> str:
    return f"≤{reading.limit} {reading.unit}" if reading.limit else ""
