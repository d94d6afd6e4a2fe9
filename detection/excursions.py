"""Evidence for single readings far from their prediction, measured against how heavy the history's own tails are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from detection.evidence import Evidence
from detection.series import Bools, Floats

_FREEDOMS = np.array([2.0, 3, 4, 5, 6, 8, 11, 15, 20, 30])
_BODY, _TAIL = 0.1, 0.001
_PRIOR = 0.002  # brings a tail probability to the scale of the change filter's odds


@dataclass(frozen=True)
class Tails:
    """A Student's t for the surprises."""

    width: Floats
    freedom: Floats

    @classmethod
    def fit(cls, evidence: Evidence, use: Bools) -> "Tails":
        sizes = np.abs(evidence.surprise[use])
        sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
        tail = min(max(_TAIL, 5 / len(sizes)), _BODY / 2)
        body, far = np.quantile(sizes, [1 - _BODY, 1 - tail])
        ratios = stdtrit(_FREEDOMS, tail / 2) / stdtrit(_FREEDOMS, _BODY / 2)
        freedom = _FREEDOMS[np.argmin(np.abs(ratios - far / body))]
        return cls(np.array([max(-body / stdtrit(freedom, _BODY / 2), 0.9)]), np.array([freedom]))

    def odds(self, evidence: Evidence) -> Floats:
        chance = 2 * stdtr(self.freedom, -np.abs(evidence.surprise) / self.width)
        return _PRIOR / evidence.surprise.shape[1] / np.maximum(chance, 1e-100)
