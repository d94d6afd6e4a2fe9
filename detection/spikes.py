"""Evidence from single readings, measured against how heavy the history's own tails are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from detection.evidence import Evidence
from detection.series import Bools, Floats

_FREEDOMS = np.array([2.0, 3, 4, 5, 6, 8, 11, 15, 20, 30, 60])
_BODY, _TAIL = 0.1, 0.001
_DIP = 0.002  # one low reading seldom matters
_PRIOR = 1e-3  # turns a tail probability into odds that give spikes about a fifth of the false alerts


@dataclass(frozen=True)
class Spikes:
    """A Student's t for the size of a spike. Where stray readings are common, it takes a larger one to count."""

    width: Floats
    freedom: Floats

    @classmethod
    def fit(cls, evidence: Evidence, use: Bools) -> "Spikes":
        sizes = _sizes(evidence)[use]
        sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
        tail = min(max(_TAIL, 5 / len(sizes)), _BODY / 2)
        body, far = np.quantile(sizes, [1 - _BODY, 1 - tail])
        ratios = stdtrit(_FREEDOMS, tail / 2) / stdtrit(_FREEDOMS, _BODY / 2)
        freedom = _FREEDOMS[np.argmin(np.abs(ratios - far / body))]
        return cls(np.array([max(-body / stdtrit(freedom, _BODY / 2), 0.7)]), np.array([freedom]))

    def odds(self, evidence: Evidence) -> Floats:
        """[rows, variables]"""
        sizes = _sizes(evidence) / self.width
        chance = np.ones(sizes.shape)
        chance[sizes > 1] = 2 * stdtr(self.freedom, -sizes[sizes > 1])  # the rest add next to nothing
        return np.where(evidence.deviation > 0, _PRIOR, _PRIOR * _DIP) / sizes.shape[1] / np.maximum(chance, 1e-100)


def _sizes(evidence: Evidence) -> Floats:
    """A spike is both unforeseen and far from the usual level."""
    return np.minimum(np.abs(evidence.surprise), np.abs(evidence.deviation))
