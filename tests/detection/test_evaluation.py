import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from detection.baselines import BASELINES
from detection.evaluation import main, metrics
from detection.evaluation.cases import Case, read_archive
from detection.evaluation.methods import Outcome
from detection.evaluation.report import measure
from detection.series import Series


def labelled():
    label = np.zeros(600, dtype=bool)
    label[[*range(3, 9), *range(100, 130), *range(138, 150), 400, *range(590, 600)]] = True
    return label, (np.random.default_rng(0).normal(size=600) + label).round(1)


def test_ranking_measures_equal_scikit_learn_s_with_ties():
    label, scores = labelled()
    precision, recall, _ = reference.precision_recall_curve(label, scores)
    assert metrics.best_f1(label, scores) == pytest.approx(
        np.max(2 * precision * recall / (precision + recall + 1e-12))
    )
    assert metrics.average_precision(label, scores) == pytest.approx(reference.average_precision_score(label, scores))
    assert metrics.roc_auc(label, scores) == pytest.approx(reference.roc_auc_score(label, scores))


@pytest.mark.parametrize(("buffer", "expected"), [(0, 0.2272891452), (7, 0.2489076939), (30, 0.3038178252)])
def test_vus_pr_equals_that_of_tsb_ad(buffer, expected):
    """The figures are from `RangeAUC_volume_opt` of TSB-AD 1.5."""
    assert metrics.vus_pr(*labelled(), buffer) == pytest.approx(expected, abs=1e-8)


def test_the_hit_rate_counts_culprits_among_as_many_top_variables():
    causes = np.array([[1, 1, 0], [0, 0, 1], [0, 0, 0]], dtype=bool)
    assert metrics.hit_rate(causes, np.array([[3.0, 1, 2], [1, 2, 3], [3, 2, 1]])) == 0.75


@pytest.mark.parametrize(("credit", "f1"), [("adjusted", 20 / 32), ("plain", 2 / 23), ("event", 2 / 4)])
def test_the_paper_s_protocol_by_hand(credit, f1):
    """After the validation rows there are two events of ten rows, one hit in the first, and two false rows in a run."""
    label, scores = np.zeros(200, dtype=bool), np.zeros(200)
    label[[10, *range(100, 110), *range(150, 160)]] = True
    scores[[10, 104, 180, 181]] = 1
    assert metrics.paper_protocol(label, scores, credit)["f1"] == pytest.approx(f1)


def test_alerts_are_counted_by_hand():
    label, counted = metrics.label_events([(100, 109), (200, 209)], 425)
    scores = np.zeros(425)
    scores[[103, 104, 120, 300, 301]] = 1  # a catch after three rows, its aftermath, and one false alert
    figures = measure(Case("", Series.of(np.zeros((525, 1))), 100, label, counted), Outcome(scores, 0.5))
    expected = {"caught": 0.5, "delay": 3, "false_alerts": 1, "false_days": 2}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=1e-3)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(700, 1)) + rng.normal(0, 0.2, (700, 3))
    label = np.zeros(300, dtype=int)
    label[[*range(50, 70), *range(200, 220)]] = 1
    values[400:, 0] += 6 * label
    return {"train": values[:400], "test": values[400:], "label": label}


@pytest.mark.parametrize("name", BASELINES)
def test_every_baseline_but_chance_finds_a_large_shift(name, data):
    auc = metrics.roc_auc(data["label"] > 0, BASELINES[name](smoothing=1).fit(data["train"]).score(data["test"]))
    assert 0.35 < auc < 0.65 if name == "random" else auc > 0.85


def test_csv_files_and_an_archive_give_the_same_figures(data, tmp_path, capsys):
    np.savez(tmp_path / "test.npz", **data)
    for name, array in data.items():
        pd.DataFrame(array).rename_axis("time").to_csv(tmp_path / f"{name}.csv")
    methods = ["--methods", "mstuad:steps=5,coupling=pearson", "pca", "--json"]
    assert main([str(tmp_path / "test.npz"), *methods]) == 0
    records = json.loads(capsys.readouterr().out)
    assert main(["--csv", *(str(tmp_path / f"{name}.csv") for name in data), "--drop", "time", *methods]) == 0
    assert json.loads(capsys.readouterr().out) == [pytest.approx(record) for record in records]
    assert records[0]["caught"] == 1 and records[-1]["method"] == "random"


def test_tables_give_the_spread_over_seeds_and_kept_runs_are_reused(data, tmp_path, capsys):
    np.savez(tmp_path / "one.npz", **data)
    arguments = [str(tmp_path / "one.npz"), "--methods", "largest-z", "--seeds", "2", "--keep", str(tmp_path / "kept")]
    main(arguments)
    first = capsys.readouterr()
    assert "| largest-z, mean of 7 |" in first.out and "±" in first.out.split("| random |")[1].splitlines()[0]
    main(arguments)
    assert capsys.readouterr() == (first.out, "")


def test_a_joined_archive_splits_into_its_series(data, tmp_path):
    np.savez(tmp_path / "two.npz", **data, lengths_train=[150, 250], lengths_test=[100, 200])
    _, second = read_archive(tmp_path / "two.npz", separate=True)
    np.testing.assert_array_equal(second.series.values, np.vstack([data["train"][150:], data["test"][100:]]))
    assert (second.split, second.label.sum()) == (250, 20)


@pytest.mark.parametrize(
    ("change", "method", "message"),
    [
        ({"label": np.zeros(5)}, "pca", "300 test rows and 5 labels"),
        ({"test": np.zeros((300, 2))}, "pca", "the same variables"),
        ({}, "magic", "Unknown method 'magic'"),
        ({}, "mstuad:widnow=3", "Unknown setting 'widnow'"),
        ({}, "tranad", "--rival-python"),
    ],
)
def test_a_mistake_is_named(data, tmp_path, capsys, change, method, message):
    np.savez(tmp_path / "bad.npz", **data | change)
    assert main([str(tmp_path / "bad.npz"), "--methods", method]) == 1
    assert message in capsys.readouterr().err
