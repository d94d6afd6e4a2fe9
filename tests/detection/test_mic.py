from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pytest

from detection import Unavailable, mic_windows

needs_minepy = pytest.mark.skipif(not find_spec("minepy"), reason="run scripts/build_minepy.py")


def awkward(rows):
    """Noise, a line, a parabola, heavy ties, a floor of non-detects and a constant."""
    x = np.random.default_rng(rows).normal(size=(rows, 6))
    x[:, 1] += 2 * x[:, 0]
    x[:, 2] = x[:, 0] ** 2
    x[:, 3] = x[:, 3].round()
    x[:, 4] = np.maximum(x[:, 4] + x[:, 0], 0.5)
    x[:, 5] = 7
    return x


@needs_minepy
@pytest.mark.parametrize("window", [2, 5, 12, 20, 33, 60, 300])
def test_mic_equals_minepy(window):
    import minepy

    values = awkward(window + 9)
    for first, matrix in enumerate(mic_windows(values, window)):
        expected = minepy.pstats(np.ascontiguousarray(values[first : first + window].T), alpha=0.6, c=15)[0]
        assert [matrix[pair] for pair in combinations(range(6), 2)] == pytest.approx(expected, abs=1e-6)


@needs_minepy
def test_both_backends_agree_when_readings_are_missing():
    values = awkward(60)
    values[np.random.default_rng(0).random(values.shape) < 0.15] = np.nan
    np.testing.assert_allclose(mic_windows(values), mic_windows(values, backend="minepy"), atol=1e-6)


def test_a_noiseless_function_scores_one_and_a_constant_zero():
    x = np.linspace(-1, 1, 20)
    (mic,) = mic_windows(np.column_stack([x, np.exp(x), x**2, np.ones(20)]))
    assert mic[0] == pytest.approx([1, 1, 1, 0])
    np.testing.assert_array_equal(mic, mic.T)


def test_a_pair_uses_only_the_rows_in_which_both_are_present():
    values = awkward(30)[:, :2]
    values[3, 0] = values[17, 1] = np.nan
    assert mic_windows(values, 30)[0, 0, 1] == mic_windows(np.delete(values, [3, 17], axis=0), 28)[0, 0, 1]


def test_threads_and_strides_give_the_same_windows():
    values = awkward(3000)
    every = mic_windows(values, threads=2)
    assert every.shape == (2981, 6, 6)
    np.testing.assert_array_equal(every[2500], mic_windows(values[2500:2520])[0])
    np.testing.assert_array_equal(every[::2], mic_windows(values, stride=2))


def test_too_few_rows_give_no_windows():
    assert mic_windows(awkward(10)).shape == (0, 6, 6)


def test_a_missing_minepy_is_named(monkeypatch):
    monkeypatch.setattr("detection.mic.find_spec", lambda name: None)
    with pytest.raises(Unavailable, match="build_minepy"):
        mic_windows(awkward(20), backend="minepy")
