"""A monitor's samples as a series."""

from datetime import date

from foodrisk.models import Monitor, Reading
from foodrisk.queries.records import frame_of
from foodrisk.series import Series, build_series


def load_series(monitor: Monitor, since: date = date.min, until: date = date.max) -> Series:
    """Indexed by sample id. A reading in conflict is left out until it is settled."""
    samples = monitor.samples().filter(date__range=(since, until))
    readings = Reading.objects.filter(sample__in=samples, state=Reading.State.CURRENT)
    return build_series(
        frame_of(samples, ["id", "code", "date", "laboratory"]).set_index("id"),
        frame_of(readings, ["sample", "hazard", "qualifier", "value", "limit", "verdict"]),
    )


def day_back(monitor: Monitor, day: date, steps: int) -> date:
    """The latest day from which the series has at least `steps` samples before `day`."""
    earlier = monitor.samples().filter(date__lt=day).order_by("-date").values_list("date", flat=True)
    return next(iter(earlier[max(steps, 1) - 1 : max(steps, 1)]), date.min)
