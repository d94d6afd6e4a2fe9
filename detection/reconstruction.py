"""Scoring by reconstruction error on min-max scaled windows, as both papers do."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detection.network import training
from detection.scoring import Scored, Scorer, Training
from detection.series import Floats, Ints, Progress, Series, windows


class ReconstructionScorer(Scorer):
    """The papers know no non-detects or gaps: here one counts as half its limit, and the other as the median."""

    @abstractmethod
    def inputs(self, batch: Floats) -> list[NDArray[Any]]:
        """The network's arguments for windows [B, context + 1, variables]."""

    def fit(self, history: Training, progress: Progress) -> None:
        values = self._substituted(history.series)[history.fitted]
        values[:, np.isnan(values).all(axis=0)] = 0.0
        low, median, high = np.nanquantile(values, [0, 0.5, 1], axis=0)
        self.learned = {"low": low, "median": median, "span": np.where(high > low, high - low, 1.0)}
        self.train(self._inputs(self._scaled(history.series), self.sample(history.fitted)), progress)

    def score(self, series: Series) -> Scored:
        scaled = self._scaled(series)
        errors = training.run(
            self.network, lambda rows: self._inputs(scaled, rows), np.arange(len(series)), series.variables
        )
        return Scored(errors.sum(axis=1), errors)

    def _inputs(self, scaled: Floats, rows: Ints) -> list[NDArray[Any]]:
        return self.inputs(windows(scaled, rows, self.context() + 1))

    def _substituted(self, series: Series) -> Floats:
        limits = np.where(np.isnan(series.values), self.reference.scale.lowest, series.values)
        return np.where(series.censored, limits / 2, series.values)

    def _scaled(self, series: Series) -> Floats:
        values = self._substituted(series)
        values = np.where(np.isnan(values) | ~self.reference.scale.known, self.learned["median"], values)
        return np.clip((values - self.learned["low"]) / self.learned["span"], -1e3, 1e3)  # MSTUAD's equation 23
