"""Making and fitting the detector that a monitor names. Needs no database; torch loads on first use."""

from collections.abc import Callable, Mapping
from importlib import import_module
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


def variables_of(series: Series) -> list[str]:
    """The hazards with enough results. If none has, the detector is left to say how much history it lacks."""
    return series.tested_hazards() or series.tested_hazards(at_least=1) or list(series.hazards)


def fit(
    name: str, series: Series, settings: Mapping[str, Any], progress: Callable[[float], None]
) -> tuple["detection.Detector", list[str]]:
    """A fitted detector, and the hazards that are its variables."""
    hazards = variables_of(series)
    class_name, preset = DETECTORS[name]
    detector = getattr(detection, class_name)(**{**preset, **settings, **machine()})
    return detector.fit(**series.only(hazards).arrays, progress=progress), hazards


def evaluate(argv: list[str]) -> int:
    return import_module("detection.evaluation").main(argv)


def warm_up() -> None:
    """Import torch while the worker is idle, not during its first job."""
    detection.MSTUAD()
