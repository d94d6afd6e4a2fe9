import io
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from detection import MSTUAD
from foodrisk.simulation import HAZARDS, Event, demo_csv, demo_events, scenario, simulate
from foodrisk.simulation.series import COLUMN, Coupling

TODAY = date(2027, 5, 20)
CR, DON = COLUMN["Cr"], COLUMN["DON"]


def read_demo(today):
    table = pd.read_csv(io.BytesIO(demo_csv(today)), dtype=str, keep_default_na=False)
    cells = table.iloc[:, 8:].to_numpy(str)
    values = np.where(cells == "", "nan", np.char.lstrip(cells, "<")).astype(float)
    return table, values, np.char.startswith(cells, "<")


def test_the_demo_is_plainly_simulated_and_ends_yesterday():
    table, values, censored = read_demo(TODAY)
    assert list(table.columns[:9]) == [
        *("sample_id", "date", "production_date", "food", "region", "stage", "producer", "laboratory", "Hg (mg/kg)")
    ]
    assert table.sample_id.is_unique and table.date.is_monotonic_increasing
    assert table.date.iloc[-1] == "2027-05-19" and (table.production_date <= table.date).all()
    assert table.producer.str.startswith("Simulated").all() and table.laboratory.str.startswith("Simulated").all()
    assert 0.05 < censored.mean() < 0.2
    failing = (values > [hazard.limit for hazard in HAZARDS]).any(axis=1)
    assert 20 <= failing.sum() <= 50
    assert table.producer[failing].value_counts().iloc[0] >= 5


@pytest.mark.parametrize("today", [TODAY, date(2027, 11, 3)])
def test_the_detector_tells_the_demo_s_story_in_any_season(today):
    table, values, censored = read_demo(today)
    dates = table.date.to_numpy(str).astype("datetime64[D]")
    detector = MSTUAD(steps=40).fit(values, censored=censored, dates=dates)
    episodes = detector.episodes(detector.assess(values, censored=censored, dates=dates))
    planted = demo_events(today)
    assert sum(event.last_day > today - timedelta(days=120) for event in planted) >= 3
    for event in planted:
        kind = "coupling_break" if event.kind in ("decouple", "invert") else event.kind
        found = [e for e in episodes if dates[e.start] <= event.last_day and dates[e.end] >= event.first_day]
        assert any(e.kind == kind and COLUMN[event.hazard] in e.variables[:2] for e in found), event


@pytest.mark.parametrize(("kind", "correlation"), [(None, 0.8), ("decouple", 0.0), ("invert", -0.8)])
def test_a_broken_coupling_changes_the_correlation_and_not_the_level(kind, correlation):
    events = [Event(kind, CR, 0, 3999)] if kind else []
    dates = np.datetime64("2020-01-01") + 1461 * np.arange(4000)  # always the same season
    logs = np.log(simulate(np.random.default_rng(0), dates, [Coupling((CR, DON), 0.8)], events).values)
    assert np.corrcoef(logs[:, CR], logs[:, DON])[0, 1] == pytest.approx(correlation, abs=0.05)
    assert np.exp(np.median(logs[:, CR])) == pytest.approx(HAZARDS[CR].median, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_only_spikes_break_the_law_and_a_draw_repeats(seed):
    data = scenario(seed).data
    failing = np.argwhere(data.values > [hazard.limit for hazard in HAZARDS]).tolist()
    assert failing == [[event.first, event.column] for event in data.events if event.kind == "spike"]
    np.testing.assert_array_equal(data.values, scenario(seed).data.values)


def test_a_quiet_scenario_has_no_later_events_and_can_raise_detection_limits():
    drawn = scenario(0, quiet=True, raised_limit=True)
    assert all(event.last < drawn.train_rows for event in drawn.data.events)
    assert (drawn.data.censored[-500:].mean(axis=0) > 0.6).sum() == 2
