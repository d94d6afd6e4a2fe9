"""The few columns of every sample that dashboards add up, kept in memory.

The database still decides which samples a filter matches. Adding them up here takes a tenth of the time that it takes
there, and after a write only the samples that it touched are fetched again.
"""

import threading

import numpy as np
import pandas as pd
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast
from pandas.api.types import union_categoricals

from foodrisk.models import Revision, Sample
from foodrisk.models.samples import RATIO_FIELDS

TEXTS = ("food", "region", "stage", "producer", "verdict")
TYPES = {
    "id": "int64",
    "dataset_id": "int32",
    "day": "datetime64[s]",
    **dict.fromkeys(TEXTS, "category"),
    **dict.fromkeys(("notice", "withdrawn"), "bool"),
    **dict.fromkeys(("tested_mask", "judged_mask", "failed_mask"), "int32"),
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
        """Every sample, those of removed datasets perhaps among them."""
        if Revision.latest() == self._revision:
            return self._table
        with self._lock:
            # Read first: a write that lands during the fetch is then fetched again next time.
            revision = Revision.latest()
            if revision < self._revision:
                self.forget()
            if revision != self._revision:
                if changed := _fetch(Sample.objects.filter(revision__gt=self._revision)):
                    self._table = _joined(self._table, changed)
                self._revision = revision
            return self._table

    def recent_table(self) -> pd.DataFrame:
        """The same, but not waiting for another request's refresh."""
        return self._table if self._lock.locked() and len(self._table) else self.table()


def table_of(samples: QuerySet[Sample]) -> pd.DataFrame:
    """One row for each of these samples, with the columns of TYPES."""
    try:
        query = samples.order_by().values_list("id").query.sql_with_params()
    except EmptyResultSet:
        return _typed([])
    with connection.cursor() as cursor:
        cursor.execute(*query)
        ids = np.fromiter((row[0] for row in cursor.fetchall()), dtype="int64")
    table = MIRROR.table()
    wanted = np.isin(table["id"], ids)
    return table if wanted.all() else table[wanted]


def names_in(column: str, dataset_ids: list[int]) -> list[str]:
    """The foods, regions or stages that some datasets hold."""
    table = MIRROR.recent_table()
    held = table[column][np.isin(table["dataset_id"], dataset_ids) & ~table["withdrawn"].to_numpy()]
    return sorted(name for name in held.unique() if name)


def _fetch(samples: QuerySet[Sample]) -> list[pd.DataFrame]:
    # As text, dates are parsed by the column and not one by one in the driver.
    query = samples.annotate(day=Cast("date", CharField())).values_list(*TYPES).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        return [_typed(rows) for rows in iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), [])]


def _joined(table: pd.DataFrame, changed: list[pd.DataFrame]) -> pd.DataFrame:
    outdated = np.isin(table["id"], np.concatenate([part["id"] for part in changed]))
    parts = [part for part in (table[~outdated] if outdated.any() else table, *changed) if len(part)]
    # Joined as categories; `concat` would turn them into text wherever two parts' names differ.
    texts = {name: union_categoricals([part[name] for part in parts]) for name in TEXTS}
    return pd.concat([part.drop(columns=list(TEXTS)) for part in parts], ignore_index=True).assign(**texts)


def _typed(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)


MIRROR = Mirror()
