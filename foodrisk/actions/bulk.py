"""Rows to the database by its fastest route, several times the speed of `bulk_create`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from django.db import connection
from django.db.models import Model


def insert_rows(model: type[Model], frame: pd.DataFrame) -> None:
    """Insert in the frame's order. Its columns are the table's."""
    if frame.empty:
        return
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, frame.columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _rows(frame):
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * frame.shape[1])})", _rows(frame))


def update_rows(model: type[Model], frame: pd.DataFrame) -> None:
    """Set the frame's other columns on the rows that its `id` column names."""
    if frame.empty:
        return
    quote = connection.ops.quote_name
    columns = [name for name in frame.columns if name != "id"]
    assignments = ", ".join(f"{quote(name)} = %s" for name in columns)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s", _rows(frame[[*columns, "id"]])
        )


def _rows(frame: pd.DataFrame) -> Iterator[Any]:
    return zip(*(_values(column) for _, column in frame.items()), strict=True)


def _values(column: pd.Series) -> list[Any]:
    if column.dtype.kind == "f":
        return column.to_numpy(dtype=object, na_value=None).tolist()
    return column.to_numpy().tolist()
