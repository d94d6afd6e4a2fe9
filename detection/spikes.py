"""Evidence from single readings, measured against how heavy the history's own tails are."""

from dataclasses import dataclass

import numpy as np

from detection.evidence import Evidence
from detection.series import Bools, Floats

_RARE = 0.001  # the tail is fitted between this share of the readings and ten times as many
_STEEPEST = 3.5  # about that of a normal distribution there
_PRIOR = 1e-3  # turns a tail probability into odds that give spikes about a fifth of the false alerts
_DIP = 0.002  # one low reading seldom matters


@dataclass(frozen=True)
class Spikes:
    """An exponential tail for the size of a spike. Where stray readings are common, it takes a larger one to count."""

    tail: Floats  # a size, the share of the readings beyond it, and how fast that share falls

    @classmethod
    def fit(cls, evidence: Evidence, use: Bools) -> "Spikes":
        sizes = _sizes(evidence)[use]
        sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
        rare = min(max(_RARE, 8 / len(sizes)), 0.02)
        near, far = np.quantile(sizes, [1 - 10 * rare, 1 - rare])
        return cls(np.array([max(far, 2.0), rare, np.log(10) / max(far - near, np.log(10) / _STEEPEST)]))

    def odds(self, evidence: Evidence) -> Floats:
        """[rows, variables]"""
        far, rare, slope = self.tail
        surprisal = np.clip(slope * (_sizes(evidence).astype(np.float64) - far) - np.log(rare), 0, 200)
        return np.where(evidence.deviation > 0, _PRIOR, _PRIOR * _DIP) / surprisal.shape[1] * np.exp(surprisal)


def _sizes(evidence: Evidence) -> Floats:
    """A spike is both unforeseen and far from the usual level."""
    return np.minimum(np.abs(evidence.surprise), np.abs(evidence.deviation))
