"""Rates and levels of a table of samples (see `mirror.table_of`), by hazard, period and source.

Notices of failures stay out of every rate and level, since they are no sample of the market.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from foodrisk.models.samples import HAZARD_BITS, RATIO_FIELDS
from foodrisk.queries.rates import Rate

# A sample that passes at this share of a limit or more is worth a look.
NEAR_LIMIT = 0.8
# The finest of these that keeps a series within MAX_PERIODS, with its length in days.
PERIODS = {"D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}
MAX_PERIODS = 125
# All that `totals_of` reads.
TOTALLED = ["date", "verdict", "notice", "reading_count", "peak_ratio"]


@dataclass(frozen=True)
class Totals:
    samples: int
    readings: int
    passed: int
    failed: int
    indeterminate: int
    no_limit: int
    from_notices: int
    near_limit: int
    rate: Rate
    first_date: date | None
    last_date: date | None


@dataclass(frozen=True)
class Course:
    """Hazards over time. Each table has a row for each period with samples, and a column for each hazard."""

    unit: str  # a key of PERIODS
    periods: pd.PeriodIndex
    judged: pd.DataFrame
    failed: pd.DataFrame
    mean: pd.DataFrame  # of the measured values, as shares of their limits
    highest: pd.DataFrame

    @property
    def hazards(self) -> list[str]:
        return list(self.judged.columns)

    def rate(self, hazard: str) -> Rate:
        return Rate(int(self.failed[hazard].sum()), int(self.judged[hazard].sum()))

    def span(self, row: int) -> tuple[date, date]:
        return self.periods[row].start_time.date(), self.periods[row].end_time.date()


def totals_of(table: pd.DataFrame) -> Totals:
    verdicts = table["verdict"]
    return Totals(
        samples=len(table),
        readings=int(table["reading_count"].sum()),
        passed=int((verdicts == "pass").sum()),
        failed=int((verdicts == "fail").sum()),
        indeterminate=int((verdicts == "indeterminate").sum()),
        no_limit=int((verdicts == "no_limit").sum()),
        from_notices=int(table["notice"].sum()),
        near_limit=int(_is_near_limit(table).sum()),
        rate=overall_rate(table),
        first_date=table["date"].iloc[0].date() if len(table) else None,
        last_date=table["date"].iloc[-1].date() if len(table) else None,
    )


def overall_rate(table: pd.DataFrame) -> Rate:
    failed, passed = (int(((table["verdict"] == verdict) & ~table["notice"]).sum()) for verdict in ("fail", "pass"))
    return Rate(failed, failed + passed)


def near_limit(table: pd.DataFrame, most: int) -> list[int]:
    """The ids of the newest samples that pass, but only just."""
    return table.loc[_is_near_limit(table), ["date", "id"]].sort_values(["date", "id"])["id"].tail(most).tolist()


def _is_near_limit(table: pd.DataFrame) -> pd.Series:
    return (table["verdict"] == "pass") & (table["peak_ratio"] >= NEAR_LIMIT)


def rates_by(table: pd.DataFrame, column: str) -> list[tuple[str, Rate]]:
    """Those most surely high come first, so that one failure in two samples does not lead."""
    names, codes = table[column].cat.categories, table[column].cat.codes.to_numpy()
    judged, failed = (
        np.bincount(codes[(table["verdict"].isin(verdicts) & ~table["notice"]).to_numpy()], minlength=len(names))
        for verdicts in (["pass", "fail"], ["fail"])
    )
    rates = [
        (names[code], Rate(int(failed[code]), int(judged[code])))
        for code in np.flatnonzero(judged).tolist()
        if names[code]
    ]
    return sorted(rates, key=lambda item: (-(item[1].interval or (0,))[0] if item[1].failed else 0, -item[1].judged))


def course_of(table: pd.DataFrame, unit: str | None = None) -> Course | None:
    """By default in the finest periods that fit a chart. None if no hazard was judged."""
    table = table[~table["notice"]] if table["notice"].any() else table
    ever_judged = np.bitwise_or.reduce(table["judged_mask"].to_numpy())
    hazards = [code for code, bit in HAZARD_BITS.items() if ever_judged & bit]
    if not hazards:
        return None
    days = table["date"].to_numpy()
    day_starts = np.flatnonzero(np.r_[True, days[1:] != days[:-1]])
    distinct = days[day_starts].astype("datetime64[D]")
    length = (distinct[-1] - distinct[0]).astype(int)
    unit = unit or next((name for name, size in PERIODS.items() if length <= size * MAX_PERIODS), "Y")
    period_of_day = pd.DatetimeIndex(distinct).to_period(unit)
    opens = ~period_of_day.duplicated()
    starts = day_starts[opens]

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, dtype=float if values.dtype.kind == "f" else int)

    judged, failed = (table[name].to_numpy() for name in ("judged_mask", "failed_mask"))
    columns: dict[str, dict[str, np.ndarray]] = {name: {} for name in ("judged", "failed", "mean", "highest")}
    for hazard in hazards:
        ratios = table[RATIO_FIELDS[hazard]].to_numpy()
        measured = total(~np.isnan(ratios))
        columns["judged"][hazard] = total(judged & HAZARD_BITS[hazard] > 0)
        columns["failed"][hazard] = total(failed & HAZARD_BITS[hazard] > 0)
        columns["mean"][hazard] = total(np.fmax(ratios, 0)) / np.where(measured, measured, np.nan)
        columns["highest"][hazard] = np.fmax.reduceat(ratios, starts)
    return Course(unit, period_of_day[opens], **{name: pd.DataFrame(found) for name, found in columns.items()})


def producer_records(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each named producer. `failures` counts those in notices too; `failed` and `judged` do not."""
    table = table[table["producer"] != ""]
    fails, market = table["verdict"] == "fail", ~table["notice"]
    facts = pd.DataFrame(
        {
            "samples": 1,
            "failures": fails,
            "failed": fails & market,
            "judged": (fails | (table["verdict"] == "pass")) & market,
            "last_sample": table["date"],
            "last_failure": table["date"].where(fails),
        }
    )
    how = {name: "max" if name.startswith("last") else "sum" for name in facts.columns}
    records = facts.groupby(table["producer"], observed=True).agg(how).reset_index()
    return records.assign(producer=records["producer"].astype(str), rate=records["failed"] / records["judged"])
