"""Folders and choices read from the environment, for code that runs with or without Django."""

import os
from importlib.util import find_spec
from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE_DIR / "templates").is_dir()
# A wheel carries templates/, static/ and locale/ inside the package; a checkout has them beside it.
ASSET_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR


def data_dir() -> Path:
    default = ASSET_DIR / "data" if IN_CHECKOUT else Path.home() / ".foodrisk"
    return Path(os.environ.get("FOODRISK_DATA_DIR") or default).expanduser().resolve()


def device() -> str:
    return _choice("FOODRISK_DEVICE", "auto", "cpu", "cuda")


def mic_backend() -> str:
    return _choice("FOODRISK_MIC_BACKEND", "builtin", "minepy")


def _choice(name: str, default: str, *others: str) -> str:
    value = os.environ.get(name) or default
    if value not in (default, *others):
        raise SystemExit(f"{name} is {value!r}; it must be one of {', '.join((default, *others))}.")
    return value


def check() -> None:
    """Stop at once on a mistyped choice, not later in a worker."""
    device()
    if mic_backend() == "minepy" and find_spec("minepy") is None:
        raise SystemExit("FOODRISK_MIC_BACKEND is minepy, which is not installed. See docs/detectors.md.")
