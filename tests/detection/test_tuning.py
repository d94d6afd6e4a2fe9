import json

import numpy as np
import pytest

from detection import MSDG, MSTUAD, Mahalanobis, TooLittleHistory, plant_events
from detection.evaluation.metrics import label_events, roc_auc
from detection.tuning import search


def test_planted_events_change_only_their_own_rows_and_stay_in_range(flour):
    values, censored, spans = plant_events(flour["values"], censored=flour["censored"], seed=1)
    label, _ = label_events(spans, len(values))
    np.testing.assert_array_equal(values[~label], flour["values"][~label])
    np.testing.assert_array_equal(np.isnan(values), np.isnan(flour["values"]))
    assert (np.nanmax(values, axis=0) <= np.nanmax(flour["values"], axis=0)).all()
    assert set(values[censored]) <= set(flour["values"][flour["censored"]])
    changed = np.nan_to_num(values) != np.nan_to_num(flour["values"])
    assert len(spans) > 10 and all(changed[first : last + 1].any(axis=0).sum() == 1 for first, last in spans)
    assert roc_auc(label, Mahalanobis().fit(**flour).score(values, censored=censored, dates=flour["dates"])) > 0.65


def test_nothing_is_planted_where_nothing_is_measured():
    assert plant_events(np.ones((300, 2)), censored=np.ones((300, 2)))[2] == []
    with pytest.raises(ValueError, match="measured often enough"):
        search(np.ones((300, 2)))


@pytest.mark.parametrize(("name", "detector"), [("mstuad", MSTUAD), ("msdg", MSDG)])
def test_a_search_starts_from_the_default_and_returns_usable_settings(flour, name, detector):
    seen = []
    found = search(**{k: a[:500] for k, a in flour.items()}, detector=name, trials=3, steps=5, progress=seen.append)
    assert found.trials[0]["settings"].items() <= detector().settings.items()
    assert found.default == found.trials[0]["objective"] <= found.best <= 1
    assert found.best == pytest.approx(max(trial["objective"] for trial in found.trials), abs=0.005)
    assert detector(**json.loads(json.dumps(found.settings))).settings == found.settings
    assert seen == sorted(seen) and seen[-1] == 1


def test_a_search_needs_two_hundred_rows():
    with pytest.raises(TooLittleHistory, match="200"):
        search(np.ones((150, 2)))
