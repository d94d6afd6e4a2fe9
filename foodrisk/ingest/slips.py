"""Points out results that are about 1,000 times off, as a wrong unit makes them. It changes no reading."""

from datetime import date

import numpy as np
import pandas as pd

from foodrisk.domain.limits import shipped_limits
from foodrisk.domain.units import MG_KG, POWERS, UG_KG
from foodrisk.domain.verdicts import Qualifier, applicable_limit
from foodrisk.ingest.cells import Cells, group
from foodrisk.ingest.problems import Problem

# Cereals typically hold a twentieth to a third of the limit for flour. These ratios to that limit lie between the
# typical levels and the same levels slipped by 1,000.
_HIGH_MEDIAN, _LOW_MEDIAN, _HIGH_SINGLE = 20, 0.002, 100
_MOST_SLIPS = 50


def unit_slips(readings: pd.DataFrame) -> list[Problem]:
    measured = np.flatnonzero(readings["qualifier"].to_numpy() == Qualifier.MEASURED.value)
    hazards, units, values = (
        Cells.of(readings[name].to_numpy()[measured]) for name in ("hazard", "reported_unit", "value")
    )
    numbers = values.each(float, float)
    kinds, examples = group(hazards.codes, units.codes)
    slips = []

    def slip(code: str, place: int, other: str) -> Problem:
        reading = readings.iloc[measured[place]]
        params = {"hazard": reading["hazard"], "unit": reading["reported_unit"], "other": other}
        return Problem(code, params, reading["sheet"], int(reading["row"]), reading["column"], reading["reported"])

    for kind, example in enumerate(examples):
        limit = applicable_limit(shipped_limits(), "wheat_flour", hazards[example], date.max)
        if limit is None or units[example] not in POWERS:
            continue
        places = np.flatnonzero(kinds == kind)
        ratios = numbers[places] / float(limit.value)
        is_large_unit = POWERS[units[example]] >= POWERS[MG_KG]
        if is_large_unit and np.median(ratios) >= _HIGH_MEDIAN:
            slips.append(slip("slip_high", places[ratios.argmax()], UG_KG))
        elif not is_large_unit and np.median(ratios) <= _LOW_MEDIAN:
            slips.append(slip("slip_low", places[ratios.argmin()], MG_KG))
        else:
            slips += [slip("slip_single", place, "") for place in places[ratios >= _HIGH_SINGLE][:_MOST_SLIPS]]
    return slips[:_MOST_SLIPS]
