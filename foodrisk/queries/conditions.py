"""A query's plain conditions, tried on a table in memory that has the database's column names."""

import operator
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Lookup, QuerySet, Value
from django.db.models.expressions import Col, CombinedExpression
from django.db.models.sql.where import AND, WhereNode

LOOKUPS: dict[str, Callable[[pd.Series, Any], pd.Series]] = {
    "exact": operator.eq,
    "gt": operator.gt,
    "gte": operator.ge,
    "lte": operator.le,
    "in": pd.Series.isin,
    "range": lambda column, ends: column.between(*ends),
}


class NotPlain(Exception):
    """Only the database can tell."""


def matching(rows: QuerySet[Any], table: pd.DataFrame) -> np.ndarray:
    """Which of the table's rows the query would find."""
    query = rows.query
    if query.is_sliced or query.combinator:
        raise NotPlain

    def holds(condition: Any) -> np.ndarray:
        if isinstance(condition, WhereNode) and condition.connector == AND:
            met = np.ones(len(table), dtype=bool)
            for child in condition.children:
                met &= holds(child)
            return ~met if condition.negated else met
        if isinstance(condition, Lookup) and condition.lookup_name in LOOKUPS:
            return LOOKUPS[condition.lookup_name](column(condition.lhs), _constant(condition.rhs)).to_numpy()
        raise NotPlain

    def column(expression: Any) -> pd.Series:
        if isinstance(expression, CombinedExpression) and expression.connector == expression.BITAND:
            return column(expression.lhs) & _constant(expression.rhs)
        if isinstance(expression, Col) and expression.alias == query.base_table and expression.target.column in table:
            return table[expression.target.column]
        raise NotPlain

    return holds(query.where)


def _constant(value: Any) -> Any:
    if isinstance(value, Value):
        return _constant(value.value)
    if isinstance(value, list | tuple):
        return [_constant(item) for item in value]
    if isinstance(value, date):
        return np.datetime64(value, "s")
    if isinstance(value, str | int | float):
        return value
    raise NotPlain
