"""Gaussian algebra within one sample: what its other readings say about each variable.

A non-detect enters as the noisy observation that has the same effect on the mean and variance (one pass of expectation
propagation), and an untested variable as an infinitely noisy one. So one matrix inverse serves a whole row.
"""

from dataclasses import dataclass

import numpy as np

from detection.scale import below_limit
from detection.series import Bools, Floats

_UNINFORMATIVE = 1e6


@dataclass(frozen=True)
class Conditioned:
    """Rows of residuals from N(0, covariance), some seen only in part."""

    residual: Floats  # [rows, variables]: the stand-in observations
    noise: Floats  # [rows, variables]: their variance; zero where measured
    precision: Floats  # [rows, variables, variables]: the inverse of covariance + noise
    pull: Floats  # [rows, variables]: precision @ residual, the gradient of the log likelihood in the mean

    @classmethod
    def of(cls, residual: Floats, measured: Bools, censored: Bools, covariance: Floats) -> "Conditioned":
        """Where censored, `residual` is that of the detection limit."""
        observed, noise = np.where(measured, residual, 0.0), np.where(measured, 0.0, _UNINFORMATIVE)
        if censored.any():
            sd = np.broadcast_to(np.sqrt(np.diag(covariance)), residual.shape)[censored]
            mean, variance = below_limit(residual[censored] / sd)
            gain = np.maximum(1 - variance, 1 / _UNINFORMATIVE)
            observed[censored], noise[censored] = sd * mean / gain, sd**2 * variance / gain
        inverse = np.linalg.inv(covariance)
        partial = ~measured.all(axis=1)
        precision = np.broadcast_to(inverse, (len(residual), *inverse.shape))
        if not partial.any():
            return cls(observed, noise, precision, observed @ inverse)
        precision = precision.copy()
        precision[partial] = np.linalg.inv(covariance + noise[partial, :, None] * np.eye(len(covariance)))
        return cls(observed, noise, precision, np.einsum("rij,rj->ri", precision, observed))

    @property
    def information(self) -> Floats:
        return np.einsum("rii->ri", self.precision)

    def completed(self) -> Floats:
        """The expected residuals, given the whole row."""
        return self.residual - self.noise * self.pull

    def uncertainty(self, covariance: Floats, weights: Floats) -> Floats:
        """The weighted mean of the covariance that `completed` leaves."""
        if not self.noise.any():
            return np.zeros_like(covariance)
        return covariance - covariance @ np.tensordot(weights / weights.sum(), self.precision, 1) @ covariance

    def from_others(self) -> tuple[Floats, Floats]:
        """Mean and standard deviation of each residual given the rest of its row, and never itself."""
        variance = 1 / self.information
        return self.residual - self.pull * variance, np.sqrt(np.maximum(variance - self.noise, 1e-9))
