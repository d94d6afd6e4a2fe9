import random
from datetime import date, timedelta
from decimal import Decimal

import pandas as pd
import pytest

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import shipped_limits
from foodrisk.domain.verdicts import judge, sample_verdict
from foodrisk.ingest import judge_readings, settle
from tests.ingest.files import judged, read


def test_judging_in_bulk_equals_judging_one_by_one():
    rng = random.Random(0)
    limits = shipped_limits()
    days = [limit.in_force_from + timedelta(gap) for limit in limits.limits[::20] for gap in (-1, 0, 365, 366)]
    values = [limit.value + Decimal(gap) for limit in limits.limits for gap in ("0", "1e-20", "-1e-20", "0.003")]
    rows = [f"id,date,production date,food,{','.join(HAZARDS)}"]
    for number in range(400):
        cells = [rng.choice(["", "", "<", ">", "ND<"]) + str(rng.choice(values)) for _ in HAZARDS]
        produced = rng.choice(["", rng.choice(days)])
        rows.append(f"S{number},{rng.choice(days)},{produced},{rng.choice(list(FOODS))},{','.join(cells)}")
    batch = read("\n".join(rows), unit="standard")
    readings = judged(batch)
    for row in readings.itertuples():
        known = pd.notna(row.production_date)
        expected = judge(
            food=row.food,
            hazard=row.hazard,
            qualifier=row.qualifier,
            value=Decimal(row.value),
            on=(row.production_date if known else row.date).date(),
            limits=limits,
            date_governs=known,
        )
        assert (row.verdict, row.standard, row.note) == (expected.verdict, expected.standard, expected.note)
    _, verdicts = settle(batch.samples, readings)
    for sample, own in readings.groupby("sample"):
        assert tuple(verdicts.loc[sample]) == sample_verdict((r.hazard, r.verdict, False) for r in own.itertuples())


def test_as_of_judges_everything_by_one_days_limits():
    batch = read("id,date,food,BaP (ppb)\nA,2015-01-01,wheat,3.1\n")
    found = judge_readings(batch.samples, batch.readings, shipped_limits(), as_of=date(2024, 1, 1))
    assert found.to_numpy().tolist() == [["fail", "2", "GB 2762-2022", ""]]


@pytest.mark.parametrize(
    ("arrivals", "states", "verdict"),
    [
        ("0.1", "current", "pass"),
        ("0.1 0.10", "current repeat", "pass"),
        ("0.1 <0.1", "conflict conflict", "indeterminate"),
        ("0.1 0.3 0.1", "conflict conflict repeat", "fail"),
        ("0.3 retest:0.1", "superseded current", "pass"),
        ("0.3 retest:0.3", "superseded current", "fail"),
        ("0.3 0.4 retest:0.1", "superseded superseded current", "pass"),
        ("0.3 retest:0.1 0.3 retest:0.1", "superseded current superseded repeat", "pass"),
        ("0.3 retest:0.1 0.1", "superseded current repeat", "pass"),
        ("0.3 retest:0.1 0.15", "superseded conflict conflict", "indeterminate"),
        ("0.3 retest:0.1 retest:0.4 retest:0.1", "superseded superseded current superseded", "fail"),
    ],
)
def test_later_results_repeat_dispute_or_supersede_earlier_ones(arrivals, states, verdict):
    rows = "".join(f"A,2024-05-06,wheat,{cell}\nB,2024-05-06,wheat,0.3\n" for cell in arrivals.split())
    retests = [flag for cell in arrivals.split() for flag in ("retest" in cell, False)]
    batch = read("id,date,food,Pb (mg/kg)\n" + rows.replace("retest:", ""))
    found, verdicts = settle(batch.samples, judged(batch).assign(retest=retests))
    assert (" ".join(found[::2]), list(verdicts["verdict"])) == (states, [verdict, "fail"])


def test_no_readings_settle_to_samples_that_were_not_judged():
    batch = read("id,date,food,Pb (mg/kg)\nA,2024-05-06,wheat,0.1\n")
    batch.readings = batch.readings.iloc[:0]
    states, verdicts = settle(batch.samples, judged(batch))
    assert (len(states), verdicts.to_numpy().tolist()) == (0, [["no_limit", 0]])


def test_a_correction_supersedes_even_when_it_restores_an_earlier_value():
    batch = read("id,date,food,Pb (mg/kg)\n" + "".join(f"A,2024-05-06,wheat,{v}\n" for v in (0.1, 0.3, 0.1, 0.3, 0.1)))
    states, _ = settle(batch.samples, judged(batch).assign(corrects=[False, True, True, True, False]))
    assert list(states) == ["superseded"] * 3 + ["current", "superseded"]
