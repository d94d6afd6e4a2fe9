"""The limits that stored readings are judged by."""

from collections.abc import Iterable
from decimal import Decimal

from foodrisk.domain.limits import Limit, LimitTable, shipped_limits
from foodrisk.models import Edition


def limit_table(*extra: Edition) -> LimitTable:
    """The shipped editions, those that an admin applied, and any `extra` being previewed."""
    added = [*Edition.objects.exclude(applied_at=None), *extra]
    if not added:
        return shipped_limits()
    # An applied edition outranks a later release's copy of it, so that stored verdicts keep their basis.
    replaced = {edition.standard for edition in added}
    shipped = [limit for limit in shipped_limits().limits if limit.standard not in replaced]
    return LimitTable([*shipped, *(limit for edition in added for limit in limits_of(edition))])


def limits_of(edition: Edition) -> Iterable[Limit]:
    for row in edition.limits:
        yield Limit(edition.standard, edition.in_force_from, **row | {"value": Decimal(row["value"])})
