import numpy as np
import pytest
import torch

from detection import MSDG, MSTUAD
from detection.network.msdg import ScaleBranch
from detection.settings import MSDGSettings


def waves():
    """Two pairs that move together; in the last rows one pair comes apart, with every value in its usual range."""
    t = np.arange(900)[:, None]
    values = np.sin(t / np.array([5, 5, 8, 8])) + np.random.default_rng(0).normal(0, 0.03, (900, 4))
    values[850:, 1] *= -1
    return values


@pytest.mark.parametrize("settings", [{}, {"scales": [1]}, {"dynamic": False}], ids=str)
def test_msdg_and_its_ablations_find_a_pair_that_comes_apart(settings):
    values = waves()
    detector = MSDG(steps=100, hidden=16, **settings).fit(values[:600])
    assessment = detector.assess(values)
    assert np.median(assessment.scores[860:]) > 3 * assessment.scores[600:850].max()
    assert set(detector.episodes(assessment)[-1].variables[:2]) == {0, 1}


def test_the_attention_graph_follows_the_equations_and_the_data():
    torch.manual_seed(0)
    branch, segments = ScaleBranch(5, 3, MSDGSettings()), torch.randn(1, 2, 5, 3)
    query, key = (
        (segments[0, 0] @ branch.query_key.weight.T + branch.bias).detach().numpy().reshape(5, 2, 4).swapaxes(0, 1)
    )
    weights = np.exp(query @ key.T / 2)
    graphs = branch.graph(segments).detach().numpy()[0]
    np.testing.assert_allclose(graphs[0], weights / weights.sum(axis=1, keepdims=True), rtol=1e-5)
    assert not np.allclose(graphs[0], graphs[1], atol=1e-3)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_every_ablation_of_mstuad_changes_its_scores(preset):
    x = np.full((400, 4), [0.2, 0.3, 0.4, 0.6])
    for row in range(1, len(x)):
        x[row] = 3.9 * x[row - 1] * (1 - x[row - 1])  # nonlinear, so that the default trusts its network

    def scores(**change):
        return MSTUAD(preset, steps=25, batch=16, latent=4, neighbours=1, window=8, **change).fit(x).score(x)

    whole = scores()
    for change in ({"coupling": "pearson"}, {"attention": False}, {"graph_model": False}, {"kan": False}):
        assert not np.allclose(scores(**change), whole, rtol=1e-6), change
