"""A period's bulletin as plain data, which the page, the workbook and the API all show."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet

from foodrisk.domain.hazards import HAZARDS
from foodrisk.models import Alert, Dataset, Reading, Sample
from foodrisk.queries.bulletin_advice import Suggestion, what_to_sample, whom_to_sample
from foodrisk.queries.bulletin_periods import Period
from foodrisk.queries.bulletin_rates import Comparison, compare
from foodrisk.queries.limits import limit_table
from foodrisk.queries.mirror import table_of
from foodrisk.queries.tallies import overall_rate

BREAKDOWNS = ("food", "hazard", "region", "stage")
# A producer's record is read at least this far back from the period's end.
RECORD = timedelta(days=364)
DISMISSED = (Alert.Resolution.FALSE_ALARM, Alert.Resolution.DATA_ERROR)


@dataclass(frozen=True)
class FailedReading:
    hazard: str
    qualifier: str
    value: str  # exact decimal text; empty where a notice gave none
    limit: str
    unit: str
    standard: str
    in_conflict: bool


@dataclass(frozen=True)
class Failure:
    """A failing sample, with what a notice of failures says of one."""

    id: int
    code: str
    production_date: date | None
    date: date
    food: str
    food_name: str
    producer: str
    business: str
    region: str
    stage: str
    lot: str
    laboratory: str
    notice: bool
    readings: list[FailedReading]


FAILURE_COLUMNS = [name for name in Failure.__annotations__ if name != "readings"]


@dataclass(frozen=True)
class Bulletin:
    period: Period
    previous: Period
    datasets: list[str]  # the names of those with samples in the period
    simulated: bool
    samples: int
    failed: int  # those from notices too, which no rate counts
    indeterminate: int
    from_notices: int
    overall: Comparison
    rates: dict[str, list[Comparison]]  # for each of BREAKDOWNS
    failures: list[Failure]
    whom: list[Suggestion]
    what: list[Suggestion]


def build_bulletin(
    samples: QuerySet[Sample], alerts: QuerySet[Alert], period: Period, most_failures: int | None = None
) -> Bulletin:
    """`samples` and `alerts` are filtered alike, but not by date: the bulletin looks back past its period."""
    previous, record_from = period.previous, min(period.start, period.end - RECORD)
    whole = table_of(samples.filter(date__range=(min(previous.start, record_from), period.end)))
    table, earlier = _within(whole, period), _within(whole, previous)
    datasets = list(Dataset.objects.filter(pk__in=whole["dataset_id"].unique().tolist()))
    present = set(table["dataset_id"].unique())
    failing = table.loc[table["verdict"] == "fail", ["date", "id"]].sort_values(["date", "id"], ascending=False)["id"]
    listed = samples.filter(verdict="fail", date__range=(period.start, period.end))
    if most_failures is not None and len(failing) > most_failures:
        listed = Sample.objects.filter(pk__in=failing.head(most_failures).tolist())
    warnings = alerts.filter(monitor__isnull=False, standing=True, end__gte=period.start, start__lte=period.end)
    warned = warnings.exclude(resolution__in=DISMISSED).values_list("food", "hazards", "end")
    return Bulletin(
        period=period,
        previous=previous,
        datasets=[dataset.name for dataset in datasets if dataset.pk in present],
        simulated=any(dataset.simulated for dataset in datasets),
        samples=len(table),
        failed=len(failing),
        indeterminate=int((table["verdict"] == "indeterminate").sum()),
        from_notices=int(table["notice"].sum()),
        overall=Comparison("", overall_rate(table), overall_rate(earlier)),
        rates={by: compare(table, earlier, by) for by in BREAKDOWNS},
        failures=_failures(listed),
        whom=whom_to_sample(_within(whole, Period(record_from, period.end)), record_from),
        what=what_to_sample(
            table,
            earlier,
            [(food, hazards[0], end) for food, hazards, end in warned if hazards],
            limit_table().in_force(period.end),
        ),
    )


def _within(table: pd.DataFrame, period: Period) -> pd.DataFrame:
    days = table["date"].to_numpy()
    return table[(days >= np.datetime64(period.start)) & (days <= np.datetime64(period.end))]


def _failures(samples: QuerySet[Sample]) -> list[Failure]:
    """Newest first."""
    failed = Reading.objects.standing().filter(sample__in=samples, verdict="fail").order_by("id")
    readings: dict[int, list[FailedReading]] = defaultdict(list)
    for sample, hazard, qualifier, value, limit, standard, state in failed.values_list(
        "sample_id", "hazard", "qualifier", "value", "limit", "standard", "state"
    ):
        unit, in_conflict = HAZARDS[hazard].unit, state == Reading.State.CONFLICT
        readings[sample].append(FailedReading(hazard, qualifier, value, limit, unit, standard, in_conflict))
    rows: Any = samples.order_by("-date", "-id").values(*FAILURE_COLUMNS)
    return [Failure(**row, readings=readings[row["id"]]) for row in rows]
