"""Fewer points for a long series, hiding nothing that matters."""

from collections.abc import Sequence

import numpy as np

POINTS = 400


def thin(values: Sequence[float | None], keep: Sequence[bool] | None = None, points: int = POINTS) -> list[int]:
    """The places to draw: both ends, the highest and lowest of each stretch, and every one marked `keep`."""
    if len(values) <= points:
        return list(range(len(values)))
    numbers = np.array(values, dtype=float)
    chosen = np.zeros(len(numbers), dtype=bool) if keep is None else np.array(keep, dtype=bool)
    chosen[[0, -1]] = True
    for stretch in np.array_split(np.flatnonzero(~np.isnan(numbers)), points // 2):
        if len(stretch):
            chosen[stretch[[numbers[stretch].argmin(), numbers[stretch].argmax()]]] = True
    return np.flatnonzero(chosen).tolist()
