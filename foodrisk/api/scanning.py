"""Narrowing the long lists to some datasets, while still reading them in order.

Offered the index on a sample's dataset, SQLite takes it, and then sorts the whole dataset to find one page. Reading
in order and stopping at the page's end is ten times quicker with a million readings.
"""

from typing import Any

from django.db.models import BigIntegerField, Func, QuerySet
from django.db.models.lookups import In

from foodrisk.api.base import Listing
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
    def visible(self) -> QuerySet[Any]:
        rows, dataset = self.queryset.all(), Unindexed(self.dataset_slug.removesuffix("__slug"))
        return rows.filter(In(dataset, self.dataset_ids())) if self.key.datasets else rows
