"""Typing in a retest or a correction, and settling a conflict."""

from itertools import groupby
from operator import attrgetter
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foodrisk.charts.names import hazard_name
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.verdicts import Qualifier
from foodrisk.ingest import result_text
from foodrisk.models import Reading, Sample
from foodrisk.models.samples import hazards_in

LONGEST_REASON = 1000


class CorrectionForm(forms.Form):
    hazard = forms.ChoiceField(label=_("Hazard"))
    result = forms.CharField(
        label=_("New result"),
        max_length=60,
        help_text=_("A number in the unit shown, a bound such as <0.01, or ND."),
    )
    reason = forms.CharField(
        label=_("Reason"),
        max_length=LONGEST_REASON,
        help_text=_("For a retest, give the laboratory and its report's number."),
    )

    def __init__(self, data: Any = None, *, sample: Sample) -> None:
        super().__init__(data, initial={"hazard": next(iter(sample.failed_hazards), None)})
        tested = hazards_in(sample.tested_mask)
        self.fields["hazard"].choices = [  # type: ignore[attr-defined]
            (code, f"{code} {hazard_name(code)} ({HAZARDS[code].unit})")
            for code in sorted(HAZARDS, key=lambda code: code not in tested)
        ]


def conflicts_in(readings: list[Reading]) -> list[tuple[str, list[tuple[Reading, str]]]]:
    """For each hazard in conflict, the readings that could stand, each with its result as one would type it."""
    rivals = (r for r in readings if r.state == Reading.State.CONFLICT and r.qualifier != Qualifier.NO_VALUE)
    return [
        (hazard, [(reading, result_text(reading.qualifier, reading.value)) for reading in group])
        for hazard, group in groupby(rivals, attrgetter("hazard"))
    ]
