"""The verdict rules of `domain.verdicts`, applied to whole frames: each distinct case is judged once."""

from bisect import bisect_left
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import LimitTable
from foodrisk.domain.units import decimal_text
from foodrisk.domain.verdicts import Verdict, judge, sample_verdict, turning_days
from foodrisk.ingest.cells import Cells, Index, Mask, as_frame, group, objects

CURRENT, CONFLICT, SUPERSEDED, REPEAT = "current", "conflict", "superseded", "repeat"


def judge_readings(
    samples: pd.DataFrame, readings: pd.DataFrame, limits: LimitTable, as_of: date | None = None
) -> pd.DataFrame:
    """`verdict`, `limit`, `standard` and `note` for each reading. `as_of` judges all by the limits of one day."""
    produced = _days(samples["production_date"])
    governs = ~np.isnat(produced) | (samples["date_kind"] == "production").to_numpy(dtype=bool)
    days = np.where(np.isnat(produced), _days(samples["date"]), produced)
    if as_of:
        days, governs = np.full(len(samples), as_of, dtype="datetime64[D]"), np.ones(len(samples), dtype=bool)
    periods = np.searchsorted(np.array(turning_days(limits), dtype="datetime64[D]"), days, side="right")
    foods = _cells(samples["food"])
    settings, _ = group(foods.codes, periods, governs)

    sample = readings["sample"].to_numpy(dtype=np.int64)
    retest = readings["retest"].to_numpy(dtype=bool)
    values = _cells(readings["value"])
    hazards, qualifiers, stated_verdicts, stated_limits = texts = [
        _cells(readings[name]) for name in ("hazard", "qualifier", "reported_verdict", "reported_limit")
    ]
    cases, examples = group(settings[sample], _places(values, limits), retest, *(cells.codes for cells in texts))
    judgements = [
        judge(
            food=foods[sample[row]],
            hazard=hazards[row],
            qualifier=qualifiers[row],
            value=Decimal(values[row]) if values[row] else None,
            on=days[sample[row]].item(),
            limits=limits,
            date_governs=bool(governs[sample[row]]),
            reported_verdict=stated_verdicts[row],
            reported_limit=Decimal(stated_limits[row]) if stated_limits[row] else None,
            retest=bool(retest[row]),
        )
        for row in examples
    ]
    columns = {
        "verdict": objects(found.verdict.value for found in judgements),
        "limit": objects(decimal_text(found.limit.value) if found.limit else "" for found in judgements),
        "standard": objects(found.standard for found in judgements),
        "note": objects(found.note for found in judgements),
    }
    return as_frame({name: column[cases] for name, column in columns.items()}).set_axis(readings.index)


def _cells(column: pd.Series) -> Cells:
    return Cells.of(column.to_numpy(dtype=object))


def _days(column: pd.Series) -> NDArray[Any]:
    return pd.to_datetime(column).to_numpy().astype("datetime64[D]")


def _places(values: Cells, limits: LimitTable) -> Index:
    """Each value's place among the table's limits: values in one place compare alike with every limit."""
    exact = sorted({limit.value for limit in limits.limits})
    rounded = np.array(exact, dtype=float)
    given = values.texts != ""
    floats = np.where(given, values.texts, "0").astype(float)
    below, through = (np.searchsorted(rounded, floats, side=side) for side in ("left", "right"))
    places = 2 * below + 1
    # Rounding to floats keeps order, so only a value that ties with a limit needs its exact digits.
    for tie in np.flatnonzero(given & (below != through)):
        value = Decimal(values.texts[tie])
        places[tie] = 2 * bisect_left(exact, value) + 1 + (value in exact)
    return np.where(given, places, 0)[values.codes]


def settle(samples: pd.DataFrame, readings: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """Each judged reading's state, and each sample's `verdict` and `judged`. Readings are in order of arrival.

    A reading marked in an optional `corrects` column supersedes all before it, even if its value was seen before.
    """
    sample = readings["sample"].to_numpy(dtype=np.int64)
    hazard = _cells(readings["hazard"]).each(list(HAZARDS).index, np.int64)
    states = np.full(len(readings), CURRENT, dtype=object)
    slots, _ = group(sample, hazard)
    shared = np.flatnonzero(np.bincount(slots)[slots] > 1)
    if len(shared):
        some = readings.iloc[shared]
        results, _ = group(slots[shared], _cells(some["qualifier"]).codes, _cells(some["value"]).codes)
        corrects = some["corrects"].to_numpy(dtype=bool) if "corrects" in some else np.zeros(len(some), dtype=bool)
        states[shared] = _states(slots[shared], results, some["retest"].to_numpy(dtype=bool), corrects)
    verdicts = _sample_verdicts(len(samples), sample, hazard, _cells(readings["verdict"]), Cells.of(states))
    return pd.Series(states, index=readings.index, dtype=object), verdicts.set_axis(samples.index)


def _states(slots: Index, results: Index, retest: Mask, corrects: Mask) -> NDArray[Any]:
    """A slot is a sample's hazard; a result is a distinct qualifier and value within a slot."""
    order = np.arange(len(slots))
    # A retest counts once: sent again, even after a later retest, it must not displace that one.
    versions, first_version = group(results, retest)
    new_retest = corrects | (retest & (first_version[versions] == order))
    standing = np.full(int(slots.max()) + 1, -1)
    np.maximum.at(standing, slots[new_retest], order[new_retest])
    standing = standing[slots]
    _, first_result = group(results)
    first = first_result[results]
    equals_standing = (standing >= 0) & (results == results[standing])
    superseded = (order < standing) | ((first < standing) & ~equals_standing)
    live = (order == standing) | (~superseded & (first == order))
    rivals = np.bincount(slots[live], minlength=int(slots.max()) + 1)[slots] > 1
    choice = np.select([superseded, ~live, rivals], [0, 1, 2], 3)
    return objects((SUPERSEDED, REPEAT, CONFLICT, CURRENT))[choice]


def _sample_verdicts(count: int, sample: Index, hazard: Index, verdicts: Cells, states: Cells) -> pd.DataFrame:
    """Samples with the same hazards in the same standing have the same verdict, so each pattern is judged once."""
    codes, kinds = list(HAZARDS), [verdict.value for verdict in Verdict]
    width = len(kinds) + 1
    live = states.each((CURRENT, CONFLICT).__contains__)
    bits = (1 << verdicts.each(kinds.index, np.int64)) | (states.each(CONFLICT.__eq__).astype(np.int64) << len(kinds))
    patterns = np.zeros(count, dtype=np.int64)
    np.bitwise_or.at(patterns, sample[live], (bits << (hazard * width))[live])
    numbers, distinct = pd.factorize(patterns)
    found = [
        sample_verdict(
            (code, verdict, bool(standing >> len(kinds) & 1))
            for place, code in enumerate(codes)
            if (standing := pattern >> (place * width) & (2**width - 1))
            for bit, verdict in enumerate(kinds)
            if standing >> bit & 1
        )
        for pattern in distinct.tolist()
    ]
    return as_frame(
        {
            "verdict": objects(each.verdict.value for each in found)[numbers],
            "judged": np.array([each.judged for each in found], dtype=np.int64)[numbers],
        }
    )
