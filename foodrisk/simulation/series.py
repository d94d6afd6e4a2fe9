"""Simulated concentrations of ten hazards in wheat flour.

A log concentration is a level, a season, a slowly changing factor shared with coupled hazards, and noise of its own.
The numbers are plausible, and are not estimates from real flour.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Dates = NDArray[np.datetime64]
EventKind = Literal["spike", "shift", "drift", "decouple", "invert"]


@dataclass(frozen=True)
class Hazard:
    code: str
    unit: str
    median: float
    spread: float  # of the log
    season: float  # amplitude, in spreads
    detection_limit: float
    limit: float  # only sizes the planted events; verdicts never come from here


HAZARDS = (
    Hazard("Hg", "mg/kg", 0.003, 0.42, 0.0, 0.002, 0.02),
    Hazard("As", "mg/kg", 0.045, 0.48, 0.0, 0.01, 0.5),
    Hazard("Pb", "mg/kg", 0.03, 0.45, 0.0, 0.02, 0.2),
    Hazard("Cd", "mg/kg", 0.016, 0.42, 0.0, 0.003, 0.1),
    Hazard("Cr", "mg/kg", 0.12, 0.48, 0.0, 0.03, 1.0),
    Hazard("ZEN", "μg/kg", 7.0, 0.48, 0.45, 4.0, 60.0),
    Hazard("DON", "μg/kg", 130.0, 0.45, 0.6, 20.0, 1000.0),
    Hazard("OTA", "μg/kg", 0.5, 0.5, 0.45, 0.3, 5.0),
    Hazard("AFB1", "μg/kg", 0.35, 0.55, 0.55, 0.2, 5.0),
    Hazard("BaP", "μg/kg", 0.3, 0.44, -0.3, 0.2, 2.0),
)
COLUMN = {hazard.code: column for column, hazard in enumerate(HAZARDS)}


@dataclass(frozen=True)
class Coupling:
    columns: tuple[int, ...]
    strength: float  # the correlation between any two of them


@dataclass(frozen=True)
class Event:
    """`size` is in spreads for a shift and the end of a drift, and in multiples of the legal limit for a spike."""

    kind: EventKind
    column: int
    first: int  # row
    last: int
    size: float = 0.0


@dataclass(frozen=True)
class Simulated:
    """In the detectors' terms: NaN is not tested, and a censored value is the detection limit."""

    values: Floats
    censored: NDArray[np.bool_]
    dates: Dates
    events: tuple[Event, ...]


def simulate(
    rng: np.random.Generator,
    dates: Dates,
    couplings: Sequence[Coupling],
    events: Sequence[Event] = (),
    *,
    persistence: float = 0.55,
    tested: NDArray[np.bool_] | None = None,
    detection_limits: Floats | None = None,
) -> Simulated:
    """One sample for each date. `persistence` is the shared factors' correlation from one day to the next.

    `tested` and `detection_limits` are rows by hazards; by default everything is tested, at the usual limits.
    """
    days = dates.astype("datetime64[D]").astype(np.int64)
    factor, strength = np.arange(len(HAZARDS)), np.full(len(HAZARDS), 0.55)
    for coupling in couplings:
        factor[list(coupling.columns)], strength[list(coupling.columns)] = coupling.columns[0], coupling.strength
    shared = _factors(rng, days, persistence)[:, factor]
    spare, own = _factors(rng, days, persistence), rng.standard_normal(shared.shape)
    raised = np.zeros(shared.shape)
    for event in events:
        cells = (slice(event.first, event.last + 1), event.column)
        if event.kind == "decouple":
            shared[cells] = spare[cells]
        elif event.kind == "invert":
            shared[cells] *= -1
        elif event.kind == "shift":
            raised[cells] = event.size
        elif event.kind == "drift":
            raised[cells] = np.linspace(0, event.size, event.last - event.first + 2)[1:]

    median, spread, season, usual_limit, limit = (
        np.array([getattr(hazard, name) for hazard in HAZARDS])
        for name in ("median", "spread", "season", "detection_limit", "limit")
    )
    summer = np.cos(2 * np.pi * (days[:, None] - 215) / 365.25)  # peaks in early August
    z = np.sqrt(strength) * shared + np.sqrt(1 - strength) * own + season * summer + raised
    values = np.minimum(median * np.exp(spread * z), 0.97 * limit)  # only a spike breaks the law
    for event in events:
        if event.kind == "spike":
            values[event.first : event.last + 1, event.column] = event.size * limit[event.column]

    magnitude = 10.0 ** (np.floor(np.log10(values)) - 2)  # laboratories report three digits
    values = np.round(values / magnitude) * magnitude
    limits = usual_limit if detection_limits is None else detection_limits
    present = np.ones(values.shape, dtype=bool) if tested is None else tested
    censored = present & (values < limits)
    return Simulated(np.where(present, np.where(censored, limits, values), np.nan), censored, dates, tuple(events))


def _factors(rng: np.random.Generator, days: NDArray[np.int64], persistence: float) -> Floats:
    """Unit autoregressions in calendar time. Samples of one day are alike, but not the same."""
    carried = persistence ** np.maximum(np.diff(days, prepend=days[0] - 10_000), 0.4)
    out = rng.standard_normal((len(days), len(HAZARDS))) * np.sqrt(1 - carried**2)[:, None]
    for row in range(1, len(days)):
        out[row] += carried[row] * out[row - 1]
    return out
