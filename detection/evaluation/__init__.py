"""Measuring detectors against labels. `main` is the one evaluation command."""

from collections.abc import Sequence
from importlib import import_module


def main(argv: Sequence[str] | None = None) -> int:
    """Loaded on demand, so that the metrics can be imported without the detectors."""
    return int(import_module("detection.evaluation.command").main(argv))
