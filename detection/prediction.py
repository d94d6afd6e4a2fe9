"""The default preset: predict each reading, and score the evidence that its errors give for an event."""

from dataclasses import asdict, fields
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from detection import changes, excursions, linear
from detection.conditioning import Conditioned
from detection.coupling import window_graphs
from detection.evidence import Evidence, Targets, log_likelihood, weigh
from detection.excursions import Excursions
from detection.network import training
from detection.network.mstuad import Corrector
from detection.reference import Reference
from detection.scale import SHARE_ROWS, covers_seasons
from detection.scoring import Scored, Scorer, Training
from detection.series import Bools, Floats, Ints, Progress, Series, lagged, wander, windows
from detection.settings import MSTUADSettings
from detection.spikes import Spikes

_GRAPH_ROWS = 12
_CERTAIN = 2.0  # log odds
_HEAVIEST_TAILS = 7.0  # the 99th percentile of the errors over their median; 3.8 if normal
_MOST_WANDER = 0.04
_TRUSTS = (0.0, 0.25, 0.5, 1.0)


class Forecast:
    """The linear prediction of a series, and the network's view of it."""

    def __init__(self, series: Series, reference: Reference) -> None:
        self.data = data = reference.scale.standardise(series)
        self.history = reference.linear.history(data)
        self.mean = reference.linear.predict(self.history)
        self.sd = np.sqrt(np.diag(reference.linear.covariance))
        self.error = (data.z - self.mean) / self.sd
        z = np.where(data.measured, data.z, self.history.filled * data.censored)
        self.departure = np.nan_to_num(reference.scale.restore(z, series) - reference.scale.restore(0.0, series))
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

    settings: MSTUADSettings

    @property
    def slope(self) -> float | None:
        return None if self.learned["doubt"][0] > 0.5 else 1.0

    def make_network(self, variables: int) -> nn.Module:
        return Corrector(variables, self.settings)

    def context(self) -> int:
        errors = linear.LOOKBACK + _GRAPH_ROWS + self.settings.window + 1
        return SHARE_ROWS + max(errors + changes.MEMORY, errors + excursions.ERROR_LOOKBACK, excursions.LOOKBACK)

    def fit(self, history: Training, progress: Progress) -> None:
        forecast, usable = Forecast(history.series, self.reference), history.typical
        trust: Floats = np.zeros(2)
        if self.settings.network:
            rows = self.sample(history.fitted & history.calm)
            kind = forecast.data.measured[rows].astype(np.int8) - forecast.data.censored[rows]
            self.train([*self._inputs(forecast, rows), forecast.error[rows], kind], progress)
            trust = self._earned_trust(forecast, self.sample(history.held_out & history.calm))
        evidence = self.reference.evidence(forecast.data)
        all_seasons = history.series.days is None or covers_seasons(history.series.days)
        bursty, wandering = _doubts(forecast, evidence, usable)
        self.learned = {
            "trust": trust,
            "doubt": np.array([max(bursty, wandering)]),
            **asdict(Spikes.fit(evidence, usable)),
            **asdict(Excursions.fit(forecast.departure, evidence.surprise, usable, bursty, all_seasons)),
        }

    def score(self, series: Series) -> Scored:
        forecast = Forecast(series, self.reference)
        correction = np.zeros((*forecast.mean.shape, 2))
        if self.learned["trust"].any():
            correction = self._correction(forecast, np.arange(len(series))) * self.learned["trust"]
        mean, widen = forecast.corrected(correction)
        evidence = weigh(forecast.data, self.reference.linear, forecast.history, mean, widen)
        # The network widens its spread after large errors, which would hide the very unrest that excursions look for.
        data = forecast.data
        given = Conditioned.of(data.z - mean, data.measured, data.censored, self.reference.linear.covariance)
        errors = data.measured * given.pull / np.sqrt(given.information)
        spikes, beyond = Spikes(self.learned["tail"]), Excursions(*(self.learned[f.name] for f in fields(Excursions)))
        named = changes.event_odds(evidence, Targets.of(self.reference.linear)) + spikes.odds(evidence)
        odds = _tempered(named, self.learned["doubt"][0]) + beyond.odds(forecast.departure, errors)
        return Scored(np.log(odds.sum(axis=1)), odds, evidence)

    def _inputs(self, forecast: Forecast, rows: Ints) -> list[NDArray[Any]]:
        batch = windows(forecast.earlier, rows, self.settings.window)
        ends, shared = np.unique(forecast.graph_rows[rows], return_inverse=True)
        levels = windows(forecast.earlier[..., 0], ends, self.settings.window)
        edges = window_graphs(levels, self.settings, self.runtime.mic_backend, self.runtime.threads)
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


def _doubts(forecast: Forecast, evidence: Evidence, use: Bools) -> tuple[float, float]:
    """From 0 to 1, how badly the history breaks each premise of the filter: normal errors, and a settled level."""
    sizes = np.abs(evidence.surprise[use][forecast.data.measured[use]])
    middle, far = np.quantile(sizes, [0.5, 0.99]) if sizes.size else (1.0, 1.0)
    tails = (far + 1e-6) / (middle + 1e-6) / _HEAVIEST_TAILS
    wandering = wander(forecast.history.filled[use]).max() / _MOST_WANDER
    return float(np.clip(2 * np.log(tails), 0, 1)), float(np.clip(np.log(wandering), 0, 1))


def _tempered(odds: Floats, doubt: float) -> Floats:
    """No model is right enough for odds of millions, so their log grows slowly past certainty; doubt lowers it."""
    total = odds.sum(axis=1, keepdims=True)
    log_odds = np.log(total)
    log_odds = np.minimum(log_odds, _CERTAIN) + np.log1p(np.maximum(log_odds - _CERTAIN, 0))
    return odds / total * np.exp(log_odds * (1 - 0.8 * doubt) - 11 * doubt)
