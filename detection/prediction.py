"""The default preset: predict each reading, and score the evidence that its errors give for an event."""

from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from detection import changes, linear
from detection.conditioning import Conditioned
from detection.coupling import window_graphs
from detection.evidence import Targets, log_likelihood, weigh
from detection.excursions import Tails
from detection.network import training
from detection.network.mstuad import Corrector
from detection.reference import Reference
from detection.scale import SHARE_ROWS
from detection.scoring import Scored, Scorer, Training
from detection.series import Floats, Ints, Progress, Series, lagged, windows
from detection.settings import MSTUADSettings

_GRAPH_ROWS = 12
_TRUSTS = (0.0, 0.25, 0.5, 1.0)


class Forecast:
    """The linear prediction of a series, and the network's view of it."""

    def __init__(self, series: Series, reference: Reference) -> None:
        self.data = data = reference.scale.standardise(series)
        self.history = reference.linear.history(data)
        self.mean = reference.linear.predict(self.history)
        self.sd = np.sqrt(np.diag(reference.linear.covariance))
        self.error = (data.z - self.mean) / self.sd
        steps = np.stack([self.history.filled, np.where(data.measured, np.abs(self.error) - 0.8, 0.0)], axis=-1)
        self.earlier = lagged(np.arcsinh(steps), 1)
        # Graphs change slowly and cost most of the time, so rows share them. Taking the window that ends at the most
        # unusual recent row, rather than at every n-th, keeps a score independent of where its batch began.
        rows = np.arange(len(series))
        unusual = windows(lagged(np.abs(self.history.filled).max(axis=1), 1), rows, _GRAPH_ROWS)
        self.graph_rows = np.maximum(rows - unusual[:, ::-1].argmax(axis=1), 0)
        level = np.arcsinh(self.mean)
        self.now = np.stack([level, self.history.exposure[:, 0], self.history.exposure[:, 1:].sum(axis=1)], axis=-1)

    def corrected(self, correction: Floats) -> tuple[Floats, Floats]:
        """The mean, and the factor on the spread."""
        return self.mean + correction[..., 0] * self.sd, np.exp(correction[..., 1])


class PredictionScorer(Scorer):
    """Scores are the log odds that an event is under way."""

    slope = 1.0
    settings: MSTUADSettings

    def make_network(self, variables: int) -> nn.Module:
        return Corrector(variables, self.settings)

    def context(self) -> int:
        return SHARE_ROWS + linear.LOOKBACK + _GRAPH_ROWS + self.settings.window + changes.MEMORY

    def fit(self, history: Training, progress: Progress) -> None:
        forecast = Forecast(history.series, self.reference)
        self.learned = {"trust": np.zeros(2)}
        if self.settings.network:
            rows = self.sample(history.fitted & history.calm)
            kind = forecast.data.measured[rows].astype(np.int8) - forecast.data.censored[rows]
            self.train([*self._inputs(forecast, rows), forecast.error[rows], kind], progress)
            self.learned["trust"] = self._earned_trust(forecast, self.sample(history.held_out & history.calm))
        evidence = self.reference.evidence(forecast.data)
        self.learned |= asdict(Tails.fit(evidence, history.fitted | history.held_out))

    def score(self, series: Series) -> Scored:
        forecast = Forecast(series, self.reference)
        correction = np.zeros((*forecast.mean.shape, 2))
        if self.learned["trust"].any():
            correction = self._correction(forecast, np.arange(len(series))) * self.learned["trust"]
        evidence = weigh(forecast.data, self.reference.linear, forecast.history, *forecast.corrected(correction))
        odds = changes.event_odds(evidence, Targets.of(self.reference.linear))
        odds += Tails(self.learned["width"], self.learned["freedom"]).odds(evidence)
        return Scored(np.log(odds.sum(axis=1)), odds, evidence)

    def _inputs(self, forecast: Forecast, rows: Ints) -> list[NDArray[Any]]:
        batch = windows(forecast.earlier, rows, self.settings.window)
        ends, shared = np.unique(forecast.graph_rows[rows], return_inverse=True)
        levels = windows(forecast.earlier[..., 0], ends, self.settings.window)
        edges = window_graphs(levels, self.settings, self.runtime.mic_backend, torch.get_num_threads())
        return [batch, forecast.now[rows], edges[shared]]

    def _correction(self, forecast: Forecast, rows: Ints) -> Floats:
        return training.run(self.network, lambda part: self._inputs(forecast, part), rows, len(forecast.sd))

    def _earned_trust(self, forecast: Forecast, rows: Ints) -> Floats:
        """The weights on the network's corrections of mean and spread that predict the held-out rows best."""
        if not rows.size:
            return np.zeros(2)
        correction = np.zeros((*forecast.mean.shape, 2))
        correction[rows] = self._correction(forecast, rows)
        data = forecast.data[rows]

        def fit(trust: tuple[float, ...]) -> float:
            mean, widen = (part[rows] for part in forecast.corrected(correction * trust))
            given = Conditioned.of(
                (data.z - mean) / widen, data.measured, data.censored, self.reference.linear.covariance
            )
            offset, sd = given.from_others()
            return float(np.maximum(log_likelihood(data, mean + offset * widen, sd * widen), -10).sum())

        return np.array(max(product(_TRUSTS, repeat=2), key=fit))
