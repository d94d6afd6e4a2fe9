import pytest
from scipy.stats import binomtest

from foodrisk.queries.rates import Rate


@pytest.mark.parametrize(("failed", "judged"), [(26, 325), (0, 12), (7, 7), (1, 100_000)])
def test_the_interval_is_wilsons(failed, judged):
    reference = binomtest(failed, judged).proportion_ci(method="wilson")
    assert Rate(failed, judged).interval == pytest.approx((reference.low, reference.high), abs=1e-7)


def test_nothing_judged_has_no_rate():
    assert (Rate(0, 0).value, Rate(0, 0).interval) == (None, None)
