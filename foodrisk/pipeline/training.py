"""Training a model for a monitor."""

import hashlib
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.base import ContentFile

import detection
from foodrisk.actions.monitors import activate_model, is_outgrown
from foodrisk.models import Monitor, TrainedModel
from foodrisk.pipeline.comparison import compare
from foodrisk.pipeline.detectors import fit
from foodrisk.pipeline.lease import JobFailed, Lease
from foodrisk.queries.series import load_series


def train_monitor(lease: Lease) -> None:
    """A first model becomes active at once, as does the renewal of an outgrown one. Any other is a candidate."""
    monitor = Monitor.objects.get(jobs=lease.job)
    series = load_series(monitor)
    started, share = time.monotonic(), 0.5 if monitor.active_model_id else 1.0
    with expected_failures():
        detector, hazards = fit(monitor.detector, series, monitor.settings, lambda done: lease.report(share * done))
        seconds = time.monotonic() - started
        comparison = compare(monitor, series, lambda done: lease.report(share + 0.4 * done))
    data = detector.to_bytes()
    model = TrainedModel(
        monitor=monitor,
        sha256=hashlib.sha256(data).hexdigest(),
        detector=monitor.detector,
        settings=detector.settings,
        hazards=hazards,
        thresholds={str(rate): detector.threshold_for(rate) for rate in Monitor.ALERT_RATES},
        samples=len(series),
        trained_from=series.day(0),
        trained_until=series.day(-1),
        seconds=seconds,
        comparison=comparison,
        device=detector.device,
    )
    model.file.save(f"{uuid.uuid4().hex}.safetensors", ContentFile(data), save=False)
    try:
        with lease.writing():
            model.save()
            monitor.refresh_from_db()
            if monitor.active_model_id is None or (lease.job.params.get("scheduled") and is_outgrown(monitor)):
                activate_model(actor=None, model=model)
            lease.finish(model=model.pk)
    except Exception:
        model.file.delete(save=False)
        raise


@contextmanager
def expected_failures() -> Iterator[None]:
    try:
        yield
    except detection.TooLittleHistory as error:
        raise JobFailed("too_little_history", needed=error.needed, found=error.found) from error
    except detection.Unavailable as error:
        raise JobFailed("unavailable", detail=str(error)) from error
    except MemoryError as error:
        raise JobFailed("out_of_memory") from error
