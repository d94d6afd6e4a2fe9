from datetime import date

import pytest

from foodrisk.models import Alert, Dataset, Monitor
from foodrisk.queries.bulletin import build_bulletin
from foodrisk.queries.bulletin_periods import Period, latest_quarter
from foodrisk.queries.bulletin_rates import Comparison
from foodrisk.queries.filters import AlertFilter, SampleFilter
from foodrisk.queries.rates import Rate
from tests.support import send
from tests.web.reading import HEADER, SURVEY

FEBRUARY = Period(date(2024, 2, 1), date(2024, 2, 29))
NOTICE = (
    "样品编号,生产日期,食品名称,标称生产企业名称,不合格项目,检验结果,标准值\n"
    "N1,2024-02-10,小麦粉,Mill N,镉,0.4mg/kg,≤0.1mg/kg\n"
)


def bulletin(period=FEBRUARY, most=None, **filters):
    return build_bulletin(SampleFilter(filters).qs, AlertFilter(filters).qs, period, most)


def lots(name, count, day, lead, region="North", producer=""):
    return "".join(f"{name}{n},{day},wheat flour,{region},retail,{producer},{lead},0.01\n" for n in range(count))


def codes(suggestion):
    return [reason.code for reason in suggestion.reasons]


@pytest.mark.parametrize(
    ("period", "before"),
    [
        (("2024-03-01", "2024-03-31"), ("2024-02-01", "2024-02-29")),
        (("2024-01-01", "2024-03-31"), ("2023-10-01", "2023-12-31")),
        (("2024-01-01", "2024-12-31"), ("2023-01-01", "2023-12-31")),
        (("2024-03-04", "2024-03-10"), ("2024-02-26", "2024-03-03")),
        (("2024-03-01", "2024-03-01"), ("2024-02-29", "2024-02-29")),
    ],
)
def test_whole_months_are_compared_with_whole_months_and_other_periods_with_as_many_days(period, before):
    assert Period(*map(date.fromisoformat, period)).previous == Period(*map(date.fromisoformat, before))


def test_the_default_period_is_the_last_finished_quarter_with_samples(db):
    send(SURVEY)
    assert latest_quarter(SampleFilter().qs) == Period(date(2024, 1, 1), date(2024, 3, 31))


@pytest.mark.parametrize(
    ("now", "before", "change"),
    [
        # Fisher's exact test gives these p = 0.013, 0.007, 1 and 0.16.
        ((56, 70), (48, 80), "higher"),
        ((0, 29), (20, 100), "lower"),
        ((0, 10), (0, 20), "unclear"),
        ((5, 56), (0, 29), "unclear"),
        ((3, 10), (0, 0), None),
    ],
)
def test_a_change_is_named_only_when_chance_does_not_explain_it(now, before, change):
    assert Comparison("", Rate(*now), Rate(*before)).change == change


def test_rates_count_judged_market_samples_beside_the_period_before(db):
    send(SURVEY + "A6,2024-02-20,noodles,South,retail,Mill B,0.9,0.01\nA7,2024-02-29,wheat flour,,,,0.01,\n")
    send(NOTICE)
    found = bulletin()
    assert (found.samples, found.failed, found.indeterminate, found.from_notices) == (5, 2, 1, 1)
    assert (found.overall.rate, found.overall.before) == (Rate(1, 3), Rate(1, 2))
    rates = {by: {row.name: (row.rate, row.before) for row in rows} for by, rows in found.rates.items()}
    assert rates["hazard"] == {"Pb": (Rate(1, 3), Rate(1, 2)), "Cd": (Rate(1, 2), Rate(0, 2))}
    assert rates["region"] == {
        "North": (Rate(1, 1), Rate(1, 2)),
        "South": (Rate(0, 1), Rate(0, 0)),
        "": (Rate(0, 1), Rate(0, 0)),
    }


def test_failures_come_newest_first_with_their_exact_results_and_limits(db):
    send(SURVEY)
    send(NOTICE)
    first, second = bulletin().failures
    assert (first.code, first.notice, second.code, second.notice) == ("A4", False, "N1", True)
    assert [(r.hazard, r.value, r.limit, r.standard) for r in first.readings] == [
        ("Pb", "0.5", "0.2", "GB 2762-2022"),
        ("Cd", "0.15", "0.1", "GB 2762-2022"),
    ]
    capped = bulletin(most=1)
    assert (capped.failed, capped.failures) == (2, [first])


def test_simulated_samples_join_no_real_bulletin_and_mark_their_own(db):
    send(SURVEY)
    send(HEADER + lots("D", 5, "2024-02-02", 0.9), "demo")
    Dataset.objects.filter(slug="demo").update(simulated=True)
    real, demo = bulletin(), bulletin(dataset="demo")
    assert (real.samples, real.simulated, demo.samples, demo.simulated) == (2, False, 5, True)


def test_a_producer_is_advised_until_it_passes_in_the_food_and_on_the_hazard_that_it_failed(db):
    send(
        HEADER
        + "a1,2024-01-05,wheat flour,,,Cleared,0.9,0.01\na2,2024-02-05,wheat flour,,,Cleared,0.01,0.01\n"
        + "b1,2024-01-05,wheat flour,,,Other test,0.9,0.01\nb2,2024-02-05,wheat flour,,,Other test,,0.01\n"
        + "b3,2024-03-05,wheat flour,,,Other test,0.01,0.01\nb4,2024-02-06,rice,,,Other test,0.01,0.01\n"
        + lots("c", 2, "2023-06-05", 0.9, producer="Repeater")
        + lots("d", 3, "2024-02-05", 0.01, producer="Repeater")
        + lots("e", 2, "2024-02-05", 0.19, producer="Close")
        + lots("f", 2, "2022-02-05", 0.9, producer="Long ago")
    )
    whom = bulletin().whom
    assert [(s.producer, s.hazards, codes(s)) for s in whom] == [
        ("Other test", ["Pb"], ["not_resampled"]),
        ("Repeater", ["Pb"], ["repeated", "passed_since"]),
        ("Close", ["Pb"], ["near_limit"]),
    ]
    assert whom[0].reasons[0].text == "Failed on Pb on 2024-01-05, with no pass on record since."
    assert whom[1].reasons[1].params == {"count": 3, "date": "2023-06-05"}


def test_a_rising_hazard_leads_the_advice_and_untested_ones_close_it(db):
    january, february = lots("J", 60, "2024-01-10", 0.01), lots("F", 50, "2024-02-10", 0.01)
    send(HEADER + january + february + lots("X", 10, "2024-02-11", 0.9, region="East"))
    lead, untested = bulletin().what
    assert (lead.hazards, codes(lead)) == (["Pb"], ["failing", "rising", "concentrated"])
    assert lead.reasons[2].params == {"region": "East", "failed": 10, "judged": 10}
    assert untested.hazards == ["Hg", "As", "Cr", "ZEN", "DON", "OTA", "AFB1", "BaP"]


def test_no_failure_in_too_few_samples_does_not_show_that_a_problem_is_gone(db):
    send(HEADER + lots("J", 8, "2024-01-10", 0.01) + lots("X", 2, "2024-01-10", 0.9) + lots("F", 3, "2024-02-10", 0.01))
    assert codes(bulletin().what[0]) == ["unsettled"]
    send(HEADER + lots("G", 100, "2024-02-11", 0.01))
    assert [codes(suggestion) for suggestion in bulletin().what] == [["untested"]]


def test_a_warning_is_a_reason_until_it_is_dismissed(db):
    dataset = send(HEADER + lots("F", 3, "2024-02-10", 0.01)).dataset
    monitor = Monitor.objects.create(dataset=dataset, food="wheat_flour")
    days = {"start": date(2024, 1, 25), "end": date(2024, 2, 3)}
    Alert.objects.create(
        dataset=dataset,
        monitor=monitor,
        food="wheat_flour",
        kind="drift",
        hazards=["Cd"],
        hazard_mask=8,
        facts={},
        **days,
    )
    assert (bulletin().what[0].hazards, codes(bulletin().what[0])) == (["Cd"], ["warnings"])
    Alert.objects.update(status="closed", resolution="false_alarm")
    assert codes(bulletin().what[0]) == ["untested"]


def test_an_empty_database_gives_an_empty_bulletin(db):
    found = bulletin()
    assert (found.samples, found.failures, found.whom, found.what, found.overall.change) == (0, [], [], [], None)
