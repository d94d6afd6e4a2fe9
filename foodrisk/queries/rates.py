"""A failure rate, with its interval."""

import math
from dataclasses import dataclass

Z_95 = 1.959964


@dataclass(frozen=True)
class Rate:
    """Failed samples among those that were judged, that is, that passed or failed."""

    failed: int
    judged: int

    @property
    def value(self) -> float | None:
        return self.failed / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which stays sound with few failures."""
        if not self.judged:
            return None
        centre = self.failed + Z_95**2 / 2
        spread = Z_95 * math.sqrt(self.failed * (1 - self.failed / self.judged) + Z_95**2 / 4)
        total = self.judged + Z_95**2
        return max((centre - spread) / total, 0.0), min((centre + spread) / total, 1.0)
