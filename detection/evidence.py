"""Step 3 of the default detector: what each row says for and against each kind of event.

A *target* is a direction in which the level may move: one variable alone, or a variable with its partners following.
If the level stands at `now` in this row and stood at `before` in the earlier ones, the row's log likelihood ratio is a
quadratic in the two, whose five coefficients are kept for every row and target.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import log_ndtr

from detection.conditioning import Conditioned
from detection.linear import History, Linear
from detection.scale import Standardised
from detection.series import Floats, Ints

_PARTNER = 0.4  # the correlation from which a variable follows another
_COUPLED = 0.25  # the partial correlation from which a coupling can break


@dataclass(frozen=True)
class Evidence:
    """Arrays over rows. The first `variables` targets are the variables alone."""

    level: Floats  # [rows, 5, targets]
    broken: Floats  # [rows, 2, variables]: log likelihood ratios of a coupling that is lost, and one that is reversed
    surprise: Floats  # [rows, variables]: the reading against its prediction, in standard deviations
    deviation: Floats  # [rows, variables]: the reading against the usual level, in standard deviations

    def __getitem__(self, rows: slice) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: list["Evidence"]) -> "Evidence":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Targets:
    directions: Floats  # [variables, targets]
    owner: Ints  # [targets]: the variable that leads
    partner: Ints  # [variables]: the most strongly coupled other variable, or -1

    @classmethod
    def of(cls, linear: Linear) -> "Targets":
        variables = len(linear.correlation)
        following = np.where(np.abs(linear.correlation) >= _PARTNER, linear.correlation, 0.0)
        groups: dict[bytes, int] = {}
        for j in np.flatnonzero((following != 0).sum(axis=0) > 1):
            groups.setdefault((following[:, j] != 0).tobytes(), int(j))
        leaders = list(groups.values())
        coupling = np.abs(linear.partial_correlation)
        return cls(
            np.hstack([np.eye(variables), np.sign(following[:, leaders])]),
            np.array([*range(variables), *leaders]),
            np.where(coupling.max(axis=1) >= _COUPLED, coupling.argmax(axis=1), -1),
        )


def log_likelihood(data: Standardised, mean: Floats, sd: Floats) -> Floats:
    """Of each reading under a normal distribution, up to a constant; zero where not tested."""
    z = (data.z - mean) / sd
    out = np.where(data.measured, -0.5 * z**2 - np.log(sd), 0.0)
    out[data.censored] = log_ndtr(z[data.censored])
    return out


def weigh(data: Standardised, linear: Linear, history: History, mean: Floats, widen: Floats) -> Evidence:
    """`mean` is the prediction from history, and `widen` multiplies the standard deviation of its errors."""
    rows = Conditioned.of((data.z - mean) / widen, data.measured, data.censored, linear.covariance)
    offset, sd = rows.from_others()
    predicted, sd = mean + offset * widen, sd * widen
    usual = log_likelihood(data, predicted, sd)

    lost = log_likelihood(data, linear.predict_alone(history), linear.alone_sd * widen)
    precision = np.linalg.inv(linear.covariance)
    own_weights = np.einsum("ji,kij->kj", precision, linear.weights) / np.diag(precision)
    own = (history.recent * own_weights).sum(axis=1) + linear.slow * history.baseline
    reversed_ = log_likelihood(data, 2 * own - predicted, sd)

    surprise = (data.z - predicted) / sd
    deviation = data.z - linear.slow * history.baseline
    return Evidence(
        level=_level_terms(rows, linear, history, widen),
        broken=np.stack([lost - usual, reversed_ - usual], axis=1).astype(np.float32),
        surprise=np.where(data.measured, surprise, 0.0).astype(np.float32),
        deviation=np.where(data.measured, deviation, history.filled * data.censored).astype(np.float32),
    )


def _level_terms(rows: Conditioned, linear: Linear, history: History, widen: Floats) -> Floats:
    directions = Targets.of(linear).directions.astype(np.float32)
    weights, exposure = linear.weights.astype(np.float32), history.exposure.astype(np.float32)
    shrink = (1 / widen[:, :, None]).astype(np.float32)
    out = np.empty((len(widen), 5, directions.shape[1]), dtype=np.float32)
    size = max(2**17 // directions.size, 1)  # keeps [rows, variables, targets] in the cache
    for first in range(0, len(out), size):
        part = slice(first, first + size)
        now = directions * shrink[part]  # how the residuals move with the level of this row
        before = np.einsum("kij,rkj->rij", weights, exposure[part]) @ directions * shrink[part]  # and of earlier ones
        precision, pull = rows.precision[part].astype(np.float32), rows.pull[part, :, None].astype(np.float32)
        pulled = precision @ now
        pairs = ((now, pull), (before, pull), (now, pulled), (before, pulled), (before, precision @ before))
        for k, (left, right) in enumerate(pairs):
            out[part, k] = np.einsum("rvt,rvt->rt", left, np.broadcast_to(right, left.shape))
    return out


def level_ratio(level: Floats, now: Floats, before: Floats) -> Floats:
    """The log likelihood ratio of each row of [rows, 5, ...] for the levels `now` and `before`."""
    gain, cost = level_parts(level, now, before)
    return gain - 0.5 * cost


def level_parts(level: Floats, now: Floats, before: Floats) -> tuple[Floats, Floats]:
    """The linear and the quadratic part: scaling both levels by d gives the ratio d * gain - d² * cost / 2."""
    gain = now * level[:, 0] - before * level[:, 1]
    return gain, now**2 * level[:, 2] - 2 * now * before * level[:, 3] + before**2 * level[:, 4]
