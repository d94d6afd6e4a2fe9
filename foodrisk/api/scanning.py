"""Narrowing the long lists to some datasets, while still reading them in order.

Offered the index on a sample's dataset, SQLite takes it, and then sorts the whole dataset to find one page. Reading
in order and stopping at the page's end is ten times quicker with a million readings.
"""

from typing import Any

from django.db.models import BigIntegerField, Func, QuerySet
from django.db.models.lookups import In

from foodrisk.api.base import Listing
from foodrisk.models import Dataset
from foodrisk.queries.filters import DatasetFilter, datasets_shown


class Unindexed(Func):
    template = "%(expressions)s"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s", **context)


class ScannedDatasetFilter(DatasetFilter):
    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        shown = datasets_shown(value)
        return qs if shown is None else qs.filter(In(Unindexed(self.field_name), shown))


class LongListing(Listing):
    def within(self, rows: QuerySet[Any], dataset_slug: str) -> QuerySet[Any]:
        if not self.key.datasets:
            return rows
        allowed = list(Dataset.objects.filter(slug__in=self.key.datasets).values_list("id", flat=True))
        return rows.filter(In(Unindexed(dataset_slug.removesuffix("__slug")), allowed))
