"""Trained models, back from storage."""

import hashlib
from functools import lru_cache

from django.core.files.storage import default_storage

import detection
from foodrisk.models import TrainedModel
from foodrisk.pipeline.detectors import machine
from foodrisk.pipeline.lease import JobFailed


def load_detector(model: TrainedModel) -> "detection.Detector":
    return _load(model.file.name, model.sha256)


@lru_cache(maxsize=16)
def _load(file_name: str, sha256: str) -> "detection.Detector":
    with default_storage.open(file_name, "rb") as file:
        data = file.read()
    # Dossiers cite this hash, so nothing else may score under it.
    if hashlib.sha256(data).hexdigest() != sha256:
        raise JobFailed("model_damaged")
    return detection.load(data, **machine())
