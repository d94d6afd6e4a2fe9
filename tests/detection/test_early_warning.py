"""What the default detector finds, and leaves alone, in series whose truth is known."""

import numpy as np
import pytest

from detection import MSTUAD, episode_spans
from foodrisk.simulation.series import COLUMN, HAZARDS, Coupling, Event, simulate

ROWS, HISTORY, FIRST, LAST = 2600, 1800, 2000, 2029
DATES = np.datetime64("2019-01-01") + np.arange(ROWS)
CR, DON, PB, HG, BAP = (COLUMN[code] for code in ("Cr", "DON", "Pb", "Hg", "BaP"))
COUPLINGS = [Coupling((CR, DON), 0.85), Coupling((PB, HG), 0.85)]
OLD_EVENTS = [Event("shift", CR, 300, 330, 2.5), Event("invert", PB, 900, 930), Event("spike", DON, 1300, 1300, 3)]


def series(*events, **options):
    data = simulate(np.random.default_rng(11), DATES, COUPLINGS, [*OLD_EVENTS, *events], **options)
    return {"values": data.values, "censored": data.censored, "dates": data.dates}


@pytest.fixture(scope="module")
def detector():
    return MSTUAD(steps=40).fit(**{name: array[:HISTORY] for name, array in series().items()})


def strongest(detector, data, first=FIRST, last=LAST):
    overlapping = [e for e in detector.episodes(detector.assess(**data)) if e.start <= last and e.end >= first]
    return max(overlapping, key=lambda episode: episode.score)


@pytest.mark.parametrize(
    ("event", "kind", "variables"),
    [
        (Event("shift", DON, FIRST, LAST, 2.0), "shift", {DON}),
        (Event("shift", BAP, FIRST, LAST, 2.5), "shift", {BAP}),
        (Event("drift", CR, FIRST, LAST, 3.5), "drift", {CR}),
        (Event("decouple", DON, FIRST, LAST), "coupling_break", {CR, DON}),
        (Event("invert", HG, FIRST, LAST), "coupling_break", {PB, HG}),
        (Event("spike", CR, FIRST, FIRST, 2.0), "spike", {CR}),
    ],
)
def test_each_kind_of_event_is_found_named_and_dated(detector, event, kind, variables):
    episode = strongest(detector, series(event), event.first, event.last)
    assert (episode.kind, set(episode.variables)) == (kind, variables)
    assert abs(episode.onset - FIRST) <= 8
    assert episode.end <= event.last + 12


def test_partners_that_rise_together_are_both_named(detector):
    episode = strongest(detector, series(*(Event("shift", column, FIRST, LAST, 2.5) for column in (CR, DON))))
    assert (episode.kind, set(episode.variables), episode.direction) == ("shift", {CR, DON}, 1)


def test_a_lasting_shift_stays_in_alert_and_the_band_does_not_follow_it(detector):
    data = series(Event("shift", CR, FIRST, FIRST + 150, 3.0))
    episode = strongest(detector, data)
    assert episode.end >= FIRST + 150
    assert episode.expected == pytest.approx(HAZARDS[CR].median, rel=0.1)
    assert episode.observed > episode.high


def test_the_band_holds_nineteen_in_twenty_usual_readings(detector):
    data = series()
    band = detector.assess(**data)
    inside = (band.low <= data["values"]) & (data["values"] <= band.high)
    assert inside[HISTORY:, DON].mean() == pytest.approx(0.95, abs=0.025)


def test_events_in_the_history_are_not_learned_as_usual(detector):
    assert [strongest(detector, series(), e.first, e.last).kind for e in OLD_EVENTS] == [
        "shift",
        "coupling_break",
        "spike",
    ]


@pytest.mark.parametrize("change", ["none", "higher limit", "higher limit, not given", "metals no longer tested"])
def test_a_quiet_series_stays_within_its_workload(detector, change):
    limits = np.tile([hazard.detection_limit for hazard in HAZARDS], (ROWS, 1))
    tested = np.ones(limits.shape, dtype=bool)
    if change.startswith("higher"):
        limits[FIRST:, [PB, DON]] = [0.08, 300]
    tested[FIRST:, :5] = change != "metals no longer tested"
    data = series(detection_limits=limits, tested=tested)
    if change.endswith("not given"):
        data["values"][FIRST:][data["censored"][FIRST:]] = np.nan
    spans = episode_spans(detector.score(**data)[HISTORY:], detector.threshold)
    years = (ROWS - HISTORY) / 365
    assert len(spans) <= 6 * years
    assert sum(end - start + 1 for start, end in spans) <= 25 * years


@pytest.mark.parametrize("rows", [200, 400, 800])
@pytest.mark.parametrize("position", [0.05, 0.5, 1.0], ids=["start", "middle", "very end"])
@pytest.mark.parametrize("size", [3, 7, 20])
def test_a_short_history_does_not_absorb_its_own_event(rows, position, size):
    first = int(position * (rows - 25))
    values = np.random.default_rng(rows + first + size).lognormal(0, 0.2, (rows, 4))
    values[first : first + 25, 2] *= np.exp(0.2 * size)
    data = {"values": values, "dates": DATES[:rows]}
    episode = strongest(MSTUAD(steps=3).fit(**data), data, first, first + 24)
    assert (episode.kind, episode.variables[0]) == ("shift", 2)
    assert episode.start <= first + 5 and episode.end >= first + 24
    assert episode.expected == pytest.approx(1, rel=0.1)


def test_a_hazard_that_was_hardly_tested_in_training_is_not_judged():
    data = series()
    data["values"][3:400, BAP], data["censored"][3:400, BAP] = np.nan, False
    detector = MSTUAD(steps=5).fit(**{name: array[:400] for name, array in data.items()})
    assessment = detector.assess(**data)
    assert np.isnan(assessment.expected[:, BAP]).all()
    assert not any(BAP in episode.variables for episode in detector.episodes(assessment))


def test_two_hundred_rows_are_enough_to_find_a_shift():
    data = series(Event("shift", DON, 220, 245, 2.5))
    detector = MSTUAD(steps=40).fit(**{name: array[:200] for name, array in data.items()})
    assert strongest(detector, data, 220, 245).variables[0] == DON


def test_the_network_learns_what_a_linear_prediction_cannot():
    """In a logistic map the next value is a parabola of the last, so only the network sees a step that breaks it."""
    x = np.full((1500, 2), [0.3, 0.6])
    for row in range(1, len(x)):
        x[row] = 0.5 if row > 1000 and row % 50 == 0 else 3.9 * x[row - 1] * (1 - x[row - 1])
    x += np.random.default_rng(0).normal(0, 0.02, x.shape)
    errors = {on: MSTUAD(network=on).fit(x[:1000]).assess(x).evidence.surprise[1001:, 0] for on in (True, False)}
    broken = np.arange(1001, 1500) % 50 == 0
    contrast = {on: np.abs(e[broken]).mean() / np.abs(e[~broken]).mean() for on, e in errors.items()}
    assert contrast[True] > 2 * contrast[False]


def test_a_long_history_is_sampled_and_a_wide_one_works():
    rng = np.random.default_rng(0)
    for shape in ((100_000, 2), (300, 55)):
        values = rng.normal(size=shape)
        detector = MSTUAD(steps=2, examples=64).fit(values)
        values[-20:, 1] -= 5
        assert detector.episodes(detector.assess(values[-300:]))[-1].variables[0] == 1
