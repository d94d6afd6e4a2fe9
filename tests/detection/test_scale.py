import numpy as np
import pytest

from detection.scale import Scale
from detection.series import Series

DATES = np.datetime64("2020-01-01") + np.arange(2000)


@pytest.mark.parametrize("share", [0.0, 0.5, 0.85])
def test_level_season_and_spread_are_recovered_through_non_detects(share):
    median = 50 * np.exp(0.4 * np.sin(2 * np.pi * np.arange(2000) / 365.25))[:, None]
    values = median * np.random.default_rng(0).lognormal(0, 0.5, (2000, 1))
    limit = np.quantile(values, share)
    series = Series.of(np.maximum(values, limit), values < limit, DATES)
    scale = Scale.fit(series)
    np.testing.assert_allclose(scale.restore(1.96, series), median * np.exp(1.96 * 0.5), rtol=0.15)
    if share < 0.8:
        np.testing.assert_allclose(scale.restore(0.0, series), median, rtol=0.12)


def test_a_normal_variable_with_negative_values_stays_linear():
    series = Series.of(np.random.default_rng(0).normal(-1, 3, (2000, 1)))
    band = [Scale.fit(series).restore(z, series)[0, 0] for z in (-2.0, 0.0, 2.0)]
    assert band == pytest.approx([-7, -1, 5], abs=0.4)
