"""What one worker process is doing, so that it can leave at any moment and have nothing wait for it."""

import threading

import detection
from foodrisk.actions.jobs import hand_back
from foodrisk.pipeline.detectors import machine
from foodrisk.pipeline.lease import Lease
from foodrisk.pipeline.runner import run_claimed


class Duty:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lease: Lease | None = None
        self._leaving = False

    def run(self, job_id: int) -> None:
        with self._changed:
            # A message that is dropped here is sent again by the sweep.
            self._lease = None if self._leaving else Lease.claim(job_id)
        try:
            if self._lease:
                run_claimed(self._lease)
        finally:
            with self._changed:
                self._lease = None
                self._changed.notify_all()

    def leave(self, grace_seconds: float) -> None:
        """Take no more jobs, and hand the running one back unless it ends within the grace."""
        with self._changed:
            self._leaving = True
            self._changed.wait_for(lambda: self._lease is None, grace_seconds)
            if self._lease:
                hand_back(self._lease.job)


DUTY = Duty()


def ready_device() -> str:
    """Load torch before the first job needs it, and stop at once if the chosen device is not there."""
    try:
        return detection.MSTUAD(**machine()).device
    except detection.Unavailable as error:
        advice = "Check the driver and that torch is a CUDA build, or set FOODRISK_DEVICE to auto or cpu."
        raise SystemExit(f"{error} {advice}") from error
