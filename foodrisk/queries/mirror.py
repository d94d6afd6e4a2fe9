"""The few columns of every sample that dashboards add up, kept in memory.

Filtering and adding them up here takes a tenth of the time that it takes in the database, and after a write only the
samples that it touched are fetched again.
"""

import threading
from typing import Any

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import Aggregate, CharField, QuerySet, TextField
from django.db.models.functions import Cast
from pandas.api.types import union_categoricals

from foodrisk.models import Dataset, Revision, Sample
from foodrisk.models.samples import RATIO_FIELDS
from foodrisk.queries.conditions import NotPlain, matching

TEXTS = ("food", "region", "stage", "producer", "verdict")
TYPES = {
    "id": "int64",
    "dataset_id": "int32",
    "date": "datetime64[s]",
    **dict.fromkeys(TEXTS, "category"),
    **dict.fromkeys(("notice", "withdrawn"), "bool"),
    **dict.fromkeys(("reading_count", "tested_mask", "judged_mask", "failed_mask"), "int32"),
    **dict.fromkeys(("peak_ratio", *RATIO_FIELDS.values()), "float64"),
}
ROWS_AT_ONCE = 100_000


class Mirror:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.forget()

    def forget(self) -> None:
        self._revision, self._table = -1, _typed([])

    def table(self) -> pd.DataFrame:
        """Every sample, in order of date."""
        if Revision.latest() == self._revision:
            return self._table
        with self._lock:
            # Read first: a write that lands during the fetch is then fetched again next time.
            revision = Revision.latest()
            if revision < self._revision:
                self.forget()
            if revision != self._revision:
                kept = np.isin(self._table["dataset_id"], list(Dataset.objects.values_list("id", flat=True)))
                table = self._table if kept.all() else self._table[kept]
                changed = _fetch(Sample.objects.filter(revision__gt=self._revision))
                self._table, self._revision = _joined(table, changed) if changed else table, revision
            return self._table

    def recent_table(self) -> pd.DataFrame:
        """The same, but not waiting for another request's refresh."""
        return self._table if self._lock.locked() and len(self._table) else self.table()


class Listed(Aggregate):
    """Numbers with commas between them, which spares the driver a row for each."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')", **context)


def table_of(samples: QuerySet[Sample], columns: list[str] | None = None) -> pd.DataFrame:
    """One row for each of these samples, in order of date, with some or all of the columns of TYPES."""
    table = MIRROR.table()
    try:
        wanted = matching(samples, table)
    except NotPlain:
        listed = samples.aggregate(ids=Listed("id"))["ids"]
        wanted = np.isin(table["id"], np.fromstring(listed or "", dtype="int64", sep=","))
    table = table[columns] if columns else table
    return table if wanted.all() else table[wanted]


def names_in(column: str, dataset_ids: list[int]) -> list[str]:
    """The foods, regions or stages that some datasets hold."""
    table = MIRROR.recent_table()
    held = table[column][np.isin(table["dataset_id"], dataset_ids) & ~table["withdrawn"].to_numpy()]
    return sorted(name for name in held.unique() if name)


def _fetch(samples: QuerySet[Sample]) -> list[pd.DataFrame]:
    # As text, dates are parsed by the column and not one by one in the driver.
    query = samples.values_list(*(Cast(name, CharField()) if name == "date" else name for name in TYPES)).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        return [_typed(rows) for rows in iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), [])]


def _joined(table: pd.DataFrame, changed: list[pd.DataFrame]) -> pd.DataFrame:
    outdated = np.isin(table["id"], np.concatenate([part["id"] for part in changed]))
    parts = [part for part in (table[~outdated] if outdated.any() else table, *changed) if len(part)]
    # Joined as categories; `concat` would turn them into text wherever two parts' names differ.
    texts = {name: union_categoricals([part[name] for part in parts]) for name in TEXTS}
    table = pd.concat([part.drop(columns=list(TEXTS)) for part in parts], ignore_index=True).assign(**texts)
    return table if table["date"].is_monotonic_increasing else table.sort_values("date", kind="stable")


def _typed(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)


MIRROR = Mirror()
