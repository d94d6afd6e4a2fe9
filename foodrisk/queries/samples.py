"""What pages show of samples."""

from foodrisk.domain.hazards import HAZARDS, PANEL
from foodrisk.models import Reading, Sample
from foodrisk.models.samples import hazards_in


def readings_of(sample: Sample) -> list[Reading]:
    """Every value ever reported, by hazard; those that stand come before those that no longer do."""
    places = {code: place for place, code in enumerate(HAZARDS)}
    readings = sample.readings.select_related("upload__user", "upload__key").defer(
        "upload__understanding", "upload__problems", "upload__clashes"
    )
    return sorted(readings, key=lambda r: (places[r.hazard], r.state not in Reading.STANDING, -r.pk))


def untested_hazards(sample: Sample) -> list[str]:
    return [code for code in PANEL if code not in hazards_in(sample.tested_mask)]
