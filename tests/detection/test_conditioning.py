import numpy as np
import pytest

from detection.conditioning import Conditioned

COVARIANCE = np.array([[1.0, 0.8, 0.2], [0.8, 1.0, 0.1], [0.2, 0.1, 2.0]])


def from_others(residual, measured, censored=(0, 0, 0)):
    mean, sd = Conditioned.of(
        np.array([residual]), np.array([measured], bool), np.array([censored], bool), COVARIANCE
    ).from_others()
    return mean[0, 0], sd[0, 0]


@pytest.mark.parametrize("own", [-5.0, 0.0, 9.0])
def test_a_reading_is_predicted_from_the_others_and_never_from_itself(own):
    assert from_others([own, 1.5, 0.0], [1, 1, 0]) == pytest.approx((0.8 * 1.5, 0.6), abs=1e-4)
    assert from_others([own, 1.5, 0.0], [0, 1, 0], [1, 0, 0]) == pytest.approx((0.8 * 1.5, 0.6), abs=1e-4)


def test_a_non_detect_informs_its_partner_as_sampling_says_it_should():
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(3), COVARIANCE, 400_000)
    partner = draws[draws[:, 1] < -0.5, 0]
    assert from_others([0.0, -0.5, 0.0], [1, 0, 0], [0, 1, 0]) == pytest.approx(
        (partner.mean(), partner.std()), abs=0.01
    )
