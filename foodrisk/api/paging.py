"""Pages by cursor: rows that are added or removed meanwhile never shift the rest."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from django.core import signing
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from foodrisk.api.fields import refuse

PAGE_SIZE, MAX_PAGE_SIZE = 200, 2000

Rows = QuerySet[Any] | Sequence[Any] | pd.DataFrame
Place = list[Any]


def page_of(rows: Rows, sort: str, after: Place | None, size: int) -> tuple[list[Any], Place | None]:
    """Some rows, and the place of the last if more follow. A computed list keeps its own order."""
    if not isinstance(rows, QuerySet):
        start = after[0] if after else 0
        some = rows[start : start + size]
        if isinstance(some, pd.DataFrame):
            some = some.astype(object).where(some.notna(), None).to_dict("records")
        return list(some), [start + size] if len(rows) > start + size else None
    field, falling = sort.removeprefix("-"), sort.startswith("-")
    if after:
        beyond = "lt" if falling else "gt"
        value, pk = after
        rows = rows.filter(**{f"{field}__{beyond}e": value}).filter(
            Q(**{f"{field}__{beyond}": value}) | Q(**{f"id__{beyond}": pk})
        )
    found = list(rows.order_by(*dict.fromkeys((sort, "-id" if falling else "id")))[: size + 1])
    if len(found) <= size:
        return found, None
    last = found[size - 1]
    return found[:size], [str(getattr(last, field)), last.pk]


def pages_of(rows: Rows, sort: str) -> Iterator[list[Any]]:
    """All the rows, each page in a query of its own, so that a slow reader holds nothing open."""
    page, place = page_of(rows, sort, None, MAX_PAGE_SIZE)
    yield page
    while place:
        page, place = page_of(rows, sort, place, MAX_PAGE_SIZE)
        yield page


def cursor_for(place: Place, listing: str) -> str:
    """Signed, so that one list's cursor cannot be taken for another's."""
    return signing.Signer(salt=listing, sep=".").sign_object(place)


def place_in(cursor: str, listing: str) -> Place:
    try:
        return signing.Signer(salt=listing, sep=".").unsign_object(cursor)
    except signing.BadSignature:
        refuse("cursor", _("This cursor does not belong to this list."))
