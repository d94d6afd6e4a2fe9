"""Seeded draws for the benchmarks. Each varies the couplings, the sampling and the events."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from foodrisk.simulation.series import HAZARDS, Coupling, Dates, Event, EventKind, Simulated, simulate

SAMPLINGS = ("daily", "gaps", "irregular")


@dataclass(frozen=True)
class Scenario:
    data: Simulated
    train_rows: int  # the history, which holds a few events of its own


def scenario(
    seed: int, *, rows: int = 4865, sampling: str | None = None, quiet: bool = False, raised_limit: bool = False
) -> Scenario:
    """A series whose first 70% is history. The seed picks the sampling, unless it is given.

    `daily` has one full sample a day. `gaps` adds pauses of weeks or months and skips 3% of the readings. `irregular`
    also has from none to several samples a day, and tests only the metals or only the rest in a fifth of them.
    A `quiet` series has no events after its history. With `raised_limit`, two hazards' detection limits rise above
    their usual level soon after the history ends.
    """
    sampling = sampling or SAMPLINGS[seed % len(SAMPLINGS)]
    if sampling not in SAMPLINGS:
        raise ValueError(f"sampling must be one of {', '.join(SAMPLINGS)}, not {sampling!r}.")
    rng = np.random.default_rng(seed)
    train_rows = rows * 7 // 10
    order = rng.permutation(len(HAZARDS)).tolist()
    sizes = [2, 2, 2, int(rng.choice([2, 3]))]
    couplings = [Coupling(tuple(order[2 * k : 2 * k + size]), rng.uniform(0.72, 0.88)) for k, size in enumerate(sizes)]
    coupled = [column for coupling in couplings for column in coupling.columns]
    events = _events(rng, 100, train_rows, (330, 480), coupled)
    later = _events(rng, train_rows + 30, rows, (40, 70), coupled)

    tested = rng.random((rows, len(HAZARDS))) >= (0.0 if sampling == "daily" else 0.03)
    if sampling == "irregular":
        panel = rng.random(rows)
        tested[panel < 0.1, :5] = tested[panel > 0.9, 5:] = False
    events += [] if quiet else later
    for event in events:
        tested[event.first, event.column] |= event.kind == "spike"
    limits = np.tile([hazard.detection_limit for hazard in HAZARDS], (rows, 1))
    dates, persistence = _dates(rng, rows, sampling), rng.uniform(0.45, 0.65)
    for column in rng.choice(len(HAZARDS), 2, replace=False) if raised_limit else ():
        limits[train_rows + int(rng.integers(20, 200)) :, column] = HAZARDS[column].median * rng.choice([1.5, 2, 3])
    data = simulate(rng, dates, couplings, events, persistence=persistence, tested=tested, detection_limits=limits)
    return Scenario(data, train_rows)


def _dates(rng: np.random.Generator, rows: int, sampling: str) -> Dates:
    steps = rng.choice([0, 1, 2, 3], rows, p=[0.4, 0.3, 0.2, 0.1]) if sampling == "irregular" else np.ones(rows, int)
    if sampling != "daily":
        steps = steps + (rng.random(rows) < 1 / 400) * rng.integers(10, 120, rows)
    return np.datetime64("2012-01-01") + int(rng.integers(365)) + np.cumsum(steps)


def _events(rng: np.random.Generator, row: int, stop: int, pause: tuple[int, int], coupled: list[int]) -> list[Event]:
    """Events of two to three and a half weeks of daily samples, each kind equally often."""
    events: list[Event] = []
    while (row := row + int(rng.integers(0, 20))) < stop - 30:
        kind: EventKind = get_args(EventKind)[rng.integers(5)]
        column = int(rng.choice(coupled if kind in ("decouple", "invert") else len(HAZARDS)))
        last = row if kind == "spike" else row + int(rng.integers(13, 25))
        size = {"spike": (1.1, 2.5), "shift": (1.3, 1.9), "drift": (2.2, 3.0)}.get(kind, (0, 0))
        events.append(Event(kind, column, row, last, rng.uniform(*size)))
        row = last + int(rng.integers(*pause)) - 10
    return events
