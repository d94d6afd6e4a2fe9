"""The demo dataset: five simulated years of wheat flour inspections that end yesterday."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from foodrisk.simulation.series import COLUMN, HAZARDS, Coupling, Dates, Event, EventKind, simulate

_SEED = 2762
_ROWS = 3500
_REGIONS = ("Henan", "Shandong", "Hebei", "Anhui", "Jiangsu", "Shaanxi", "Hubei", "Sichuan", "Gansu", "Xinjiang")
_STAGES = {"production": (0, 5), "transport": (3, 20), "storage": (15, 120), "retail": (20, 180)}  # days since milling
_MILLS, _LABORATORIES = 36, 4
_COUPLINGS = (("Cr", "DON", 0.88), ("Pb", "Hg", 0.88), ("As", "Cd", 0.78), ("OTA", "AFB1", 0.75))
_REPEAT_OFFENDERS = {6: ("DON", 9), 18: ("Cd", 6), 22: ("ZEN", 4)}  # mill: its hazard, and how often it fails
_CHANCE_FAILURES = ("DON", "DON", "DON", "DON", "DON", "Pb", "Pb", "Cr", "OTA", "ZEN")
_RECENT_FAILURES = (("DON", 6, 27), ("ZEN", 22, 12), ("DON", 6, 5))  # hazard, mill, days before today
# Kind, hazard, days before today on which it starts and ends, and size.
_PLANTED: tuple[tuple[EventKind, str, int, int, float], ...] = (
    ("shift", "ZEN", 1420, 1400, 2.0),
    ("drift", "OTA", 1050, 1025, 3.0),
    ("invert", "As", 760, 740, 0.0),
    ("shift", "Pb", 480, 462, 1.8),
    ("decouple", "Hg", 150, 124, 0.0),
    ("spike", "BaP", 84, 84, 4.5),
    ("invert", "DON", 72, 52, 0.0),
    ("spike", "AFB1", 36, 36, 3.8),
    ("drift", "Cd", 24, 1, 3.0),
)


@dataclass(frozen=True)
class DemoEvent:
    kind: EventKind
    hazard: str
    first_day: date
    last_day: date


def demo_events(today: date) -> list[DemoEvent]:
    """What was planted in `demo_csv(today)`, apart from its scattered exceedances."""
    dates = _dates(today)
    return [
        DemoEvent(event.kind, HAZARDS[event.column].code, dates[event.first].item(), dates[event.last].item())
        for event in _planted(dates, today)
    ]


def demo_csv(today: date) -> bytes:
    """A wide inspection file in UTF-8. Everything in it is simulated, apart from the names of the provinces."""
    rng = np.random.default_rng(_SEED)
    dates = _dates(today)
    planted = _planted(dates, today)
    mills = rng.integers(_MILLS, size=_ROWS)
    failing = [(hazard, mill) for mill, (hazard, times) in _REPEAT_OFFENDERS.items() for _ in range(times)]
    failing += [(hazard, int(rng.integers(_MILLS))) for hazard in _CHANCE_FAILURES]
    free = [row for row in range(_ROWS) if all(not event.first - 15 < row < event.last + 15 for event in planted)]
    failures = []
    rows = rng.choice(free, len(failing), replace=False).tolist()
    for hazard, mill, days in _RECENT_FAILURES:
        failing.append((hazard, mill))
        rows.append(int(np.searchsorted(dates, np.datetime64(today) - days)))
    for row, (hazard, mill) in zip(rows, failing, strict=True):
        mills[row] = mill
        failures.append(Event("spike", COLUMN[hazard], row, row, rng.uniform(1.03, 1.5)))

    tested = np.ones((_ROWS, len(HAZARDS)), dtype=bool)
    tested[:, [COLUMN["OTA"], COLUMN["BaP"]]] = rng.random((_ROWS, 2)) > 0.08
    for event in planted + failures:
        tested[event.first, event.column] = True
    couplings = [Coupling((COLUMN[a], COLUMN[b]), strength) for a, b, strength in _COUPLINGS]
    data = simulate(rng, dates, couplings, planted + failures, persistence=0.45, tested=tested)

    stages = rng.choice(list(_STAGES), _ROWS, p=[0.25, 0.35, 0.15, 0.25])
    regions = np.where(rng.random(_ROWS) < 0.75, mills % len(_REGIONS), rng.integers(len(_REGIONS), size=_ROWS))
    regions = np.where(stages == "production", mills % len(_REGIONS), regions)
    table = {
        "sample_id": [f"SIM-{row + 1:05d}" for row in range(_ROWS)],
        "date": dates.astype(str),
        "production_date": (dates - rng.integers(*np.array([_STAGES[stage] for stage in stages]).T)).astype(str),
        "food": "wheat flour",
        "region": np.array(_REGIONS)[regions],
        "stage": stages,
        "producer": [f"Simulated mill {mill + 1:02d}" for mill in mills],
        "laboratory": [f"Simulated laboratory {'ABCD'[k]}" for k in rng.integers(_LABORATORIES, size=_ROWS)],
    }
    headers = [f"{hazard.code} ({hazard.unit})" for hazard in HAZARDS]
    for header, values, censored in zip(headers, data.values.T, data.censored.T, strict=True):
        table[header] = [
            "" if np.isnan(value) else f"{'<' * below}{value:g}"
            for value, below in zip(values.tolist(), censored.tolist(), strict=True)
        ]
    return pd.DataFrame(table).to_csv(index=False, lineterminator="\n").encode()


def _dates(today: date) -> Dates:
    """About two samples a day. Their distances from today are fixed, so the story is the same on any day."""
    steps = np.random.default_rng(_SEED + 1).choice([0, 1, 2], _ROWS, p=[0.53, 0.42, 0.05])
    return np.datetime64(today) - 1 - (steps.sum() - np.cumsum(steps))


def _planted(dates: Dates, today: date) -> list[Event]:
    events = []
    for kind, hazard, first_day, last_day, size in _PLANTED:
        first = int(np.searchsorted(dates, np.datetime64(today) - first_day))
        last = first if kind == "spike" else int(np.searchsorted(dates, np.datetime64(today) - last_day, "right")) - 1
        events.append(Event(kind, COLUMN[hazard], first, last, size))
    return events
