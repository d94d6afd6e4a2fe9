"""The maximal information coefficient (equation 1), by ApproxMaxMI of Reshef et al. (2011).

One axis is cut into rows of equal size, and dynamic programming finds the best columns along the other. Costs are
`count * entropy`, which add over columns and come from a table of `k log k`.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from itertools import combinations

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from detection.errors import Unavailable
from detection.series import Floats, Ints

ALPHA = 0.6
CLUMP_FACTOR = 15
BACKENDS = ("builtin", "minepy")
_PAIRS_PER_TASK = 20_000

# Helpers allocate nothing, so they can skip the reference counting that would otherwise double their time.
_helper = njit(cache=True, nogil=True, _nrt=False, error_model="numpy")  # type: ignore[call-overload]


@_helper
def _equipartition(ends: Ints, groups: int, parts: int, cuts: Ints) -> int:
    """Join groups of tied points, given by where each ends, into parts of near equal size; return how many."""
    total = ends[groups - 1]
    wanted = total / parts
    made, held, done = 0, 0, 0
    for group in range(groups):
        size = ends[group] - done
        if held and abs(held + size - wanted) >= abs(held - wanted):
            cuts[made] = done
            made += 1
            held = 0
            wanted = (total - done) / (parts - made)
        held += size
        done += size
    cuts[made] = total
    return made + 1


@_helper
def _prepare(x: Floats, n: int, bound: float, axis: Ints, sizes: Ints, cuts: Ints) -> None:
    """Describe one variable once for all its pairs.

    axis[0] is the sorting order, axis[1] the ends of the groups of ties, and axis[r] each point's row when cut into r
    rows. sizes[1] counts the groups, and sizes[r] the rows that the ties allowed.
    """
    for i in range(n):
        rank = 0
        for j in range(i):
            rank += x[j] <= x[i]
        for j in range(i + 1, n):
            rank += x[j] < x[i]
        axis[0, rank] = i
    groups = 0
    for i in range(1, n):
        axis[1, groups] = i
        groups += x[axis[0, i]] != x[axis[0, i - 1]]
    axis[1, groups] = n
    sizes[1] = groups + 1
    for rows in range(2, int(bound / 2) + 1):
        sizes[rows] = _equipartition(axis[1], groups + 1, rows, cuts)
        row = 0
        for i in range(n):
            row += i == cuts[row]
            axis[rows, axis[0, i]] = row


@_helper
def _one_way(
    x: Ints, groups: int, y: Ints, y_sizes: Ints, n: int, bound: float, table: Floats, work: Ints, cost: Floats
) -> float:
    """The best normalised information with y cut evenly and x cut freely. table[0] is k log k, table[1] log k."""
    best = 0.0
    for rows in range(2, int(bound / 2) + 1):
        q, columns = y_sizes[rows], int(bound / rows)
        if q < 2:
            continue
        # A clump is a run of points in one row; the best cuts lie between clumps. work[0, t] is where clump t ends.
        p, previous, i = 0, -1, 0
        for group in range(groups):
            row = y[rows, x[0, i]]
            work[0, p] = i
            i += 1
            while i < x[1, group]:
                if y[rows, x[0, i]] != row:
                    row = -2 - group
                i += 1
            p += row != previous
            previous = row
        work[0, p] = n
        if p > CLUMP_FACTOR * columns:
            p = _equipartition(work[0, 1:], p, CLUMP_FACTOR * columns, work[1])
            for t in range(p):
                work[0, t + 1] = work[1, t]
        # work[2 + r, t] counts the points of row r in the first t clumps; cost[0, t] is their cost as one column.
        for t in range(p + 1):
            cost[0, t] = table[0, work[0, t]]
            cost[1, t] = table[0, n - work[0, t]]
        for row in range(q):
            seen = 0
            for i in range(n):
                work[1, i] = seen
                seen += y[rows, x[0, i]] == row
            work[1, n] = seen
            for t in range(p + 1):
                count = work[1, work[0, t]]
                work[2 + row, t] = count
                cost[0, t] -= table[0, count]
                cost[1, t] -= table[0, seen - count]
        whole = cost[0, p]
        for used in range(2, columns + 1):
            least = whole
            for s in range(1, p):
                least = min(least, cost[0, s] + cost[1, s])
            best = max(best, (whole - least) / (n * table[1, min(used, q)]))
            if used == columns:
                break
            for t in range(p - 1, 1, -1):  # allow the first t clumps one more column
                least = cost[0, t]
                for s in range(1, t):
                    total = cost[0, s] + table[0, np.uint64(work[0, t] - work[0, s])]
                    total -= table[0, np.uint64(work[2, t] - work[2, s])] + table[0, np.uint64(work[3, t] - work[3, s])]
                    for row in range(4, q + 2):
                        total -= table[0, np.uint64(work[row, t] - work[row, s])]
                    least = min(least, total)
                cost[0, t] = least
    return best


@njit(cache=True, nogil=True, error_model="numpy")
def _fill(
    series: Floats, stride: int, bounds: Floats, table: Floats, out: Floats, axes: Ints, sizes: Ints, work: Ints
) -> None:
    """series: [variables, rows]. out: [windows, variables, variables]. The last two axes are for pairs with gaps."""
    variables, window = len(series), len(bounds) - 1
    cost = np.empty((4, window + 1))
    for w in range(len(out)):
        first = w * stride
        for a in range(variables):
            sizes[a, 0] = 0
            for i in range(window):
                sizes[a, 0] += not np.isnan(series[a, first + i])
            if sizes[a, 0] == window:
                _prepare(series[a, first : first + window], window, bounds[window], axes[a], sizes[a], work[0])
                out[w, a, a] = sizes[a, 1] > 1
            else:
                out[w, a, a] = sizes[a, 0] > 1
        for a in range(variables):
            for b in range(a):
                x, y, n = a, b, window
                if sizes[a, 0] < window or sizes[b, 0] < window:
                    x, y, n = variables, variables + 1, 0
                    for i in range(first, first + window):
                        cost[2, n], cost[3, n] = series[a, i], series[b, i]
                        n += not (np.isnan(series[a, i]) or np.isnan(series[b, i]))
                    if n < 2:
                        continue
                    _prepare(cost[2], n, bounds[n], axes[x], sizes[x], work[0])
                    _prepare(cost[3], n, bounds[n], axes[y], sizes[y], work[0])
                if sizes[x, 1] > 1 and sizes[y, 1] > 1:
                    out[w, a, b] = out[w, b, a] = max(
                        _one_way(axes[x], sizes[x, 1], axes[y], sizes[y], n, bounds[n], table, work, cost),
                        _one_way(axes[y], sizes[y, 1], axes[x], sizes[x], n, bounds[n], table, work, cost),
                    )


def _builtin(values: Floats, window: int, stride: int, out: Floats, cells: float) -> None:
    counts = np.arange(window + 2)
    logs = np.log(np.maximum(counts, 1))
    bounds = np.clip(counts[:-1] ** ALPHA, 4.0, cells)  # the most cells of a grid, by its number of points
    slots, depth = values.shape[1] + 2, int(bounds[-1] / 2) + 2
    axes, sizes = np.zeros((slots, depth, window), np.int64), np.zeros((slots, depth), np.int64)
    work = np.zeros((depth + 2, window + 2), np.int64)
    _fill(np.array(values.T, order="C"), stride, bounds, np.stack([counts * logs, logs]), out, axes, sizes, work)


def _minepy(values: Floats, window: int, stride: int, out: Floats) -> None:
    mine = import_module("minepy").MINE(alpha=ALPHA, c=CLUMP_FACTOR)
    for w, matrix in enumerate(out):
        columns = np.ascontiguousarray(values[w * stride : w * stride + window].T)
        present = ~np.isnan(columns)
        varies = np.where(present.all(axis=1), np.ptp(columns, axis=1) > 0, present.sum(axis=1) > 1)
        np.fill_diagonal(matrix, varies)
        for a, b in combinations(np.flatnonzero(varies), 2):
            both = present[a] & present[b]  # minepy would take NaN for a number
            if both.sum() > 1:
                mine.compute_score(columns[a, both], columns[b, both])
                matrix[a, b] = matrix[b, a] = mine.mic()


def check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise ValueError(f"The MIC backend must be one of {', '.join(BACKENDS)}, not {backend!r}.")
    if backend == "minepy" and not find_spec("minepy"):
        raise Unavailable("The MIC backend is set to minepy, which is not installed: run scripts/build_minepy.py.")


def mic_windows(
    values: ArrayLike,
    window: int = 20,
    *,
    stride: int = 1,
    backend: str = "builtin",
    threads: int | None = None,
    cells: float = np.inf,
) -> Floats:
    """MIC of every pair of variables in every sliding window: [rows - window + 1, variables, variables].

    A pair uses the rows in which both are present. A constant variable has MIC 0, with itself too. `stride` skips
    windows, and `cells` caps the grid below the usual window^0.6 in the built-in backend.
    """
    data = np.asarray(values, dtype=np.float64)
    if data.ndim != 2:
        raise ValueError(f"values must be rows by variables, not an array of shape {data.shape}.")
    if window < 2 or stride < 1 or cells < 4:
        raise ValueError("A window needs at least 2 rows, a stride of at least 1 and a grid of at least 4 cells.")
    check_backend(backend)
    variables = data.shape[1]
    out = np.zeros((max((len(data) - window) // stride + 1, 0), variables, variables))
    if backend == "minepy":
        _minepy(data, window, stride, out)
        return out
    size = max(2 * _PAIRS_PER_TASK // max(variables**2, 1), 1)

    def task(first: int) -> None:
        rows = data[first * stride : (first + size - 1) * stride + window]
        _builtin(rows, window, stride, out[first : first + size], cells)

    if len(out) <= size:
        task(0)
    else:
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            list(pool.map(task, range(0, len(out), size)))
    return out
