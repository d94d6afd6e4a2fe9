"""Coupling graphs: the model's top-k graph (equation 2), and the tested graph that people are shown."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from detection.mic import mic_windows
from detection.series import Bools, Floats, Ints, Series
from detection.settings import MSTUADSettings

_MIN_PAIRS = 8
_FALSE_DISCOVERY_RATE = 0.05
_PERMUTATIONS, _FIRST_LOOK = 2000, 64
_MIN_CURVED_MIC = 0.25  # plus 1 / sqrt(rows): noise often reaches this, so a lower MIC is not worth testing
_TEST_CELLS = 6  # the grid of the test for curved couplings: enough for a U, and cheap
_MAX_PERSISTENCE = 1.3  # above it, shuffled rows are no fair null for MIC


@dataclass(frozen=True)
class CouplingGraph:
    """How the variables move together in one window. Every array is [variables, variables]."""

    mic: Floats
    correlation: Floats  # Spearman's; its sign tells "rise together" from "opposed"
    count: Ints  # rows in which both were tested
    significant: Bools  # the edges worth drawing
    neighbours: Bools  # row i marks the k strongest couplings of variable i


def nearest_neighbours(strength: Floats, neighbours: int) -> Bools:
    """Equation 2 for [..., variables, variables]. A coupling of zero is no edge, and ties go to the earlier column."""
    others = np.where(np.eye(strength.shape[-1], dtype=bool), 0.0, strength.round(6))
    strongest = np.argsort(-others, axis=-1, kind="stable")[..., :neighbours]
    edges = np.zeros(strength.shape, dtype=bool)
    np.put_along_axis(edges, strongest, True, axis=-1)
    return edges & (others > 0)


def window_graphs(batch: Floats, settings: MSTUADSettings, backend: str, threads: int) -> Bools:
    """The top-k graph of each window of [windows, length, variables]."""
    (count, length, variables), neighbours = batch.shape, settings.neighbours
    if settings.coupling == "none" or not settings.graph_model:
        return np.zeros((count, variables, variables), dtype=bool)
    if settings.coupling == "pearson":
        centred = batch - batch.mean(axis=1, keepdims=True)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
        return nearest_neighbours(np.abs(unit.transpose(0, 2, 1) @ unit), neighbours)
    strength = mic_windows(batch.reshape(-1, variables), length, stride=length, backend=backend, threads=threads)
    return nearest_neighbours(strength, neighbours)


def coupling_graph(
    values: ArrayLike, *, censored: ArrayLike | None = None, neighbours: int = 6, mic_backend: str = "builtin"
) -> CouplingGraph:
    """The graph of one window of rows.

    An edge is significant if its rank correlation beats shuffled rows at a false discovery rate of 5%, allowing for
    rows that resemble their predecessors, or if its MIC beats every one of 2,000 shuffles.
    """
    series = Series.of(values, censored)
    data = _under_one_limit(series)
    present = ~np.isnan(data)
    count = present.T.astype(np.int64) @ present
    shape = count.shape
    mic = mic_windows(data, len(data), backend=mic_backend)[0] if len(data) > 1 else np.zeros(shape)
    correlation, chance, curved = np.eye(shape[0]), np.full(shape, np.nan), np.zeros(shape, dtype=bool)
    for a, b in combinations(range(shape[0]), 2):
        both, n = present[:, a] & present[:, b], int(count[a, b])
        if n < 3:
            continue
        x, y = _unit_ranks(data[both, a]), _unit_ranks(data[both, b])
        correlation[a, b] = correlation[b, a] = x @ y
        if n < _MIN_PAIRS or not (x.any() and y.any()):
            continue
        # Bartlett's factor: how much persistence in both series widens the null of their correlation.
        lags = slice(n, n + n // 4)
        persistence = max(1 + 2 * float(np.correlate(x, x, "full")[lags] @ np.correlate(y, y, "full")[lags]), 1.0)
        for tried in (_FIRST_LOOK, _PERMUTATIONS):  # noise needs only a first look
            beaten = int((np.abs(y[_shuffles(n)[:tried]] @ x) * np.sqrt(persistence) >= abs(x @ y) - 1e-9).sum())
            chance[a, b] = (beaten + 1) / (tried + 1)
            if chance[a, b] > 3 * _FALSE_DISCOVERY_RATE:
                break
        if beaten and persistence < _MAX_PERSISTENCE and mic[a, b] > _MIN_CURVED_MIC + 1 / np.sqrt(n):
            curved[a, b] = _beats_every_shuffle(x, y, _shuffles(n))
    significant = curved | _discoveries(chance)
    return CouplingGraph(mic, correlation, count, significant | significant.T, nearest_neighbours(mic, neighbours))


def _under_one_limit(series: Series) -> Floats:
    """Tie everything under each variable's highest detection limit, so that a change of limit leaves no pattern.

    Limits that would swallow over three quarters of the measured readings are left out instead, if they are few.
    """
    data = np.where(series.measured, series.values, np.nan)
    for column, values, below in zip(data.T, series.values.T, series.censored.T, strict=True):
        measured = column[~np.isnan(column)]
        coarse = below & (values > (np.quantile(measured, 0.75) if measured.size else np.inf))
        kept = below & ~coarse if coarse.sum() <= len(column) / 10 else below
        limit = np.max(values[kept & ~np.isnan(values)], initial=-np.inf)
        column[kept | (column < limit)] = np.min(measured, initial=0.0) - 1
    return data


@lru_cache(maxsize=64)
def _shuffles(rows: int) -> Ints:
    return np.random.default_rng(0).permuted(np.tile(np.arange(rows, dtype=np.int32), (_PERMUTATIONS, 1)), axis=1)


def _unit_ranks(x: Floats) -> Floats:
    """Mid-ranks, centred and of unit length; zeros for a constant."""
    ordered = np.sort(x)
    ranks = np.searchsorted(ordered, x, "left") + np.searchsorted(ordered, x, "right") - float(len(x))
    return ranks / max(float(np.linalg.norm(ranks)), 1.0)


def _beats_every_shuffle(x: Floats, y: Floats, shuffles: Ints) -> bool:
    """Batches grow fourfold, since noise loses to one of the first few shuffles."""

    def mic(others: Floats) -> Floats:
        stacked = np.column_stack([np.tile(x, len(others)), others.ravel()])
        return mic_windows(stacked, len(x), stride=len(x), cells=_TEST_CELLS)[:, 0, 1]

    observed = mic(y[None])[0]
    return all(mic(y[batch]).max() < observed - 1e-9 for batch in np.split(shuffles, [4, 16, 64, 256, 1024]))


def _discoveries(chance: Floats) -> Bools:
    """Benjamini and Hochberg's rule over the p-values that are not NaN."""
    ordered = np.sort(chance[~np.isnan(chance)])
    passing = ordered[ordered * len(ordered) <= _FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1)]
    return chance <= passing.max(initial=0.0)
