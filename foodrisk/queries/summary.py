"""Counts and failure rates of a set of samples."""

import math
from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Max, Min, QuerySet, Sum

from foodrisk.models import Sample

Z_95 = 1.959964


@dataclass(frozen=True)
class Rate:
    """Failed samples among those that were judged, that is, that passed or failed."""

    failed: int
    judged: int

    @property
    def value(self) -> float | None:
        return self.failed / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which stays sound with few failures."""
        if not self.judged:
            return None
        centre = self.failed + Z_95**2 / 2
        spread = Z_95 * math.sqrt(self.failed * (1 - self.failed / self.judged) + Z_95**2 / 4)
        total = self.judged + Z_95**2
        return max((centre - spread) / total, 0.0), min((centre + spread) / total, 1.0)


@dataclass(frozen=True)
class Summary:
    samples: int
    readings: int
    passed: int
    failed: int
    indeterminate: int
    no_limit: int
    from_notices: int
    rate: Rate  # leaves out notices of failures
    first_date: date | None
    last_date: date | None


def summarise(samples: QuerySet[Sample]) -> Summary:
    groups = list(
        samples.order_by()
        .values("verdict", "notice")
        .annotate(count=Count("*"), held=Sum("reading_count"), first=Min("date"), last=Max("date"))
    )

    def count(*verdicts: str, notices: tuple[bool, ...] = (False, True)) -> int:
        return sum(g["count"] for g in groups if (not verdicts or g["verdict"] in verdicts) and g["notice"] in notices)

    return Summary(
        samples=count(),
        readings=sum(group["held"] for group in groups),
        passed=count("pass"),
        failed=count("fail"),
        indeterminate=count("indeterminate"),
        no_limit=count("no_limit"),
        from_notices=count(notices=(True,)),
        rate=Rate(count("fail", notices=(False,)), count("pass", "fail", notices=(False,))),
        first_date=min((group["first"] for group in groups), default=None),
        last_date=max((group["last"] for group in groups), default=None),
    )
