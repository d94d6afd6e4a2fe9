"""An alert's facts, told in sentences.

An exceedance's facts are `sample`, `food`, `date` and `readings`: each failing one's hazard, qualifier, value, limit,
standard and whether it is in conflict. pipeline.evidence lists a statistical alert's.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.text import N_, Translate

Facts = Mapping[str, Any]

FAILURES = {
    "measured": N_("%(hazard)s is %(value)s %(unit)s against a limit of %(limit)s %(unit)s (%(standard)s)"),
    "above": N_("%(hazard)s is above %(value)s %(unit)s against a limit of %(limit)s %(unit)s (%(standard)s)"),
    "no_value": N_("%(hazard)s was reported as failed, with no value"),
}
CHANGES = {
    ("spike", 1): N_("%(hazard)s jumped to %(observed)s %(unit)s on %(onset)s, where about %(expected)s was expected."),
    ("spike", -1): N_(
        "%(hazard)s dropped to %(observed)s %(unit)s on %(onset)s, where about %(expected)s was expected."
    ),
    ("shift", 1): N_(
        "%(hazard)s stepped up to about %(observed)s %(unit)s %(when)s, where about %(expected)s was expected."
    ),
    ("shift", -1): N_(
        "%(hazard)s stepped down to about %(observed)s %(unit)s %(when)s, where about %(expected)s was expected."
    ),
    ("drift", 1): N_(
        "%(hazard)s crept up %(when)s, to about %(observed)s %(unit)s where about %(expected)s was expected."
    ),
    ("drift", -1): N_(
        "%(hazard)s crept down %(when)s, to about %(observed)s %(unit)s where about %(expected)s was expected."
    ),
}
PAIR_BROKE = N_("%(hazard)s and %(partner)s, usually coupled, came apart %(when)s.")
COUPLING_BROKE = N_("%(hazard)s stopped following the other hazards %(when)s.")
UNUSUAL = N_("%(hazard)s behaved unusually %(when)s.")


def summarise(kind: str, facts: Facts, translate: Translate = str) -> str:
    """What happened, in one sentence."""
    if kind == "exceedance":
        return translate(N_("Sample %(sample)s (%(food)s, %(date)s) fails: %(failures)s.")) % {
            "sample": facts["sample"],
            "food": translate(FOODS[facts["food"]]),
            "date": facts["date"],
            "failures": translate(N_("; ")).join(
                translate(FAILURES.get(reading["qualifier"], FAILURES["no_value"]))
                % (reading | {"unit": HAZARDS[reading["hazard"]].unit})
                for reading in facts["readings"]
            ),
        }
    if kind == "coupling_break":
        sentence = PAIR_BROKE if facts["partner"] else COUPLING_BROKE
    elif not facts["observed"] or not facts["expected"]:
        sentence = UNUSUAL
    else:
        sentence = CHANGES[kind, facts["direction"]]
    return translate(sentence) % _wording(facts, translate)


def explain(kind: str, facts: Facts, translate: Translate = str) -> list[str]:
    """The sentences of a case study: what changed, how near the limit it came, and what to do next."""
    if kind == "exceedance":
        return [summarise(kind, facts, translate), *map(translate, _after_exceedance(facts))]
    wording = _wording(facts, translate) | {
        "changed": translate(N_(", ")).join(facts["detection_limit_changed"]),
        "laboratories": translate(N_(", ")).join(facts["new_laboratories"]),
    }
    return [summarise(kind, facts, translate), *(translate(sentence) % wording for sentence in _after_episode(facts))]


def _after_exceedance(facts: Facts) -> list[str]:
    sentences = []
    if any(reading["conflict"] for reading in facts["readings"]):
        sentences.append(N_("Different values were reported for the same reading; settle which one stands first."))
    sentences.append(N_("Check the laboratory's report, trace the lot, and record any retest against this sample."))
    return sentences


def _after_episode(facts: Facts) -> list[str]:
    sentences = []
    if facts["low"] is not None and facts["high"]:
        sentences.append(N_("The usual range for %(hazard)s in these samples is %(low)s to %(high)s %(unit)s."))
    if facts["ratio"] is not None:
        sentences.append(
            N_("A reading in this episode is over its legal limit, and has an exceedance alert of its own.")
            if facts["exceeded"]
            else N_("Its highest reading, %(highest)s %(unit)s, is %(percent)s%% of the limit of %(limit)s %(unit)s.")
        )
    if facts["reach"]:
        sentences.append(
            N_("Had it kept rising at that pace, it would reach the limit around %(reach)s (%(first)s to %(last)s).")
        )
    if facts["new_laboratories"]:
        sentences.append(N_("It coincides with a change of laboratory (%(laboratories)s), which may explain it."))
    if facts["detection_limit_changed"]:
        sentences.append(N_("It coincides with a changed detection limit for %(changed)s, which may explain it."))
    sentences.append(
        N_("This is a statistical warning and proves no violation: resample the sources behind it for %(hazard)s.")
    )
    return sentences


def _wording(facts: Facts, translate: Translate) -> dict[str, Any]:
    figures = {name: _figure(facts[name]) for name in ("observed", "expected", "low", "high")}
    reach = dict(zip(("reach", "first", "last"), facts["reach"] or (), strict=False))
    percent = _figure(100 * facts["ratio"]) if facts["ratio"] is not None else ""
    when = translate(N_("on %(end)s") if facts["onset"] == facts["end"] else N_("from %(onset)s to %(end)s")) % facts
    return {**facts, **figures, **reach, "unit": HAZARDS[facts["hazard"]].unit, "percent": percent, "when": when}


def _figure(number: float | None) -> str:
    """Three significant digits, with no exponent."""
    return "" if number is None else format(Decimal(f"{number:.3g}"), "f")
