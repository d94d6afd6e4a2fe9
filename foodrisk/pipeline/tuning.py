"""Searching for a monitor's settings, as a job."""

from importlib import import_module

from foodrisk.actions.jobs import enqueue
from foodrisk.actions.monitors import change_monitor
from foodrisk.models import Job, Monitor
from foodrisk.pipeline.detectors import DETECTORS, machine, variables_of
from foodrisk.pipeline.lease import JobFailed, Lease
from foodrisk.pipeline.training import expected_failures
from foodrisk.queries.series import load_series

TRIALS = 12
MOST_STEPS = 2000


def tune_monitor(lease: Lease) -> None:
    """The best settings go to the monitor, and a candidate is trained with them. The active model stays.

    The job's result has the `settings`, their objective (`best`) beside the defaults' (`default`), and the `trials`.
    """
    monitor = Monitor.objects.get(jobs=lease.job)
    series = load_series(monitor)[-MOST_STEPS:]
    class_name, preset = DETECTORS[monitor.detector]
    try:
        with expected_failures():
            found = import_module("detection.tuning").search(
                **series.only(variables_of(series)).arrays,
                detector=class_name.lower(),
                trials=TRIALS,
                progress=lease.report,
                **preset,
                **machine(),
            )
    except ValueError as error:
        raise JobFailed("nothing_to_plant") from error
    # Only what beat a default is kept, so that the monitor follows later releases in everything else.
    settings = {
        name: found.settings[name]
        for name, default in found.trials[0]["settings"].items()
        if found.settings[name] != default
    }
    with lease.writing():
        # Settings found for one detector mean nothing to another that was chosen meanwhile.
        if Monitor.objects.filter(pk=monitor.pk, detector=monitor.detector).exists():
            change_monitor(actor=None, monitor=monitor, settings=settings)
            enqueue(Job.Kind.TRAIN, monitor=monitor)
        lease.finish(settings=settings, best=found.best, default=found.default, trials=found.trials)
