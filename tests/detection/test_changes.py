import numpy as np
import pytest

from detection.changes import MEMORY, _filter
from detection.conditioning import Conditioned
from detection.evidence import Targets, level_ratio
from detection.reference import Reference
from detection.series import Series
from detection.threshold import Workload, episode_spans


def test_the_filter_is_the_forward_algorithm_over_its_memory():
    """One target with a shift, a ladder of two rungs and a break, against plain matrix products."""
    rng = np.random.default_rng(0)
    moves, quiet = rng.uniform(0.1, 1, (60, 3, 4)), rng.uniform(0.5, 1, 60)
    odds = np.empty((60, 1))
    _filter(moves, quiet, 2, 3, odds)
    for row in (0, 10, 59):
        belief = np.eye(5)[0]
        for t in range(max(row - MEMORY + 1, 0), row + 1):
            step = np.diag([quiet[t], *moves[t, 0]])
            step[[0, 0, 2, 0], [1, 2, 3, 4]] = moves[t, 1]
            step[1:, 0] = moves[t, 2]
            belief = belief @ step
        assert odds[row, 0] == pytest.approx(belief[1:].sum() / belief[0])


def test_the_evidence_for_a_shift_is_the_likelihood_gained_by_taking_it_out():
    rng = np.random.default_rng(0)
    values = np.convolve(rng.normal(size=1500), [1, 0.6, 0.3], "same")[:, None] + rng.normal(0, 0.5, (1500, 3))
    series = Series.of(values.clip(-2.5, 2.5))
    reference, _ = Reference.fit(series, np.ones(1500, dtype=bool))
    data, linear, rows = reference.scale.standardise(series), reference.linear, slice(1000, 1015)

    def log_likelihood():
        given = Conditioned.of(
            data.z - linear.predict(linear.history(data)), data.measured, data.censored, linear.covariance
        )
        return -0.5 * (given.residual * given.pull).sum(axis=1)[rows]

    claimed = level_ratio(reference.evidence(data).level[rows, :, 0], np.float32(0.5), np.float32(0.5))
    before = log_likelihood()
    data.z[rows, 0] -= 0.5
    np.testing.assert_allclose(claimed[7:], (log_likelihood() - before)[7:], atol=1e-3)
    assert Targets.of(linear).directions[:, 3:].T.tolist() == [[1, 1, 1]]


def test_nearly_consecutive_high_scores_are_one_episode():
    scores = np.zeros(30)
    scores[[2, 3, 9, 16, 29]] = 1
    assert episode_spans(scores, 0.5) == [(2, 9), (16, 16), (29, 29)]
    assert episode_spans(scores, 1.0) == []


@pytest.mark.parametrize("events", [0, 100])
def test_the_threshold_keeps_to_its_workload_even_if_the_history_holds_events(events):
    rng = np.random.default_rng(0)
    history, future = rng.exponential(size=(2, 36525))
    history[rng.choice(len(history), events)] += 30
    threshold = Workload.fit(history, np.ones(len(history), dtype=bool), 365.25, None).threshold(2)
    assert 1.0 < len(episode_spans(future, threshold)) / 100 < 2.6
