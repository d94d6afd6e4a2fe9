"""Making and fitting the detector that a monitor names. Needs no database; torch loads on first use."""

from collections.abc import Callable, Mapping
from typing import Any

import detection
from foodrisk import environment
from foodrisk.series import Series

DETECTORS: dict[str, tuple[str, dict[str, Any]]] = {
    "mstuad": ("MSTUAD", {}),
    "mstuad-paper": ("MSTUAD", {"preset": "paper"}),
    "msdg": ("MSDG", {}),
}


def machine() -> dict[str, Any]:
    return {"device": environment.device(), "mic_backend": environment.mic_backend()}


def fit(
    name: str, series: Series, settings: Mapping[str, Any], progress: Callable[[float], None]
) -> tuple["detection.Detector", list[str]]:
    """A fitted detector, and the hazards that had enough results to be its variables."""
    hazards = series.tested_hazards() or series.tested_hazards(at_least=1) or list(series.hazards)
    class_name, preset = DETECTORS[name]
    detector = getattr(detection, class_name)(**{**preset, **settings, **machine()})
    return detector.fit(**series.only(hazards).arrays, progress=progress), hazards


def warm_up() -> None:
    """Import torch while the worker is idle, not during its first job."""
    detection.MSTUAD()
