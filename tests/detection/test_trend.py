import numpy as np
import pytest

from detection import days_to_reach

DAYS = np.arange(30)
DATES = np.datetime64("2025-03-01") + DAYS


def test_a_level_that_doubles_every_ten_days_reaches_four_times_itself_in_twenty():
    values = 2 ** (DAYS / 10)
    assert days_to_reach(values, DATES, 4 * values[-1]) == pytest.approx((20, 20, 20), abs=1e-3)


def test_the_interval_holds_the_true_day_about_as_often_as_it_claims():
    rng = np.random.default_rng(0)
    answers = [
        days_to_reach(np.exp(0.06 * DAYS + rng.normal(0, 0.3, 30)), DATES, np.exp(0.06 * 49)) for _ in range(200)
    ]
    assert 0.9 <= np.mean([earliest <= 20 <= latest for _, earliest, latest in answers]) <= 0.995


@pytest.mark.parametrize(
    "values",
    [np.ones(30), 2.0**-DAYS, np.random.default_rng(1).lognormal(size=30), np.full(30, np.nan), 2.0**DAYS],
    ids=["flat", "falling", "noise", "untested", "already past"],
)
def test_without_a_rise_towards_the_level_there_is_no_forecast(values):
    assert days_to_reach(values, DATES, 100.0) is None


def test_readings_of_one_day_support_no_forecast():
    assert days_to_reach(np.arange(1.0, 31), np.repeat(DATES[0], 30), 100.0) is None
