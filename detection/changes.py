"""A Bayesian change filter that knows the kinds of event, and adds up their evidence over every time scale at once.

It is a hidden Markov model: either nothing is happening, or one target has shifted, is climbing a ladder of levels, or
has lost or reversed its coupling. The filter starts afresh `MEMORY` rows before each row, which makes its memory exact.
"""

import numpy as np
from numba import njit

from detection.evidence import Evidence, Targets, level_ratio
from detection.series import Floats

MEMORY = 40
_ONSET = 1 / 400  # chance that an event starts in a row
_END = 1 / 40  # and that it ends
_CLIMB = 0.35  # that a drift reaches its next rung
_OUTLIER, _OUTLIER_SD = 3e-4, 5.0  # a reading that says nothing about the state
_GROUP_PRIOR = 0.1

_SHIFTS = {1.0: 0.07, 1.5: 0.11, 2.2: 0.06, 3.5: 0.02, 6.0: 0.01, -1.5: 0.01, -3.0: 0.005, -6.0: 0.002}  # size: prior
_LADDER = (0.35, 0.7, 1.05, 1.45, 1.9, 2.4, 3.0, 3.8)
_DRIFT_PRIOR = 0.16
_BREAK_PRIORS = (0.3, 0.25)
_LEVELS = np.array([*_SHIFTS, *_LADDER], dtype=np.float32)[:, None]
_PREVIOUS = np.array([0.0] * (len(_SHIFTS) + 1) + list(_LADDER[:-1]), dtype=np.float32)[:, None]
_FIRST_RUNG, _STATES = len(_SHIFTS), len(_LEVELS) + len(_BREAK_PRIORS)


def event_odds(evidence: Evidence, targets: Targets) -> Floats:
    """The odds that an event is under way in each row, by the variable that leads it: [rows, variables]."""
    rows, variables = evidence.surprise.shape
    count = len(targets.owner)
    prior = np.zeros((_STATES, count))
    prior[: _FIRST_RUNG + 1] = np.array([*_SHIFTS.values(), _DRIFT_PRIOR])[:, None]
    prior[:, variables:] *= _GROUP_PRIOR
    prior[len(_LEVELS) :, :variables] = np.outer(_BREAK_PRIORS, targets.partner >= 0)
    prior *= _ONSET / prior.sum()
    climb = np.zeros((_STATES, count))
    climb[_FIRST_RUNG : len(_LEVELS) - 1] = _CLIMB

    odds = np.empty((rows, count))
    size = max(2**18 // prior.size, 4 * MEMORY)
    for first in range(0, rows, size):
        start = max(first - MEMORY + 1, 0)
        moves, quiet = _emissions(evidence[start : first + size], count)
        moves[:, 0] *= (1 - _END) * (1 - climb)
        moves[:, 1] *= prior + (1 - _END) * np.roll(climb, 1, axis=0)
        moves[:, 2] *= _END
        flat = moves.reshape(len(moves), 3, -1)
        _filter(flat, quiet * (1 - _ONSET), (_FIRST_RUNG + 1) * count, len(_LEVELS) * count, odds[first : first + size])
    return odds @ np.eye(variables)[targets.owner]


def _emissions(evidence: Evidence, count: int) -> tuple[Floats, Floats]:
    """Likelihoods of staying in, entering and leaving each state [rows, 3, states, targets], and of quiet [rows]."""
    rows, variables = evidence.surprise.shape
    level = evidence.level[:, :, None]
    ratios = np.zeros((rows, 3, _STATES, count), dtype=np.float32)
    for move, (now, before) in enumerate(((_LEVELS, _LEVELS), (_LEVELS, _PREVIOUS), (0 * _LEVELS, _LEVELS))):
        ratios[:, move, : len(_LEVELS)] = level_ratio(level, now, before)
    ratios[:, :2, len(_LEVELS) :, :variables] = evidence.broken[:, None]
    outliers = 0.5 * evidence.surprise.astype(np.float64) ** 2 * (1 - _OUTLIER_SD**-2) + np.log(_OUTLIER / _OUTLIER_SD)
    outlier = np.logaddexp.reduce(outliers, axis=1)
    top = np.maximum(np.maximum(ratios.max(axis=(1, 2, 3)), outlier), 0)
    floor = np.exp(np.maximum(outlier - top, -60))
    ratios -= top[:, None, None, None].astype(np.float32)
    return np.exp(np.maximum(ratios, -70)) + floor[:, None, None, None], np.exp(-top) + floor


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _filter(moves: Floats, quiet: Floats, climbing: int, breaking: int, odds: Floats) -> None:
    """The forward algorithm, in odds against quiet, for the last len(odds) rows.

    States from `climbing` up to `breaking` are entered from the rung below, and the others from quiet.
    """
    count, states = odds.shape[1], moves.shape[2]
    state, source = np.empty(states), np.ones(states)
    skipped = len(moves) - len(odds)
    for row in range(skipped, len(moves)):
        state[:] = 0.0
        for t in range(max(row - MEMORY + 1, 0), row + 1):
            stay, enter, leave = moves[t, 0], moves[t, 1], moves[t, 2]
            calm = quiet[t]
            for s in range(states):
                calm += state[s] * leave[s]
            lower, upper = state[climbing - count : breaking - count], source[climbing:breaking]
            for s in range(len(lower)):
                upper[s] = lower[s]
            scale = 1 / calm
            for s in range(states):
                state[s] = (state[s] * stay[s] + source[s] * enter[s]) * scale
        odds[row - skipped] = 0.0
        for first in range(0, states, count):
            for target in range(count):
                odds[row - skipped, target] += state[first + target]
