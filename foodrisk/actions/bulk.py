"""Rows to the database by its fastest route, several times the speed of `bulk_create`."""

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import Model

# SQLite spends much of an insert on starting the statement. These many rows stay under its 32,766 parameters.
ROWS_PER_STATEMENT = 200


def insert_rows(model: type[Model], frame: pd.DataFrame) -> None:
    """Insert in the frame's order. Its columns are the table's."""
    quote, cells = connection.ops.quote_name, _cells(frame)
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, frame.columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                # Made one by one, so that the server starts on the first while the rest are still to come.
                for row in zip(*cells.T.tolist(), strict=True):
                    copy.write_row(row)
            return
        placeholders = f"({', '.join(['%s'] * frame.shape[1])})"
        whole = len(cells) - len(cells) % ROWS_PER_STATEMENT
        for rows, at_once in ((cells[:whole], ROWS_PER_STATEMENT), (cells[whole:], 1)):
            if len(rows):
                statement = f"INSERT INTO {target} VALUES {', '.join([placeholders] * at_once)}"
                cursor.executemany(statement, rows.reshape(len(rows) // at_once, -1).tolist())


def update_rows(model: type[Model], frame: pd.DataFrame) -> None:
    """Set the frame's other columns on the rows that its `id` column names."""
    if frame.empty:
        return
    quote = connection.ops.quote_name
    columns = [name for name in frame.columns if name != "id"]
    assignments = ", ".join(f"{quote(name)} = %s" for name in columns)
    with connection.cursor() as cursor:
        statement = f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s"
        cursor.executemany(statement, _cells(frame[[*columns, "id"]]).tolist())


def _cells(frame: pd.DataFrame) -> np.ndarray:
    """Python's own values, with None for NaN."""
    cells = np.empty(frame.shape, dtype=object)
    for place, (_, column) in enumerate(frame.items()):
        values = column.to_numpy()
        if values.dtype.kind == "f":
            values = np.where(np.isnan(values), np.array(None), values)
        elif values.dtype.kind == "b" and connection.vendor == "sqlite":
            values = values.astype(int)  # The driver binds an int far sooner than a bool.
        cells[:, place] = values
    return cells
