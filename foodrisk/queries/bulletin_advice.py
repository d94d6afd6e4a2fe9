"""Whom and what to sample next. Every suggestion gives its reasons as counts that a reader can check."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from django.utils.translation import gettext

from foodrisk.domain.hazards import OTHER_ARSENIC
from foodrisk.domain.limits import Limit
from foodrisk.domain.text import N_
from foodrisk.models.samples import HAZARD_BITS, RATIO_FIELDS, hazards_in, mask_of
from foodrisk.queries.bulletin_rates import NOTHING, clearly_higher, hazard_rates
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import NEAR_LIMIT

PRODUCERS_ADVISED = 20
# One sample close to a limit is chance; and with fewer failures than this, some region always seems to stand out.
NEAR_SAMPLES = 2
REGION_FAILURES = 3
# Failures that vanish while sampling falls below this share of what it was may only have gone unseen.
THINNED = 0.5

REASONS = {
    "repeated": N_("%(count)s samples failed since %(since)s."),
    "not_resampled": N_("Failed on %(hazard)s on %(date)s, with no pass on record since."),
    "passed_since": N_("Samples that have passed since the last failure, on %(date)s: %(count)s."),
    "rising": N_("The failure rate is clearly higher than in the period before (%(failed)s of %(judged)s)."),
    "failing": N_("%(failed)s of %(judged)s judged samples failed."),
    "concentrated": N_("%(region)s stands out, with %(failed)s failures in %(judged)s samples."),
    "notices": N_("Failures reported in notices: %(count)s."),
    "warnings": N_("Statistical warnings: %(count)s, the latest ending on %(date)s. They prove no violation."),
    "near_limit": N_("%(count)s samples passed at %(percent)s%% of a limit or more."),
    "unsettled": N_(
        "%(failed)s of %(judged)s failed in the period before, and too few were judged since (%(count)s) "
        "to show a fall."
    ),
    "untested": N_("These have a limit, but no sample of this food was judged on them in the period."),
}
# A suggestion ranks by the first of these that it has.
URGENCY = ("rising", "failing", "notices", "warnings", "near_limit", "unsettled", "untested")


@dataclass(frozen=True)
class Reason:
    code: str  # a key of REASONS
    params: dict[str, Any]

    @property
    def text(self) -> str:
        return gettext(REASONS[self.code]) % self.params


@dataclass(frozen=True)
class Suggestion:
    foods: list[str]
    hazards: list[str]
    reasons: list[Reason]
    producer: str = ""


def whom_to_sample(history: pd.DataFrame, since: date) -> list[Suggestion]:
    """Producers whose failure no later sample has cleared, that failed repeatedly, or that keep coming close.

    `history` runs from `since` to the period's end. Notices of failures count here, as in any producer's record.
    """
    history = history[history["producer"] != ""]
    producers, foods = (history[name].cat.codes.to_numpy() for name in ("producer", "food"))
    days = history["date"].to_numpy().astype("datetime64[D]").astype("int64")
    failed_masks = history["failed_mask"].to_numpy()
    passed_masks = history["judged_mask"].to_numpy() & ~failed_masks
    size, never = len(history["producer"].cat.categories), np.iinfo("int64").min

    def last_day(chosen: np.ndarray) -> np.ndarray:
        """For each producer and food, since a pass in one food clears no failure in another."""
        last = np.full((size, len(history["food"].cat.categories)), never)
        np.maximum.at(last, (producers[chosen], foods[chosen]), days[chosen])
        return last

    uncleared = {}
    for code in hazards_in(int(np.bitwise_or.reduce(failed_masks))):
        failed, passed = (last_day(masks & HAZARD_BITS[code] > 0) for masks in (failed_masks, passed_masks))
        uncleared[code] = np.where(failed >= passed, failed, never).max(axis=1, initial=never)
    is_open = np.any([np.zeros(size, bool), *(last > never for last in uncleared.values())], axis=0)
    fails, passes = failed_masks > 0, (history["verdict"] == "pass").to_numpy()
    is_near = passes & (history["peak_ratio"] >= NEAR_LIMIT).to_numpy()
    last_failure = last_day(fails).max(axis=1, initial=never)
    failures, near, cleared = (
        np.bincount(producers[chosen], minlength=size)
        for chosen in (fails, is_near, passes & (days > last_failure[producers]))
    )

    wanted = np.flatnonzero(is_open | (failures > 1) | (near >= NEAR_SAMPLES))
    ranked = wanted[np.lexsort([key[wanted] for key in (last_failure, near, failures, is_open)])][::-1]
    suggestions = []
    for producer in ranked[:PRODUCERS_ADVISED]:
        reasons = [
            Reason("not_resampled", {"hazard": code, "date": _iso(last[producer])})
            for code, last in uncleared.items()
            if last[producer] > never
        ]
        if failures[producer] > 1:
            reasons.append(Reason("repeated", {"count": int(failures[producer]), "since": since.isoformat()}))
        if near[producer] >= NEAR_SAMPLES:
            reasons.append(_near(int(near[producer])))
        if failures[producer] and not is_open[producer]:
            reasons.append(
                Reason("passed_since", {"count": int(cleared[producer]), "date": _iso(last_failure[producer])})
            )
        telling = history[(producers == producer) & (fails | (is_near & (near[producer] >= NEAR_SAMPLES)))]
        name = history["producer"].cat.categories[producer]
        suggestions.append(Suggestion(sorted(telling["food"].unique()), _hazards_at_issue(telling), reasons, name))
    return suggestions


def what_to_sample(
    table: pd.DataFrame, earlier: pd.DataFrame, warnings: Iterable[tuple[str, str, date]], limits: list[Limit]
) -> list[Suggestion]:
    """Foods and hazards, most pressing first. Each of the `warnings` is a food, its leading hazard and its end."""
    warned = defaultdict(list)
    for food, hazard, end in warnings:
        warned[food, hazard].append(end)
    ranked: list[tuple[float, Suggestion]] = []
    for food in sorted({*table["food"].unique(), *earlier["food"].unique(), *(food for food, _hazard in warned)}):
        samples = table[table["food"] == food]
        rates, before = hazard_rates(samples), hazard_rates(earlier[earlier["food"] == food])
        for hazard in HAZARD_BITS:
            rate = rates.get(hazard, NOTHING)
            if reasons := list(_reasons(samples, hazard, rate, before.get(hazard, NOTHING), warned[food, hazard])):
                ranked.append(((rate.interval or (0,))[0], Suggestion([food], [hazard], reasons)))
        # Either species of arsenic can settle the other's limit.
        covered = {*rates, *(OTHER_ARSENIC.get(code) for code in rates)}
        untested = mask_of(limit.hazard for limit in limits if limit.food == food and limit.hazard not in covered)
        if untested and rates:
            ranked.append((0, Suggestion([food], hazards_in(untested), [Reason("untested", {})])))
    ranked.sort(key=lambda item: (min(URGENCY.index(r.code) for r in item[1].reasons if r.code in URGENCY), -item[0]))
    return [suggestion for _surely_above, suggestion in ranked]


def _reasons(samples: pd.DataFrame, hazard: str, rate: Rate, before: Rate, warned: list[date]) -> Iterator[Reason]:
    bit, notice = HAZARD_BITS[hazard], samples["notice"].to_numpy()
    failed, judged = (samples[name].to_numpy() & bit > 0 for name in ("failed_mask", "judged_mask"))
    if rate.failed:
        yield Reason("failing", _counts(rate))
        if clearly_higher(rate, before):
            yield Reason("rising", _counts(before))
        yield from _standing_out(samples["region"], failed & ~notice, judged & ~notice, rate)
    elif before.failed and rate.judged < THINNED * before.judged and not clearly_higher(before, rate):
        yield Reason("unsettled", _counts(before) | {"count": rate.judged})
    if reported := int((failed & notice).sum()):
        yield Reason("notices", {"count": reported})
    if warned:
        yield Reason("warnings", {"count": len(warned), "date": max(warned).isoformat()})
    if (
        near := int((judged & ~failed & (samples[RATIO_FIELDS[hazard]].to_numpy() >= NEAR_LIMIT)).sum())
    ) >= NEAR_SAMPLES:
        yield _near(near)


def _standing_out(regions: pd.Series, failed: np.ndarray, judged: np.ndarray, whole: Rate) -> Iterator[Reason]:
    """The region with the most failures, if its rate is clearly above that of all the others together."""
    names, codes = regions.cat.categories, regions.cat.codes.to_numpy()
    failures, tested = (np.bincount(codes[chosen], minlength=len(names)) for chosen in (failed, judged))
    worst = int(np.where(names == "", 0, failures).argmax())
    rate = Rate(int(failures[worst]), int(tested[worst]))
    others = Rate(whole.failed - rate.failed, whole.judged - rate.judged)
    if names[worst] and rate.failed >= REGION_FAILURES and clearly_higher(rate, others):
        yield Reason("concentrated", _counts(rate) | {"region": names[worst]})


def _hazards_at_issue(samples: pd.DataFrame) -> list[str]:
    near = mask_of(code for code, field in RATIO_FIELDS.items() if (samples[field].to_numpy() >= NEAR_LIMIT).any())
    return hazards_in(near | int(np.bitwise_or.reduce(samples["failed_mask"].to_numpy())))


def _near(count: int) -> Reason:
    return Reason("near_limit", {"count": count, "percent": round(100 * NEAR_LIMIT)})


def _counts(rate: Rate) -> dict[str, Any]:
    return {"failed": rate.failed, "judged": rate.judged}


def _iso(day: np.int64) -> str:
    return str(day.astype("datetime64[D]"))
