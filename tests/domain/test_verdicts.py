from datetime import date
from decimal import Decimal

import pytest

from foodrisk.domain.limits import Limit, LimitTable, shipped_limits
from foodrisk.domain.verdicts import explain_note, judge, sample_verdict


def judged(hazard, qualifier, value, food="wheat_flour", on=date(2025, 3, 1), limits=None, **stated):
    value = None if value is None else Decimal(value)
    return judge(
        food=food, hazard=hazard, qualifier=qualifier, value=value, on=on, limits=limits or shipped_limits(), **stated
    )


@pytest.mark.parametrize(
    ("qualifier", "value", "verdict"),
    [
        ("measured", "0.1", "pass"),
        ("measured", "0.1000000000000000000000000000000001", "fail"),
        ("measured", "0.135", "fail"),
        ("below", "0.1", "pass"),
        ("below", "0.11", "indeterminate"),
        ("below", None, "pass"),
        ("not_detected", "0.1", "pass"),
        ("not_detected", "0.11", "indeterminate"),
        ("not_detected", None, "pass"),
        ("above", "0.1", "fail"),
        ("above", "0.09", "indeterminate"),
        ("no_value", None, "indeterminate"),
    ],
)
def test_cadmium_in_flour_is_judged_against_one_tenth(qualifier, value, verdict):
    assert judged("Cd", qualifier, value).verdict == verdict


@pytest.mark.parametrize(
    ("food", "hazard", "value", "verdict"),
    [
        ("rice", "As", "0.2", "pass"),
        ("rice", "As", "0.21", "indeterminate"),
        ("rice", "iAs", "0.21", "fail"),
        ("brown_rice", "iAs", "0.35", "pass"),
        ("wheat", "iAs", "0.5", "indeterminate"),
        ("wheat", "iAs", "0.51", "fail"),
        ("rice", "DON", "9000", "no_limit"),
        ("unlisted", "Pb", "9000", "indeterminate"),
    ],
)
def test_the_food_decides_which_limit_applies(food, hazard, value, verdict):
    assert judged(hazard, "measured", value, food).verdict == verdict


@pytest.mark.parametrize(
    ("qualifier", "value", "says", "retest", "verdict", "note"),
    [
        ("measured", "0.3", "pass", False, "fail", "says passed"),
        ("measured", "0.1", "fail", False, "indeterminate", "Check the unit"),
        ("measured", "0.1", "fail", True, "pass", "retest"),
        ("no_value", None, "fail", False, "fail", "the one it reports"),
        ("no_value", None, "pass", False, "pass", "the one it reports"),
    ],
)
def test_the_files_own_verdict_never_rescues_a_value(qualifier, value, says, retest, verdict, note):
    found = judged("Pb", qualifier, value, reported_verdict=says, retest=retest)
    assert found.verdict == verdict
    assert note in explain_note(found.note)


def test_a_limit_printed_in_the_file_goes_in_the_note_only():
    found = judged("DON", "measured", "1736", reported_limit=Decimal(11000))
    assert (found.verdict, found.limit.value) == ("fail", 1000)
    assert "11000 μg/kg" in explain_note(found.note)
    assert judged("DON", "measured", "1736", reported_limit=Decimal("1000.0")).note == ""


def test_the_edition_changes_on_the_day_it_comes_into_force():
    before, after = (judged("BaP", "measured", "3.1", on=date(2023, 6, day)) for day in (29, 30))
    assert (before.verdict, before.standard) == ("pass", "GB 2762-2017")
    assert (after.verdict, after.standard) == ("fail", "GB 2762-2022")


def test_an_unknown_production_date_is_noted_for_a_year_after_a_change():
    def note(on, governs):
        return explain_note(judged("BaP", "measured", "3.1", on=on, date_governs=governs).note)

    assert "Under GB 2762-2017, replaced on 2023-06-30, this would pass" in note(date(2024, 6, 1), False)
    assert note(date(2024, 7, 15), False) == note(date(2024, 6, 1), True) == ""


def test_a_sample_older_than_every_edition_is_judged_by_the_first():
    found = judged("Pb", "measured", "0.3", on=date(2010, 1, 1))
    assert (found.verdict, found.standard) == ("fail", "GB 2762-2012")
    assert "predates GB 2762-2012" in explain_note(found.note)


def test_a_new_edition_that_leaves_a_limit_out_removes_it_from_its_own_standard_only():
    new = Limit("GB 2762; 1:2030", date(2030, 1, 1), "wheat_flour", "Cd", Decimal("0.05"), "mg/kg", "test")
    limits = LimitTable([*shipped_limits().limits, new])
    assert judged("Pb", "measured", "9", on=date(2030, 1, 1), limits=limits).verdict == "no_limit"
    assert judged("DON", "measured", "1001", on=date(2030, 1, 1), limits=limits).verdict == "fail"
    assert {limit.standard for limit in limits.in_force(date(2030, 1, 1))} == {new.standard, "GB 2761-2017"}
    note = judged("Cd", "measured", "0.01", on=date(2020, 1, 1), limits=LimitTable([new])).note
    assert new.standard in explain_note(note)


def test_the_limits_for_wheat_flour_today_are_those_of_the_mstuad_paper():
    found = {x.hazard: x.value for x in shipped_limits().in_force(date(2025, 1, 1)) if x.food == "wheat_flour"}
    paper = "Hg 0.02 As 0.5 Pb 0.2 Cd 0.1 Cr 1 ZEN 60 DON 1000 OTA 5 AFB1 5 BaP 2"
    words = paper.split()
    assert found == dict(zip(words[::2], map(Decimal, words[1::2]), strict=True))


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        ("Pb pass, Cd fail, DON indeterminate", ("fail", 2)),
        ("Pb pass, DON indeterminate", ("indeterminate", 1)),
        ("Pb pass, Cd pass, DON no_limit", ("pass", 2)),
        ("DON no_limit", ("no_limit", 0)),
        ("", ("no_limit", 0)),
        ("As indeterminate, iAs pass", ("pass", 1)),
        ("As pass, iAs indeterminate", ("pass", 1)),
        ("As indeterminate, iAs indeterminate", ("indeterminate", 0)),
        ("As indeterminate, iAs pass conflict, iAs pass conflict", ("indeterminate", 0)),
        ("Pb pass conflict, Pb pass conflict, Cd pass", ("indeterminate", 1)),
        ("Pb pass conflict, Pb fail conflict", ("fail", 1)),
    ],
)
def test_a_samples_verdict_follows_from_its_readings(readings, expected):
    parts = [reading.split() for reading in readings.split(",") if reading]
    assert sample_verdict((part[0], part[1], len(part) > 2) for part in parts) == expected
