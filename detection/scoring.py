"""The contract between a detector and the method that gives its scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from detection.evidence import Evidence
from detection.network import training
from detection.reference import SHORT_HISTORY, Reference
from detection.series import Bools, Floats, Ints, Progress, Series, trailing_sum
from detection.settings import Settings

_SETTLING_ROWS = 20  # after an event, until scores and running means have forgotten it


@dataclass(frozen=True)
class Runtime:
    """Choices that do not define a model."""

    seed: int
    device: torch.device
    mic_backend: str
    threads: int


@dataclass(frozen=True)
class Training:
    """The history, with masks over its rows. Rows in neither mask only give context."""

    series: Series
    fitted: Bools
    held_out: Bools
    calm: Bools  # outside the history's own events

    @property
    def typical(self) -> Bools:
        """The rows that set what is common. A long history's events are too rare to matter, and show its true tails."""
        usable = self.fitted | self.held_out
        if len(self.series) > SHORT_HISTORY:
            return usable
        settled = usable & (trailing_sum(~self.calm, _SETTLING_ROWS) == 0)
        return settled if 2 * settled.sum() > usable.sum() else usable & self.calm


@dataclass(frozen=True)
class Scored:
    scores: Floats  # [rows]
    contributions: Floats  # [rows, variables]; larger is more responsible
    evidence: Evidence | None = None  # if scoring weighed it anyway


class Scorer(ABC):
    """A network with whatever else it learns (`learned`), and the way from its output to scores."""

    settings: Settings
    large: ClassVar[bool] = False  # whether the network is big enough to use several threads

    def __init__(self, settings: Settings, runtime: Runtime, reference: Reference) -> None:
        self.settings, self.runtime, self.reference = settings, runtime, reference
        self.learned: dict[str, Floats] = {}
        variables = len(reference.scale.knee)
        self.network = training.build(lambda: self.make_network(variables), runtime.seed, runtime.device)

    @property
    def slope(self) -> float | None:
        """Of the exponential tail of ordinary scores, where theory gives it."""
        return None

    @abstractmethod
    def make_network(self, variables: int) -> nn.Module: ...

    @abstractmethod
    def context(self) -> int:
        """How many earlier rows a score depends on."""

    @abstractmethod
    def fit(self, history: Training, progress: Progress) -> None: ...

    @abstractmethod
    def score(self, series: Series) -> Scored: ...

    def sample(self, use: Bools) -> Ints:
        """The rows to train on: all that are allowed, or a seeded choice of them."""
        return np.sort(
            np.random.default_rng(self.runtime.seed).permutation(np.flatnonzero(use))[: self.settings.examples]
        )

    def train(self, examples: list[NDArray[Any]], progress: Progress) -> None:
        settings = self.settings
        training.train(
            self.network,
            examples,
            steps=settings.steps,
            batch=settings.batch,
            learning_rate=settings.learning_rate,
            seed=self.runtime.seed,
            progress=progress,
        )
