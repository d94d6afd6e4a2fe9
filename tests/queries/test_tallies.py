from collections import Counter
from datetime import date, timedelta
from random import Random

import pytest

from foodrisk.models import Sample
from foodrisk.queries.mirror import table_of
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import course_of, producer_records, rates_by, totals_of
from tests.support import send


@pytest.fixture
def rows(db):
    """Rice out of date order, some with Pb not detected or not tested. Its limit for Pb is 0.2."""
    draw = Random(3)
    rows = [
        (
            f"S{n}",
            date(2023, 1, 1) + timedelta(draw.randrange(400)),
            draw.choice("ABC"),
            draw.choice([0.05, 0.2, 0.4, "ND", ""]),
        )
        for n in range(300)
    ]
    lines = (f"{code},{day},rice,{producer},{lead},0.01\n" for code, day, producer, lead in rows)
    send("sample_id,date,food,producer,Pb (mg/kg),Cd (mg/kg)\n" + "".join(lines))
    return rows


def test_totals_add_up_as_counted_by_hand(rows):
    totals = totals_of(table_of(Sample.objects.filter(date__gte="2023-06-01")))
    days, leads = zip(*((day, lead) for _code, day, _producer, lead in rows if day >= date(2023, 6, 1)), strict=True)
    assert (totals.samples, totals.readings) == (len(days), 2 * len(days) - leads.count(""))
    assert (totals.failed, totals.rate) == (leads.count(0.4), Rate(leads.count(0.4), len(days)))
    assert (totals.passed, totals.indeterminate, totals.no_limit) == (len(days) - leads.count(0.4), 0, 0)
    assert (totals.first_date, totals.last_date) == (min(days), max(days))


def test_months_add_up_as_counted_by_hand(rows):
    months = course_of(table_of(Sample.objects.all()), "M")
    assert len(months.periods) == len({day.replace(day=1) for _code, day, _producer, _lead in rows})
    for row, period in enumerate(months.periods):
        leads = [lead for _code, day, _producer, lead in rows if f"{day:%Y-%m}" == str(period) and lead != ""]
        ratios = [lead / 0.2 for lead in leads if lead != "ND"]
        assert (months.judged["Pb"][row], months.failed["Pb"][row]) == (len(leads), leads.count(0.4))
        if ratios:
            assert months.mean["Pb"][row] == pytest.approx(sum(ratios) / len(ratios))
            assert months.highest["Pb"][row] == pytest.approx(max(ratios))


def test_a_notice_counts_against_its_producer_but_in_no_rate(rows):
    Sample.objects.filter(producer="A", verdict="fail").update(notice=True)
    table = table_of(Sample.objects.all())
    failures = Counter(producer for _code, _day, producer, lead in rows if lead == 0.4)
    assert {name: rate.failed for name, rate in rates_by(table, "producer")} == dict(failures) | {"A": 0}
    assert producer_records(table).set_index("producer")["failures"].to_dict() == failures
    assert course_of(table).rate("Pb").failed == failures["B"] + failures["C"]


def test_no_samples_make_an_empty_table(rows):
    assert table_of(Sample.objects.none()).empty
    assert course_of(table_of(Sample.objects.filter(food="maize"))) is None
