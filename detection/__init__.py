"""Anomaly detection for multivariate series: arrays in, arrays out.

Importing this package does not import torch, because web processes draw coupling graphs.
The detectors load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from detection.coupling import CouplingGraph, coupling_graph
from detection.errors import TooLittleHistory, Unavailable
from detection.mic import mic_windows
from detection.series import MIN_ROWS
from detection.threshold import EPISODE_GAP, episode_spans

if TYPE_CHECKING:
    from detection.baselines import Mahalanobis
    from detection.detector import Detector
    from detection.episodes import Assessment, Episode
    from detection.loading import load
    from detection.msdg import MSDG
    from detection.mstuad import MSTUAD
    from detection.planting import plant_events
    from detection.trend import days_to_reach

_LAZY = {
    "Assessment": "episodes",
    "Detector": "detector",
    "Episode": "episodes",
    "MSDG": "msdg",
    "MSTUAD": "mstuad",
    "Mahalanobis": "baselines",
    "days_to_reach": "trend",
    "load": "loading",
    "plant_events": "planting",
}

__all__ = [
    "EPISODE_GAP",
    "MIN_ROWS",
    "MSDG",
    "MSTUAD",
    "Assessment",
    "CouplingGraph",
    "Detector",
    "Episode",
    "Mahalanobis",
    "TooLittleHistory",
    "Unavailable",
    "coupling_graph",
    "days_to_reach",
    "episode_spans",
    "load",
    "mic_windows",
    "plant_events",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"detection.{_LAZY[name]}"), name)
