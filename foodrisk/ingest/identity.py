"""Which rows are one sample, and the ids of samples that the file gives none."""

from collections import Counter
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foodrisk.domain.names import fold
from foodrisk.ingest.cells import Cells, Index, Mask, group, last_marked, objects
from foodrisk.ingest.readings import Readings
from foodrisk.ingest.rows import Rows


def group_rows(rows: Rows, readings: Readings) -> tuple[Index, Index]:
    """Each row's sample, and each sample's first row."""
    ids = rows.fields["sample_id"]
    goes_on = ~ids.filled & rows.in_layout("long", "notice")
    if goes_on.any():
        goes_on &= _like_row_above(rows)
        _break_at_repeats(goes_on, readings)
    return group(np.where(ids.filled, ids.codes, len(ids.texts) + last_marked(~goes_on)))


def _like_row_above(rows: Rows) -> Mask:
    same = np.diff(rows.table, prepend=-1) == 0
    for name, cells in rows.fields.items():
        equal = np.diff(cells.codes, prepend=-1) == 0
        # A notice numbers its samples; other files number their rows.
        same &= equal | ~rows.in_layout("notice") if name == "serial" else equal
    return same


def _break_at_repeats(goes_on: Mask, readings: Readings) -> None:
    """Rows with no id are one sample only until a hazard comes again."""
    runs = last_marked(~goes_on)[readings.rows].tolist()
    run, seen = -1, dict[int, int]()
    cases = zip(
        runs, readings.rows.tolist(), readings.cells["hazard"].codes.tolist(), readings.retest.tolist(), strict=True
    )
    for own_run, row, hazard, retest in cases:
        if own_run != run:
            run, seen = own_run, {}
        if not retest and seen.setdefault(hazard, row) != row:
            goes_on[row], seen = False, {hazard: row}


def give_ids(columns: dict[str, NDArray[Any]], readings: Readings, sample: Index) -> None:
    """Give each sample without an id one made from what it says, so that it gets the same id in any later file.

    Stored samples are matched by these ids: what goes into them must never change.
    """
    ids = columns["sample_id"]
    nameless = np.flatnonzero(ids == "")
    if not len(nameless):
        return
    parts = [readings.cells[name] for name in ("hazard", "qualifier", "value")]
    numbers, first = group(*(part.codes for part in parts))
    texts = objects(" ".join(part[row] for part in parts) for row in first)[numbers]
    order = np.argsort(sample, kind="stable")
    starts, stops = (np.searchsorted(sample[order], nameless, side=side).tolist() for side in ("left", "right"))
    ordered = texts[order].tolist()
    food = np.where(columns["food_name"] == "", columns["food"], columns["food_name"])
    details = [food, *(columns[name] for name in ("region", "producer", "business", "lot"))]
    folded = [Cells.of(values[nameless]).map(fold).values for values in details]
    days = columns["date"][nameless].astype("datetime64[D]").astype(str).tolist()
    seen = Counter[str]()
    for position, start, stop, *said in zip(nameless, starts, stops, days, *folded, strict=True):
        digest = blake2b("\x1f".join(said + sorted(ordered[start:stop])).encode(), digest_size=8).hexdigest()
        seen[digest] += 1
        ids[position] = f"auto-{digest}" if seen[digest] == 1 else f"auto-{digest}-{seen[digest]}"
