"""The simple detectors that a model has to beat. They score like the real ones, but name no episodes."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble

from detection.errors import TooLittleHistory
from detection.series import MIN_ROWS, Floats, Series, lagged, trailing_sum
from detection.threshold import Workload


def smoothed(values: Floats, rows: int) -> Floats:
    """The trailing mean, over fewer rows at the start."""
    return values if rows == 1 else (trailing_sum(values, rows).T / np.minimum(np.arange(len(values)) + 1, rows)).T


class Standardiser:
    """Z-scores, with gaps at the mean. Dated series are concentrations, and their positive variables are logged."""

    def __init__(self, series: Series) -> None:
        self.lowest = np.min(series.values, axis=0, where=~np.isnan(series.values), initial=np.inf)
        self.known = np.isfinite(self.lowest)
        self.logged = (self.lowest > 0) & self.known & (series.days is not None)
        values = np.where(self.known, self._transformed(series), 0.0)
        self.centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        self.spread = np.where(spread > 1e-9 * np.abs(self.centre), spread, 1.0)

    def __call__(self, series: Series) -> Floats:
        return np.nan_to_num(np.where(self.known, (self._transformed(series) - self.centre) / self.spread, 0.0))

    def _transformed(self, series: Series) -> Floats:
        values = np.where(series.censored & np.isnan(series.values), self.lowest, series.values)
        values[:, self.logged] = np.log(np.maximum(values, self.lowest / 10)[:, self.logged])
        return values


class Baseline(ABC):
    """`smoothing` is the number of rows that a score is averaged over."""

    def __init__(self, smoothing: int = 7, seed: int = 0) -> None:
        self.smoothing, self.seed = smoothing, seed

    def fit(self, values: ArrayLike, *, censored: ArrayLike | None = None, dates: ArrayLike | None = None) -> Self:
        series = Series.of(values, censored, dates)
        if len(series) < MIN_ROWS:
            raise TooLittleHistory(MIN_ROWS, len(series))
        self.standardise = Standardiser(series)
        self.learn(self.standardise(series))
        scores = self.score(values, censored=censored, dates=dates)
        self._workload = Workload.fit(scores, np.ones(len(scores), dtype=bool), series.rows_per_year, None)
        return self

    def score(self, values: ArrayLike, *, censored: ArrayLike | None = None, dates: ArrayLike | None = None) -> Floats:
        return smoothed(self.read(self.standardise(Series.of(values, censored, dates)))[0], self.smoothing)

    def threshold_for(self, alerts_per_year: float) -> float:
        return self._workload.threshold(alerts_per_year)

    def learn(self, z: Floats) -> None:  # noqa: B027 (some have nothing to learn)
        """Fit to the standardised history."""

    @abstractmethod
    def read(self, z: Floats) -> tuple[Floats, Floats | None]:
        """Unsmoothed scores [rows], and each variable's part in them if the method knows."""


class Random(Baseline):
    def read(self, z: Floats) -> tuple[Floats, Floats]:
        rng = np.random.default_rng(self.seed)
        return rng.random(len(z)), rng.random(z.shape)


class LargestZ(Baseline):
    def read(self, z: Floats) -> tuple[Floats, Floats]:
        return np.abs(z).max(axis=1), np.abs(z)


class Mahalanobis(Baseline):
    def learn(self, z: Floats) -> None:
        self.precision = np.linalg.inv(z.T @ z / len(z) + 1e-3 * np.eye(z.shape[1]))

    def read(self, z: Floats) -> tuple[Floats, Floats]:
        parts = z * (z @ self.precision)
        return parts.sum(axis=1), parts


class PCA(Baseline):
    """The squared error left by the components that hold 90% of the variance."""

    def learn(self, z: Floats) -> None:
        variances, vectors = np.linalg.eigh(z.T @ z)
        minor = vectors[:, : max(int(np.searchsorted(np.cumsum(variances), 0.1 * variances.sum())), 1)]
        self.projection = minor @ minor.T

    def read(self, z: Floats) -> tuple[Floats, Floats]:
        parts = (z @ self.projection) ** 2
        return parts.sum(axis=1), parts


class Autoregression(Baseline):
    """The squared error of a ridge regression on the last five rows."""

    LAGS = 5

    def learn(self, z: Floats) -> None:
        past = np.hstack([lagged(z, lag + 1) for lag in range(self.LAGS)])
        self.weights = np.split(np.linalg.solve(past.T @ past + np.eye(past.shape[1]), past.T @ z), self.LAGS)

    def read(self, z: Floats) -> tuple[Floats, Floats]:
        parts = (z - sum(lagged(z, lag + 1) @ weights for lag, weights in enumerate(self.weights))) ** 2
        return parts.sum(axis=1), parts


class IsolationForest(Baseline):
    def learn(self, z: Floats) -> None:
        self.forest = ensemble.IsolationForest(random_state=self.seed).fit(z)

    def read(self, z: Floats) -> tuple[Floats, None]:
        return -self.forest.score_samples(z), None


BASELINES: dict[str, type[Baseline]] = {
    "random": Random,
    "largest-z": LargestZ,
    "mahalanobis": Mahalanobis,
    "pca": PCA,
    "autoregression": Autoregression,
    "isolation-forest": IsolationForest,
}
