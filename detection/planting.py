"""Plant small events in a real series, so that detectors can be compared where nobody has labelled anything."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from detection.scale import Scale
from detection.series import Bools, Floats, Series

_LENGTHS, _PAUSES = (14, 25), (40, 70)
_SHIFTS, _DRIFTS = (1.3, 2.0), (2.2, 3.2)  # in standard deviations
_COUPLED = 0.5


def plant_events(
    values: ArrayLike, *, censored: ArrayLike | None = None, seed: int = 0
) -> tuple[Floats, Bools, list[tuple[int, int]]]:
    """Copies of the values and the non-detects with shifts, drifts and broken couplings, and each event's first and
    last row. No planted reading is higher than its variable's highest real one.
    """
    series, rng = Series.of(values, censored), np.random.default_rng(seed)
    planted, below = series.values.copy(), series.censored.copy()
    usable = np.flatnonzero(series.measured.sum(axis=0) > 0.25 * len(series))
    usable = usable[[np.ptp(series.values[series.measured[:, j], j]) > 0 for j in usable]] if usable.size else usable
    if not usable.size or len(series) < 2 * _LENGTHS[1]:
        return planted, below, []
    scale = Scale.fit(series)
    data = scale.standardise(series)
    # A non-detect hides a level, which an event may lift over the limit.
    z = np.where(data.censored, ndtri(np.maximum(rng.random(data.z.shape) * ndtr(data.z), 1e-9)), data.z)
    correlation = np.abs(np.atleast_2d(np.corrcoef(z[:, usable].T))) - np.eye(len(usable))
    coupled = usable[correlation.max(axis=1) > _COUPLED]
    limits = np.where(series.censored & np.isnan(series.values), scale.lowest, series.values)
    floor = np.max(limits, axis=0, where=series.censored & (data.z < 0), initial=-np.inf)
    ceiling = np.max(series.values, axis=0, where=series.measured, initial=-np.inf)

    spans: list[tuple[int, int]] = []
    first = int(rng.integers(10, _LENGTHS[1]))
    while (stop := first + int(rng.integers(*_LENGTHS))) <= len(series):
        kind = rng.choice(["shift", "drift", "decouple", "invert"][: 4 if coupled.size else 2])
        j, rows = rng.choice(usable if kind in ("shift", "drift") else coupled), slice(first, stop)
        changed = z[rows].copy()
        changed[:, j] = {
            "shift": z[rows, j] + rng.uniform(*_SHIFTS),
            "drift": z[rows, j] + np.linspace(0, rng.uniform(*_DRIFTS), stop - first),
            "decouple": np.roll(z[:, j], len(z) // 2)[rows],
            "invert": -z[rows, j],
        }[kind]
        new = np.minimum(scale.restore(changed, series[rows])[:, j], ceiling[j])
        limit, tested = np.where(series.censored[rows, j], limits[rows, j], floor[j]), series.tested[rows, j]
        if tested.mean() > 0.5:
            below[rows, j] = tested & (new < limit)
            stated = np.where(series.censored[rows, j], series.values[rows, j], limit)
            planted[rows, j] = np.where(tested, np.where(new < limit, stated, new), np.nan)
            spans.append((first, stop - 1))
        first = stop + int(rng.integers(*_PAUSES))
    return planted, below, spans
