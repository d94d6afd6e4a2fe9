"""Rows to samples: which rows belong together, and each sample's id, dates, food and details."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foodrisk.domain.foods import UNLISTED
from foodrisk.domain.names import fold
from foodrisk.domain.naming import food_named, food_of, stage_named
from foodrisk.ingest.cells import Cells, Index, Mask, as_frame, first_rows, group, objects
from foodrisk.ingest.identity import give_ids, group_rows
from foodrisk.ingest.options import FileOptions
from foodrisk.ingest.problems import Problem, clip
from foodrisk.ingest.readings import Readings
from foodrisk.ingest.row_dates import DATE_KINDS, RowDates, far_ahead
from foodrisk.ingest.rows import Rows
from foodrisk.ingest.words import is_yes

DETAILS = ("region", "stage", "producer", "business", "lot", "laboratory", "temperature", "humidity", "packaging")
_LONGEST_ID = 200
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)


@dataclass
class Samples:
    frame: pd.DataFrame
    of_row: Index
    """Each row's position in `frame`; -1 for a row that is rejected or belongs to no sample with readings."""
    problems: list[Problem]


def build_samples(rows: Rows, dates: RowDates, readings: Readings, options: FileOptions) -> Samples:
    ids = rows.fields["sample_id"]
    sample, first = group_rows(rows, readings)
    count = len(first)
    has_readings = np.bincount(readings.rows, minlength=len(rows)) > 0
    retests = has_readings & (np.bincount(readings.rows[~readings.retest], minlength=len(rows)) == 0)
    problems: dict[int, Problem] = {}

    def reject(where: Mask, code: str, field: str = "", **params: Any) -> None:
        for row in np.flatnonzero(where).tolist():
            text = rows.fields[field][row] if field else ""
            problems.setdefault(row, rows.problem(code, row, rows.header(field, row) if field else "", text, **params))

    reject(rows.misaligned, "extra_cells")
    reject(has_readings & ids.each(lambda text: len(text) > _LONGEST_ID), "long_id", "sample_id", limit=_LONGEST_ID)
    reject(has_readings & ids.each(_ROUNDED_ID.fullmatch), "damaged_id", "sample_id")

    def giver(given: Mask) -> Index:
        """For each sample, the first row that gives a field; a retest's row only if no other does."""
        rows_giving = given & ~rows.misaligned
        found = first_rows(sample, count, rows_giving & ~retests)
        return np.where(found < 0, first_rows(sample, count, rows_giving), found) if retests.any() else found

    def text_of(cells: Cells) -> Cells:
        return cells.pick(giver(cells.filled)) if any(cells.texts) else Cells.constant("", count)

    days = {name: np.append(day, np.datetime64("NaT"))[giver(~np.isnat(day))] for name, day in dates.days.items()}
    names = text_of(rows.fields["food"].otherwise(rows.fields["category"]))
    row_foods = (
        rows.fields["food_code"]
        .map(food_named)
        .otherwise(_foods(rows.fields["food"], rows.fields["category"], options))
    )
    foods = text_of(row_foods).map(lambda food: food or options.food)

    differs = row_foods.filled & (row_foods.values != foods.values[sample])
    # A retest may carry its own, later date.
    for name in ("date", "production_date"):
        differs |= ~retests & ~np.isnat(dates.days[name]) & (dates.days[name] != days[name][sample])
    for row in np.flatnonzero(differs & (has_readings | rows.in_layout("samples"))).tolist():
        params = {"sample_id": clip(ids[row]), "first_row": int(rows.numbers[first[sample[row]]])}
        problems.setdefault(row, rows.problem("sample_differs", row, rows.header("sample_id", row), ids[row], **params))

    day, kind = np.full(count, np.datetime64("NaT"), dtype="datetime64[s]"), np.full(count, "", dtype=object)
    for name in reversed(DATE_KINDS):
        known = ~np.isnat(days[name])
        day[known], kind[known] = days[name][known], DATE_KINDS[name]
    undated = has_readings & np.isnat(day)[sample]
    for name in DATE_KINDS:
        reject(undated & dates.unreadable[name], "unreadable_date", name)
    reject(undated, "missing_date", "date")
    for row in np.flatnonzero(has_readings & far_ahead(day)[sample]).tolist():
        problems.setdefault(row, rows.problem("future_date", row, date=str(day[sample[row]].astype("datetime64[D]"))))
    reject(has_readings & ~foods.filled[sample], "missing_food", "food")

    rejected = np.zeros(len(rows), dtype=bool)
    rejected[list(problems)] = True
    kept = np.bincount(sample[has_readings & ~rejected], minlength=count) > 0
    found = list(problems.values()) + _unused_dates(rows, dates, sample, days, kept[sample] & ~rejected)
    origin = first_rows(sample, count, has_readings & ~rejected)
    notices = text_of(rows.fields["notice"])
    columns: dict[str, NDArray[Any]] = {
        "sample_id": ids.values[first],
        "date": day,
        "date_kind": kind,
        "production_date": days["production_date"],
        "food": foods.values,
        "food_name": names.map(_detail).values,
        **{
            name: text_of(rows.fields[name]).map(stage_named if name == "stage" else _detail).values for name in DETAILS
        },
        "notice": np.where(notices.filled, notices.each(is_yes), rows.in_layout("notice", "wide notice")[origin]),
        "sheet": objects(table.sheet.name for table in rows.tables)[rows.table[origin]],
        "row": rows.numbers[origin],
    }
    columns = {name: values[kept] for name, values in columns.items()}
    of_row = np.where(kept[sample] & ~rejected, (np.cumsum(kept) - 1)[sample], -1)
    give_ids(columns, readings, of_row[readings.rows])
    return Samples(as_frame(columns), of_row, found)


def _detail(text: str) -> str:
    return clip(" ".join(text.split()))


def _foods(names: Cells, categories: Cells, options: FileOptions) -> Cells:
    chosen = {fold(name): code for name, code in options.foods.items()}

    def food(name: str, category: str) -> str:
        if not name and not category:
            return ""
        if chosen and (code := chosen.get(fold(_detail(name or category)))):
            return code
        code = food_of(name, category)
        # A broad category such as "cereals" states no food, which leaves the gap that --food fills.
        return "" if options.food and not name and code == UNLISTED and not food_named(category) else code

    numbers, first = group(names.codes, categories.codes)
    return Cells.of(objects(food(names[row], categories[row]) for row in first)).take(numbers)


def _unused_dates(
    rows: Rows, dates: RowDates, sample: Index, days: dict[str, NDArray[Any]], read: Mask
) -> list[Problem]:
    """An unreadable sampling or production date could have changed the edition, so it is never passed over silently."""
    problems = []
    for name in ("date", "production_date"):
        lost = dates.unreadable[name] & read & np.isnat(days[name])[sample]
        for row in first_rows(sample, len(days[name]), lost):
            if row >= 0 and not re.search("批|lot|batch", header := rows.header(name, row), re.IGNORECASE):
                problems.append(rows.problem("unused_date", row, header, rows.fields[name][row]))
    return problems
