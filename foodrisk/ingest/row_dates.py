"""Every row's dates, with the order of day and month settled from the whole file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foodrisk.ingest.cells import Cells, Mask, group, objects
from foodrisk.ingest.dates import AmbiguousDate, choose_date, date_choices, possible_orders
from foodrisk.ingest.headers import stated_date_order
from foodrisk.ingest.problems import Refusal
from foodrisk.ingest.rows import Rows

DATE_KINDS = {"date": "sampling", "production_date": "production", "report_date": "report"}
"""The date fields, in the order in which they stand for a sample's date."""


@dataclass
class RowDates:
    days: dict[str, NDArray[Any]]
    unreadable: dict[str, Mask]
    order: str
    """"" when no date needed one."""


def read_dates(rows: Rows, order: str, *, chinese: bool) -> RowDates:
    if rows.has("day"):
        rows.fields["date"] = rows.fields["date"].otherwise(_from_parts(rows))
    lead = chinese or order == "ymd"
    cells = {name: rows.fields[name].take(~rows.misaligned) for name in DATE_KINDS}
    choices = {text: date_choices(text, year_may_lead=lead) for column in cells.values() for text in column.texts}
    stated = {stated_date_order(c.header) for t in rows.tables for c in t.columns if c.field in DATE_KINDS} - {""}
    orders = {order} if order else possible_orders(choices.values())
    if len(orders) > 1 and len(stated) == 1:
        orders = stated
    days: dict[str, NDArray[Any]] = {}
    unreadable = {}
    for name in DATE_KINDS:
        column = rows.fields[name]
        distinct = []
        for text in column.texts:
            try:
                distinct.append(choose_date(choices.get(text, {}), orders))
            except AmbiguousDate:
                # A report date that no sample falls back on need not hold up the file.
                needed = column.values == text
                if name == "report_date":
                    needed &= np.isnat(days["date"]) & np.isnat(days["production_date"])
                if needed.any():
                    row = needed.argmax()
                    code = "ambiguous_year" if "ymd" in choices[text] else "ambiguous_dates"
                    raise Refusal(rows.problem(code, row, rows.header(name, row), text)) from None
                distinct.append(None)
        days[name] = np.array(distinct, dtype="datetime64[D]").astype("datetime64[s]")[column.codes]
        unreadable[name] = column.filled & np.isnat(days[name])
    used = len(orders) == 1 and any(found and "" not in found for found in choices.values())
    return RowDates(days, unreadable, next(iter(orders)) if used else "")


def far_ahead(days: NDArray[Any]) -> Mask:
    """Days that are over a year past both today and the rest of the file: a mistyped year.

    A file that lies ahead as a whole, or runs on into the future without a gap, is a simulation or a trial.
    """
    known = days[~np.isnat(days)]
    today = np.datetime64("today", "s")
    ahead = np.unique(np.append(known[known > today], today))
    gaps = np.flatnonzero(np.diff(ahead) > np.timedelta64(366, "D"))
    beyond = days > ahead[gaps[0] if len(gaps) else -1]
    return beyond & (2 * beyond.sum() < len(known))


def _from_parts(rows: Rows) -> Cells:
    parts = [rows.fields[name] for name in ("year", "month", "day")]
    numbers, first = group(*(part.codes for part in parts))
    joined = Cells.of(objects("-".join(part[row].removesuffix(".0") for part in parts).strip("-") for row in first))
    return joined.take(numbers)
