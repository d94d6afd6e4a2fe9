"""Reading a saved model. Nothing in the file is ever run."""

import json
from collections.abc import Callable

import safetensors
import safetensors.numpy

from detection.detector import FORMAT_VERSION, Detector
from detection.msdg import MSDG
from detection.mstuad import MSTUAD

DETECTORS: dict[str, Callable[..., Detector]] = {MSTUAD.name: MSTUAD, MSDG.name: MSDG}


def load(data: bytes, *, device: str = "auto", mic_backend: str = "builtin") -> Detector:
    """The detector that `to_bytes` saved."""
    try:
        arrays = safetensors.numpy.load(data)
        # safetensors reads its header only from a path. The header is JSON, after its length in eight bytes.
        header = json.loads(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]["foodrisk"])
        version = header["format"]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ValueError("These bytes are not a saved model.") from error
    if version != FORMAT_VERSION:
        raise ValueError(f"The model has format {version}, and this release reads format {FORMAT_VERSION}.")
    try:
        detector = DETECTORS[header["detector"]](device=device, mic_backend=mic_backend, **header["settings"])
        return detector.restore(arrays, header["workload"])
    except (KeyError, TypeError) as error:
        raise ValueError(f"The saved model is incomplete: {error}") from error
