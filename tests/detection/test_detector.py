"""The promises that every detector keeps."""

import json
import pickle
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
import torch

import detection
from detection import MSDG, MSTUAD, TooLittleHistory, Unavailable

DETECTORS = {
    "default": partial(MSTUAD, steps=30, device="cpu"),
    "msdg": partial(MSDG, steps=5, hidden=8, device="cpu"),
    "paper": partial(MSTUAD, "paper", steps=2, batch=16, examples=64, latent=4, window=8, device="cpu"),
}


def rows(series, part):
    return {name: array[part] for name, array in series.items()}


@pytest.fixture(scope="module", params=DETECTORS)
def make(request):
    return DETECTORS[request.param]


@pytest.fixture(scope="module")
def fitted(make, flour):
    detector = make().fit(**rows(flour, slice(1000)))
    return detector, detector.score(**flour)


def test_later_rows_never_change_earlier_scores(fitted, flour):
    detector, scores = fitted
    for stop in (1, 7, 333, 1200):
        np.testing.assert_allclose(detector.score(**rows(flour, slice(stop))), scores[:stop], rtol=1e-4, atol=1e-4)


def test_a_score_needs_only_its_context(fitted, flour):
    detector, scores = fitted
    for row in (1000, 1001, 1002, 1499):
        last = detector.score(**rows(flour, slice(row - detector.context, row + 1)))[-1]
        assert last == pytest.approx(scores[row], rel=1e-4, abs=1e-4)


def test_a_saved_model_scores_the_same(fitted, flour):
    detector, scores = fitted
    loaded = detection.load(detector.to_bytes(), device="cpu")
    np.testing.assert_allclose(loaded.score(**flour), scores, rtol=1e-9)
    assert (loaded.threshold, loaded.settings) == (detector.threshold, json.loads(json.dumps(detector.settings)))


def test_the_same_seed_gives_the_same_model(make, fitted, flour):
    np.testing.assert_array_equal(make().fit(**rows(flour, slice(1000))).score(**flour), fitted[1])


def test_a_lighter_workload_means_a_higher_threshold(fitted):
    detector, _ = fitted
    assert detector.threshold_for(12) < detector.threshold == detector.threshold_for(4) < detector.threshold_for(1)


def test_episodes_cover_the_high_scores_and_explain_themselves(fitted, flour):
    detector, scores = fitted
    threshold = np.quantile(scores, 0.9)
    episodes = detector.episodes(detector.assess(**flour), threshold)
    covered = {row for episode in episodes for row in range(episode.start, episode.end + 1)}
    assert covered >= set(np.flatnonzero(scores > threshold))
    for episode in episodes:
        assert episode.onset <= episode.start <= episode.peak <= episode.end
        assert sum(episode.shares) == pytest.approx(1)
        assert episode.shares[episode.variables[0]] == max(episode.shares)
        assert 0 <= episode.low < episode.expected < episode.high
        assert (episode.pair is not None) == (episode.kind == "coupling_break")


@pytest.mark.filterwarnings("error")
def test_constant_empty_and_all_non_detect_columns_give_finite_scores(make):
    values = np.random.default_rng(0).normal(size=(260, 7))
    censored = np.zeros(values.shape, dtype=bool)
    values[:200, :5] = [3.0, 0.0, np.nan, 0.5, np.nan]
    censored[:200, 3:5] = True
    values[100], values[230, 5] = np.nan, 1e30
    detector = make().fit(values[:200], censored=censored[:200])
    assessment = detector.assess(values, censored=censored)
    assert np.isfinite(assessment.scores).all() and np.isfinite(detector.threshold)
    assert assessment.scores[230] > detector.threshold
    assert all(np.isfinite([e.observed, e.expected, e.low, e.high]).all() for e in detector.episodes(assessment, -99))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [1.0, np.nan], ids=["limit given", "no limit"])
def test_one_variable_that_is_never_detected_raises_no_alert(make, value):
    series = {"values": np.full((200, 1), value), "censored": np.ones((200, 1), dtype=bool)}
    detector = make().fit(**series)
    assert detector.episodes(detector.assess(**series)) == []


def test_too_little_history_says_how_much_is_needed(make):
    values = np.full((500, 3), np.nan)
    values[:40] = 1.0
    with pytest.raises(TooLittleHistory, match=r"at least 100 samples .* are 40") as caught:
        make().fit(values)
    assert (caught.value.needed, caught.value.found) == (100, 40)


def test_progress_rises_to_one_and_can_cancel(make, flour):
    seen = []
    make().fit(**rows(flour, slice(200)), progress=seen.append)
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (0, 1)

    def cancel(fraction):
        if fraction > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        make().fit(**rows(flour, slice(200)), progress=cancel)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_scores_like_the_cpu_and_trains(make, fitted, flour):
    detector, scores = fitted
    np.testing.assert_allclose(detection.load(detector.to_bytes(), device="cuda").score(**flour), scores, 1e-2, 1e-2)
    assert np.isfinite(make(device="cuda").fit(**flour).score(**flour)).all()


@pytest.mark.skipif(not find_spec("minepy"), reason="run scripts/build_minepy.py")
def test_the_minepy_backend_gives_the_same_scores(fitted, flour):
    detector, scores = fitted
    loaded = detection.load(detector.to_bytes(), device="cpu", mic_backend="minepy")
    np.testing.assert_allclose(loaded.score(**rows(flour, slice(100))), scores[:100], rtol=1e-4, atol=1e-4)


def test_scoring_in_pieces_matches_scoring_at_once(fitted, flour, monkeypatch):
    detector, scores = fitted
    monkeypatch.setattr("detection.detector._CHUNK_CELLS", 4000)
    monkeypatch.setattr("detection.detector._CHUNK_CONTEXTS", 0)
    np.testing.assert_allclose(detector.score(**flour), scores, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"values": np.ones(200)}, "rows by variables"),
        ({"values": np.full((200, 2), np.inf)}, "finite"),
        ({"censored": np.ones((200, 3))}, "shape"),
        ({"dates": np.datetime64("2024-01-01") - np.arange(200)}, "order of date"),
        ({"dates": ["2024-01-01"]}, "one date for each row"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        MSTUAD().fit(**{"values": np.ones((200, 2)), **change})


@pytest.mark.parametrize(
    "setting",
    [{"preset": "best"}, {"widnow": 9}, {"window": 1}, {"steps": "many"}, {"alerts_per_year": 0}, {"device": "x"}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        MSTUAD(**setting)


def test_a_missing_gpu_is_reported_and_auto_falls_back(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert MSTUAD().device == "cpu"
    with pytest.raises(Unavailable, match="GPU"):
        MSTUAD(device="cuda")


def test_running_out_of_memory_is_a_memory_error(fitted, flour, monkeypatch):
    def exhausted(*arguments, **keywords):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch.Tensor, "backward", exhausted)
    with pytest.raises(MemoryError):
        type(fitted[0])(**fitted[0].settings).fit(**rows(flour, slice(200)))


def test_other_bytes_and_later_formats_are_not_loaded(fitted):
    for data in (b"", pickle.dumps({"weights": 1}), fitted[0].to_bytes()[:-9]):
        with pytest.raises(ValueError, match="not a saved model"):
            detection.load(data)
    with pytest.raises(ValueError, match="format 7"):
        detection.load(fitted[0].to_bytes().replace(b'format\\": 1', b'format\\": 7'))
