"""Step 2 of the default detector, its linear part: a sparse autoregression with correlated errors.

The network corrects this prediction. Keeping the backbone linear tells the evidence exactly how much of a lasting
change the prediction would absorb.
"""

from dataclasses import dataclass

import numpy as np

from detection.conditioning import Conditioned
from detection.scale import Standardised
from detection.series import Bools, Floats, lagged, trailing_sum, wander

_RECENT_LAGS = 6
_FOLLOW, _FOLLOW_ROWS = 0.4, 400
_BASELINE_LAG, _BASELINE_ROWS = 16, 64  # the slow level skips the rows in which an event may be under way
LOOKBACK = _BASELINE_LAG + _BASELINE_ROWS
_MIN_VARIANCE = 1e-3
_OUTLIER = 3.5
_WANDER = 20


@dataclass(frozen=True)
class History:
    """What earlier rows say, for each row."""

    filled: Floats  # [rows, variables]: each row completed from itself, with outliers pulled in
    recent: Floats  # [rows, kernels, variables]: weighted sums of the last few rows
    exposure: Floats  # [rows, kernels, variables]: how much of a lasting unit shift each sum has taken in
    baseline: Floats  # [rows, variables]: the slow level


@dataclass(frozen=True)
class Linear:
    """z = weights · recent + slow · baseline + intercept + N(0, covariance)."""

    correlation: Floats  # [variables, variables], of z itself
    reach: Floats  # [2, variables]: history is clipped to this range
    pace: Floats  # [1]: usual days between sampling days
    weights: Floats  # [kernels, predicted, predictor]
    slow: Floats  # [variables]
    intercept: Floats  # [variables]
    covariance: Floats  # [variables, variables]
    alone: Floats  # [kernels + 2, variables]: the same regression on the variable's own history only
    alone_sd: Floats  # [variables]

    @classmethod
    def fit(cls, data: Standardised, use: Bools) -> "Linear":
        """EM over the rows in `use`, with outlying residuals pulled in."""
        variables = data.z.shape[1]
        measured, censored = data.measured[use], data.censored[use]
        rounds = 3 if measured.all() else 8
        reach = _reach(data, use)
        gaps = np.diff(np.unique(data.days)) if data.days is not None else np.zeros(0)
        pace = np.array([np.median(gaps) if gaps.size else 1.0])
        z = np.clip(data.z[use], *reach)
        tested = (measured | censored).astype(np.float64)

        correlation: Floats = np.eye(variables)
        for _ in range(rounds):
            correlation = _covariance(Conditioned.of(z, measured, censored, correlation), correlation, tested)
            correlation = correlation / np.sqrt(np.outer(np.diag(correlation), np.diag(correlation)))
        history = _history(data, correlation, reach, float(pace[0]))
        recent, baseline = history.recent[use], history.baseline[use]
        kernels = recent.shape[1]
        design = np.column_stack([recent.reshape(len(z), -1), baseline, np.ones(len(z))])
        own = np.vstack([np.tile(np.eye(variables, dtype=bool), (kernels + 1, 1)), np.ones((1, variables), bool)])
        allowed = own.copy()
        allowed[: kernels * variables] = True
        gram = design.T @ design
        # A short history cannot show how the level wanders with seasons and harvests. Until a longer one says
        # otherwise, imagined rows make the prediction follow the slow level in part.
        imagined = np.zeros(len(gram))
        imagined[kernels * variables : -1] = 100 * min(_FOLLOW_ROWS / len(z), 1) ** 2
        gram += np.diag(imagined)

        mean, covariance = np.zeros_like(z), correlation
        for _ in range(rounds):
            residual = _pull_in(z - mean, covariance, measured)
            rows = Conditioned.of(residual, measured, censored, covariance)
            target = mean + rows.completed()
            left = rows.uncertainty(covariance, np.ones(len(z)))
            moments = design.T @ target + _FOLLOW * imagined[:, None] * own
            coefficients = _sparse_regression(gram, moments, np.diag(covariance), allowed, own, tested)
            mean = design @ coefficients
            covariance = _regularised((target - mean).T @ (target - mean) / len(z) + left, tested)
        alone = _sparse_regression(gram, moments, np.diag(covariance), own, own, tested)
        alone_sd = np.sqrt(np.maximum(np.mean((target - design @ alone) ** 2, 0) + np.diag(left), np.diag(covariance)))
        return cls(
            correlation=correlation,
            reach=reach,
            pace=pace,
            weights=coefficients[: kernels * variables].reshape(kernels, variables, variables).transpose(0, 2, 1),
            slow=np.diag(coefficients[kernels * variables : -1]).copy(),
            intercept=coefficients[-1],
            covariance=covariance,
            alone=alone.T[own.T].reshape(variables, -1).T,
            alone_sd=alone_sd,
        )

    def history(self, data: Standardised) -> History:
        return _history(data, self.correlation, self.reach, float(self.pace[0]))

    def predict(self, history: History) -> Floats:
        recent = np.tensordot(history.recent, self.weights, axes=([1, 2], [0, 2]))
        return recent + self.slow * history.baseline + self.intercept

    def predict_alone(self, history: History) -> Floats:
        return (history.recent * self.alone[:-2]).sum(axis=1) + self.alone[-2] * history.baseline + self.alone[-1]

    @property
    def partial_correlation(self) -> Floats:
        """Between the errors of each pair, given all others; zero on the diagonal."""
        precision = np.linalg.inv(self.covariance)
        return np.eye(len(precision)) - precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))


def _history(data: Standardised, correlation: Floats, reach: Floats, pace: float) -> History:
    rows = Conditioned.of(np.clip(data.z, *reach), data.measured, data.censored, correlation)
    filled = rows.completed().round(5)  # rounding keeps ties tied, whatever order a batch was summed in
    seen = 1 - rows.noise * rows.information
    recent, exposure = np.zeros((2, len(filled), 3, filled.shape[1]))
    for lag in range(1, _RECENT_LAGS + 1):
        age = np.full(len(filled), float(lag)) if data.days is None else (data.days - lagged(data.days, lag)) / pace
        kernels = (
            np.exp(-age / 2) * 1.65 * (lag == 1),  # the previous sample
            np.exp(-age / 4) * 0.6**lag * 3 * (lag > 1),  # the few before it
            (age == 0) / (lag + 1),  # those of the same day
        )
        for k, weight in enumerate(kernels):
            if weight.any():
                recent[:, k] += weight[:, None] * lagged(filled, lag)
                exposure[:, k] += weight[:, None] * lagged(seen, lag)
    baseline = lagged(trailing_sum(filled, _BASELINE_ROWS), _BASELINE_LAG) / _BASELINE_ROWS
    return History(filled, recent, exposure, baseline)


def _reach(data: Standardised, use: Bools) -> Floats:
    """The range that history is clipped to, so that an outlier or a far excursion is not predicted to go on.

    A variable that wanders slowly has shown little of its range yet, and gets more room.
    """
    seen = np.where(data.measured, data.z, 0.0)
    low, high = np.quantile(seen[use], [0.002, 0.998], axis=0)
    return np.stack([np.minimum(low, -3), np.maximum(high, 3)]) * (1 + _WANDER * wander(seen))


def _pull_in(residual: Floats, covariance: Floats, measured: Bools) -> Floats:
    """Clip at 3.5 standard deviations, or further out where that would touch over 1% of the readings."""
    bound = np.maximum(_OUTLIER * np.sqrt(np.diag(covariance)), np.quantile(np.abs(residual) * measured, 0.99, axis=0))
    return np.clip(residual, -bound, bound)


def _covariance(rows: Conditioned, previous: Floats, tested: Floats) -> Floats:
    completed = rows.completed()
    scatter = completed.T @ completed / len(completed) + rows.uncertainty(previous, np.ones(len(completed)))
    return _regularised(scatter, tested)


def _regularised(covariance: Floats, tested: Floats) -> Floats:
    """Shrink correlations that chance could explain, and keep the matrix well away from singular."""
    variance = np.diag(covariance)
    sd = np.sqrt(np.where(variance < 1e-8, 1.0, np.maximum(variance, _MIN_VARIANCE)))  # a constant keeps its prior
    correlation = covariance / np.outer(sd, sd)
    strength = correlation**2 * (tested.T @ tested)
    correlation *= strength**2 / (strength**2 + 9)
    np.fill_diagonal(correlation, 1.0)
    roots, vectors = np.linalg.eigh(correlation)
    return (vectors * np.maximum(roots, 0.02)) @ vectors.T * np.outer(sd, sd)


def _sparse_regression(
    gram: Floats, moments: Floats, variance: Floats, allowed: Bools, own: Bools, tested: Floats
) -> Floats:
    """Ridge regressions, one a column, whose penalties adapt so that other variables count only with clear evidence."""
    coefficients = np.zeros_like(moments)
    for j, share in enumerate(tested.mean(axis=0)):
        keep = np.flatnonzero(allowed[:, j] & (np.diag(gram) > 1e-9))
        prior = np.full(len(keep), 0.1)
        for _ in range(5):
            solution = np.linalg.solve(gram[np.ix_(keep, keep)] + np.diag(variance[j] / prior), moments[keep, j])
            prior = np.where(own[keep, j], solution**2 + 0.003, solution**2 * max(share, 0.1) / 1.5 + 1e-7)
        coefficients[keep, j] = solution
    return coefficients
