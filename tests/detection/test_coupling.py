import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import spearmanr

from detection import coupling_graph


def edges(graph):
    return {(int(a), int(b)) for a, b in np.argwhere(np.triu(graph.significant))}


def test_couplings_are_found_with_their_sign_even_when_curved():
    x = np.random.default_rng(1).normal(size=(80, 6))
    x[:, 1] = x[:, 0] + 0.4 * x[:, 1]
    x[:, 3] = -x[:, 2] + 0.4 * x[:, 3]
    x[:, 5] = x[:, 4] ** 2 + 0.05 * x[:, 5]
    graph = coupling_graph(x, neighbours=1)
    assert edges(graph) == {(0, 1), (2, 3), (4, 5)}
    np.testing.assert_allclose(graph.correlation, spearmanr(x).statistic, atol=1e-12)
    assert graph.neighbours.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


@pytest.mark.parametrize("rows", [20, 60])
def test_noise_draws_hardly_any_edges(rows):
    rng = np.random.default_rng(rows)
    assert sum(len(edges(coupling_graph(rng.normal(size=(rows, 10)).round(1)))) for _ in range(10)) <= 3


@pytest.mark.parametrize("limit_given", [True, False])
def test_a_changed_detection_limit_draws_no_web(limit_given):
    values = np.random.default_rng(2).lognormal(size=(60, 8))
    limits = np.where(np.arange(60) < 30, 0.3, 4.0)[:, None]
    censored = values < limits
    values = np.where(censored, limits if limit_given else np.nan, values)
    assert len(edges(coupling_graph(values, censored=censored))) <= 1


def test_untested_and_constant_variables_have_no_edges():
    values = np.random.default_rng(3).normal(size=(30, 4))
    values[:, 0], values[:, 1], values[:10, 2] = np.nan, 1.0, np.nan
    graph = coupling_graph(values)
    assert graph.count[2].tolist() == [0, 20, 20, 20]
    assert not graph.significant[:2].any()
    assert not graph.neighbours[:2].any()
    assert np.isfinite(graph.mic).all() and np.isfinite(graph.correlation).all()


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_a_window_too_short_to_judge_is_empty(rows):
    assert not coupling_graph(np.arange(rows * 3.0).reshape(rows, 3)).significant.any()


def test_drawing_a_graph_does_not_import_torch():
    code = "import sys, detection; detection.coupling_graph([[1, 2], [2, 1]]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
