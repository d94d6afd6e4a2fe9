"""What the law says of a reading and of a sample. Exact decimals throughout; no model is involved."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from foodrisk.domain.foods import UNLISTED
from foodrisk.domain.hazards import HAZARDS, OTHER_ARSENIC
from foodrisk.domain.limits import Limit, LimitTable
from foodrisk.domain.notes import explain_note, join_remarks, remark
from foodrisk.domain.text import N_
from foodrisk.domain.units import decimal_text

__all__ = [
    "QUALIFIERS",
    "VERDICTS",
    "Judgement",
    "Qualifier",
    "SampleVerdict",
    "Verdict",
    "applicable_limit",
    "explain_note",
    "judge",
    "sample_verdict",
    "turning_days",
]


class Qualifier(StrEnum):
    MEASURED = "measured"
    BELOW = "below"
    ABOVE = "above"
    NOT_DETECTED = "not_detected"
    NO_VALUE = "no_value"


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INDETERMINATE = "indeterminate"
    NO_LIMIT = "no_limit"


QUALIFIERS: dict[str, str] = {
    Qualifier.MEASURED: N_("Measured"),
    Qualifier.BELOW: N_("Below"),
    Qualifier.ABOVE: N_("Above"),
    Qualifier.NOT_DETECTED: N_("Not detected"),
    Qualifier.NO_VALUE: N_("No value"),
}

VERDICTS: dict[str, str] = {
    Verdict.PASS: N_("Pass"),
    Verdict.FAIL: N_("Fail"),
    Verdict.INDETERMINATE: N_("Indeterminate"),
    Verdict.NO_LIMIT: N_("No limit"),
}

# For this long after an edition ends, a sample with no production date may well have been produced under it.
_SHELF_LIFE = timedelta(days=366)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    limit: Limit | None
    standard: str
    note: str


class SampleVerdict(NamedTuple):
    verdict: Verdict
    judged: int


def applicable_limit(limits: LimitTable, food: str, hazard: str, on: date) -> Limit | None:
    """The hazard's own limit or, for arsenic, that of the other species."""
    limit = limits.limit(food, hazard, on)
    if limit is None and hazard in OTHER_ARSENIC:
        return limits.limit(food, OTHER_ARSENIC[hazard], on)
    return limit


def judge(
    *,
    food: str,
    hazard: str,
    qualifier: str,
    value: Decimal | None,
    on: date,
    limits: LimitTable,
    date_governs: bool = True,
    reported_verdict: str = "",
    reported_limit: Decimal | None = None,
    retest: bool = False,
) -> Judgement:
    """Judge one reading, with `value` in the hazard's standard unit, by the edition in force `on` a day.

    `date_governs` is false when `on` only stands in for an unknown production date. `value` matters only through
    its order against the table's limits, and `on` only through its order against `turning_days`; judging in bulk
    relies on both.
    """
    reported_fail = reported_verdict == Verdict.FAIL
    if food == UNLISTED:
        note = join_remarks("unlisted", "reported_fail" if reported_fail else "", "retest" if retest else "")
        return Judgement(Verdict.INDETERMINATE, None, "", note)

    def decide(limit: Limit | None) -> tuple[Verdict, list[str]]:
        if limit is None:
            return Verdict.NO_LIMIT, ["no_limit", "reported_fail" if reported_fail else ""]
        if qualifier == Qualifier.NO_VALUE:
            return _as_reported(hazard, limit, reported_verdict)
        verdict, remarks = _compare(hazard, qualifier, value, limit)
        if verdict == Verdict.FAIL and reported_verdict == Verdict.PASS:
            return verdict, [*remarks, "says_pass"]
        if verdict == Verdict.PASS and reported_fail and not retest:
            return Verdict.INDETERMINATE, [*remarks, "says_fail"]
        return verdict, [*remarks, "reported_fail" if reported_fail and verdict == Verdict.INDETERMINATE else ""]

    edition, limit = limits.edition(hazard, on), applicable_limit(limits, food, hazard, on)
    verdict, remarks = decide(limit)
    if retest:
        remarks.append("retest")
    if reported_limit is not None and (limit is None or reported_limit != limit.value):
        remarks.append(remark("other_limit", decimal_text(reported_limit), HAZARDS[hazard].unit))
    if edition and on < edition.in_force_from:
        remarks.append(remark("predates", edition.standard))
    if not date_governs:
        editions = limits.editions(hazard)
        for earlier, later in pairwise(editions):
            if later.in_force_from <= on < later.in_force_from + _SHELF_LIFE:
                then, _ = decide(applicable_limit(limits, food, hazard, earlier.in_force_from))
                if then != verdict:
                    remarks.append(remark(f"earlier_{then}", earlier.standard, later.in_force_from))
    return Judgement(verdict, limit, edition.standard if edition else "", join_remarks(*remarks))


def turning_days(limits: LimitTable) -> list[date]:
    """The days on which the judgement of an unchanged reading can change, in order."""
    starts = {limit.in_force_from for limit in limits.limits}
    return sorted(starts | {start + _SHELF_LIFE for start in starts})


def _as_reported(hazard: str, limit: Limit, reported_verdict: str) -> tuple[Verdict, list[str]]:
    if not reported_verdict:
        return Verdict.INDETERMINATE, ["unreadable"]
    if reported_verdict == Verdict.PASS and (hazard, limit.hazard) == ("iAs", "As"):
        return Verdict.INDETERMINATE, ["needs_total_as"]
    return Verdict(reported_verdict), ["as_reported"]


def _compare(hazard: str, qualifier: str, value: Decimal | None, limit: Limit) -> tuple[Verdict, list[str]]:
    remarks = []
    if value is None:
        verdict = Verdict.PASS if qualifier in (Qualifier.NOT_DETECTED, Qualifier.BELOW) else Verdict.INDETERMINATE
    elif qualifier == Qualifier.MEASURED:
        verdict = Verdict.PASS if value <= limit.value else Verdict.FAIL
    elif qualifier == Qualifier.ABOVE:
        verdict = Verdict.FAIL if value >= limit.value else Verdict.INDETERMINATE
        remarks = [] if verdict == Verdict.FAIL else ["bound_under_limit"]
    else:
        verdict = Verdict.PASS if value <= limit.value else Verdict.INDETERMINATE
        remarks = [] if verdict == Verdict.PASS else ["bound_over_limit"]
    if limit.hazard == hazard:
        return verdict, remarks
    # Inorganic arsenic is a part of the total: a low total clears the part, and a high part condemns the total.
    if hazard == "As":
        if verdict == Verdict.PASS:
            return verdict, ["total_as"]
        return Verdict.INDETERMINATE, ["total_as", "needs_inorganic_as"]
    if verdict == Verdict.FAIL:
        return verdict, ["inorganic_as"]
    return Verdict.INDETERMINATE, ["inorganic_as", "needs_total_as"]


def sample_verdict(readings: Iterable[tuple[str, str, bool]]) -> SampleVerdict:
    """A sample's verdict from (hazard, verdict, in unresolved conflict) for each reading that is not superseded.

    `judged` counts the hazards that passed or failed.
    """
    found: dict[str, set[str]] = {verdict: set() for verdict in Verdict}
    disputed = set()
    for hazard, verdict, conflict in readings:
        found[verdict].add(hazard)
        if conflict:
            disputed.add(hazard)
    failed, passed = found[Verdict.FAIL], found[Verdict.PASS] - disputed
    judged = len(failed | passed)
    if failed:
        return SampleVerdict(Verdict.FAIL, judged)
    if disputed or any(OTHER_ARSENIC.get(hazard) not in passed for hazard in found[Verdict.INDETERMINATE]):
        return SampleVerdict(Verdict.INDETERMINATE, judged)
    return SampleVerdict(Verdict.PASS if passed else Verdict.NO_LIMIT, judged)
