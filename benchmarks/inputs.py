"""Simulated inspection files of any size, different for every seed."""

from datetime import date

import numpy as np
import pandas as pd

from foodrisk.simulation import HAZARDS, simulate
from foodrisk.simulation.series import Coupling

FOODS = {"wheat flour": 0.7, "wheat": 0.15, "maize flour": 0.1, "rice": 0.05}
FAILING = 0.02


def inspections(samples: int, seed: int, *, days: int = 3650, last_day: date | None = None) -> pd.DataFrame:
    """A province's wide table: ten readings a sample, four foods, 30 regions, 2,000 producers and 2% of failures."""
    rng = np.random.default_rng(seed)
    dates = np.datetime64(last_day or date.today()) - np.sort(rng.integers(days, size=samples))[::-1]
    data = simulate(rng, dates, [Coupling((4, 6), 0.85), Coupling((0, 2), 0.8)])
    table = {
        "sample_id": [f"{seed}-{number:07}" for number in range(samples)],
        "date": dates.astype(str),
        "food": rng.choice(list(FOODS), samples, p=list(FOODS.values())),
        "region": np.char.add("Region ", rng.integers(30, size=samples).astype(str)),
        "stage": rng.choice(["production", "transport", "storage", "retail"], samples),
        "producer": np.char.add("Simulated mill ", rng.integers(2000, size=samples).astype(str)),
    }
    for hazard, values, censored in zip(HAZARDS, data.values.T, data.censored.T, strict=True):
        failing = rng.random(samples) < FAILING / len(HAZARDS)
        values = np.where(failing, hazard.limit * rng.uniform(1.05, 3, samples), values)
        table[f"{hazard.code} ({hazard.unit})"] = [
            f"{'<' * below}{value:.4g}"
            for value, below in zip(values.tolist(), (censored & ~failing).tolist(), strict=True)
        ]
    return pd.DataFrame(table)
