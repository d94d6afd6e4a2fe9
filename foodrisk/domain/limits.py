"""Legal limits, edition by edition."""

import csv
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from importlib.resources import files

from foodrisk.domain.hazards import HAZARDS


@dataclass(frozen=True)
class Limit:
    standard: str
    in_force_from: date
    food: str
    hazard: str
    value: Decimal
    unit: str
    source: str


@dataclass(frozen=True, order=True)
class Edition:
    in_force_from: date
    standard: str


def series_of(hazard: str) -> str:
    """The standard whose editions govern a hazard."""
    return "GB 2761" if HAZARDS[hazard].family == "mycotoxin" else "GB 2762"


class LimitTable:
    """Every edition on file. An edition is complete: a food and hazard that it leaves out has no limit under it."""

    def __init__(self, limits: Iterable[Limit]) -> None:
        self._limits = tuple(limits)
        self._index: dict[tuple[Edition, str, str], Limit] = {}
        editions: dict[str, set[Edition]] = {}
        for limit in self._limits:
            edition = Edition(limit.in_force_from, limit.standard)
            self._index[edition, limit.food, limit.hazard] = limit
            editions.setdefault(series_of(limit.hazard), set()).add(edition)
        self._editions = {series: tuple(sorted(found)) for series, found in editions.items()}

    @property
    def limits(self) -> tuple[Limit, ...]:
        return self._limits

    def editions(self, hazard: str) -> tuple[Edition, ...]:
        """The editions of the standard that governs `hazard`, oldest first."""
        return self._editions.get(series_of(hazard), ())

    def edition(self, hazard: str, on: date) -> Edition | None:
        """The edition in force on a day. A day before the first edition on file gets that edition."""
        editions = self.editions(hazard)
        if not editions:
            return None
        return editions[max(bisect_right(editions, on, key=lambda edition: edition.in_force_from) - 1, 0)]

    def limit(self, food: str, hazard: str, on: date) -> Limit | None:
        edition = self.edition(hazard, on)
        return self._index.get((edition, food, hazard)) if edition else None

    def in_force(self, on: date) -> list[Limit]:
        current = {hazard: self.edition(hazard, on) for hazard in HAZARDS}
        return [limit for (edition, _, hazard), limit in self._index.items() if edition == current[hazard]]


@cache
def shipped_limits() -> LimitTable:
    lines = (files("foodrisk.domain") / "data" / "limits.csv").read_text(encoding="utf-8").splitlines()
    return LimitTable(
        Limit(
            row["standard"],
            date.fromisoformat(row["in_force_from"]),
            row["food"],
            row["hazard"],
            Decimal(row["limit"]),
            row["unit"],
            row["source"],
        )
        for row in csv.DictReader(lines)
    )
