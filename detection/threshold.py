"""Step 4 of the default detector: a threshold from a workload, without labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from detection.series import Bools, Floats

EPISODE_GAP = 5  # high scores with at most this many rows between them are one episode
_ROWS_PER_ANCHOR_PEAK = 40  # the anchor is the height that one peak in so many rows reaches
_PEAK_RADIUS = 6
_CAUTION = 5.0  # few held-out rows give an uncertain anchor, and false alerts cost trust


def runs(high: Bools, gap: int = EPISODE_GAP) -> list[tuple[int, int]]:
    """First and last row of each run of true rows, bridging up to `gap` false ones."""
    rows = np.flatnonzero(high)
    return [
        (int(run[0]), int(run[-1])) for run in np.split(rows, np.flatnonzero(np.diff(rows) > gap + 1) + 1) if run.size
    ]


def episode_spans(scores: ArrayLike, threshold: float) -> list[tuple[int, int]]:
    """First and last row of each episode that the scores would make at this threshold."""
    return runs(np.asarray(scores) > threshold)


@dataclass(frozen=True)
class Workload:
    """How often ordinary history raises a peak of each height: `rate` a year at `anchor`, falling off exponentially.

    The highest peaks of real history are real events, so a threshold read straight from them would hide the next
    ones. The curve is anchored on the commoner, lower peaks instead.
    """

    anchor: float
    rate: float
    slope: float

    @classmethod
    def fit(cls, scores: Floats, held_out: Bools, rows_per_year: float, slope: float | None) -> "Workload":
        """`slope` is known for log odds, and is otherwise estimated."""
        around = np.lib.stride_tricks.sliding_window_view(np.pad(scores, _PEAK_RADIUS, "edge"), 2 * _PEAK_RADIUS + 1)
        is_peak = held_out & (around.argmax(axis=1) == _PEAK_RADIUS)
        peaks = np.sort(scores[is_peak] if is_peak.sum() > 2 else scores[held_out])[::-1]
        rank = min(max(int(held_out.sum()) // _ROWS_PER_ANCHOR_PEAK, 2), len(peaks) - 1)
        if slope is None:
            slope = max(float(np.median(peaks[:rank] - peaks[rank]) / np.log(2)), 1e-6 * abs(peaks[rank]), 1e-9)
        caution = slope * _CAUTION / np.sqrt(held_out.sum())
        return cls(float(peaks[rank] + caution), float((rank + 1) * rows_per_year / held_out.sum()), slope)

    def threshold(self, alerts_per_year: float) -> float:
        if not 0 < alerts_per_year < np.inf:
            raise ValueError(f"alerts_per_year must be positive, not {alerts_per_year!r}.")
        return self.anchor + self.slope * float(np.log(self.rate / alerts_per_year))
