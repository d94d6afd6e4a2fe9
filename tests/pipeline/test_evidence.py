"""What an alert says beyond its scores. The episodes are given, so no model is involved."""

from types import SimpleNamespace

import numpy as np
import pytest

from foodrisk.domain.narrative import explain
from foodrisk.models import Monitor
from foodrisk.pipeline.evidence import findings
from foodrisk.queries.series import load_series
from tests.support import as_csv, flour_table, send

pytestmark = pytest.mark.django_db


def told(table, kind="shift"):
    """The facts and sentences of an episode of Cd on the last 20 of 120 days."""
    series = load_series(Monitor(dataset=send(as_csv(table)).dataset, food="wheat_flour")).only(["Cd", "Pb"])
    usual = np.full((120, 2), 0.012)
    assessment = SimpleNamespace(scores=np.zeros(120), expected=usual, low=usual / 2, high=usual * 2)
    episode = SimpleNamespace(kind=kind, onset=100, start=104, end=119, peak=110, score=5.0, variables=(0,), pair=None)
    vars(episode).update(last=119)
    vars(episode).update(shares=(1.0, 0.0), direction=1, observed=0.048, expected=0.012, low=0.006, high=0.024)
    facts = findings(series, assessment, episode, 1.0)["facts"]
    return facts, " ".join(explain(kind, facts))


def test_a_plain_shift_says_how_near_the_limit_it_came_and_offers_no_excuse_or_forecast():
    table = flour_table(120, shift=range(100, 120)).assign(laboratory=["North", "South"] * 60)
    table.loc[110, "Cd (mg/kg)"] = 0.09
    facts, text = told(table)
    assert "stepped up to about 0.048 mg/kg from 2024-04-10 to 2024-04-29, where about 0.012 was expected" in text
    assert "0.09 mg/kg, is 90% of the limit of 0.1 mg/kg" in text
    assert (facts["reach"], facts["new_laboratories"], facts["detection_limit_changed"]) == (None, [], [])


def test_a_steady_rise_says_when_it_would_reach_the_limit():
    table = flour_table(120)
    # It doubles every ten days and stands at half the limit on the last one, 2024-04-29.
    table.loc[100:, "Cd (mg/kg)"] = (0.05 * 2 ** (np.arange(-19, 1) / 10) * np.tile([1.02, 0.98], 10)).round(5)
    estimate, earliest, latest = told(table, "drift")[0]["reach"]
    assert earliest <= estimate <= latest
    assert "2024-05-07" <= estimate <= "2024-06-01"


def test_a_new_laboratory_is_mentioned():
    table = flour_table(120, shift=range(100, 120)).assign(laboratory=["North"] * 98 + ["South"] * 22)
    assert "change of laboratory (South)" in told(table)[1]


@pytest.mark.parametrize(("later", "mentioned"), [("<0.03", True), ("<0.005", False)])
def test_a_changed_detection_limit_is_mentioned(later, mentioned):
    table = flour_table(120, shift=range(100, 120)).astype(str)
    table.loc[[45, 60, 80], "Cd (mg/kg)"] = "<0.005"
    table.loc[[102, 111], "Cd (mg/kg)"] = later
    assert ("changed detection limit for Cd" in told(table)[1]) is mentioned
