"""What a file yields, and how it was understood."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foodrisk.ingest.problems import ColumnReport, Problem
from foodrisk.ingest.slips import unit_slips

_MOST_NAMES = 500


@dataclass
class Batch:
    """`readings["sample"]` is a position in `samples`. Both frames are in the order of the file."""

    samples: pd.DataFrame
    readings: pd.DataFrame
    problems: list[Problem]
    columns: list[ColumnReport]
    signature: str
    """A hash of the headers, to remember a mapping by."""
    facts: dict[str, Any]

    def understanding(self) -> dict[str, Any]:
        """How the file was read, ready for JSON."""
        foods = (
            self.samples.groupby(["food_name", "food"], sort=False).size().sort_values(ascending=False, kind="stable")
        )
        return {
            "version": 1,
            **self.facts,
            "columns": [column.to_json() for column in self.columns],
            "foods": [
                {"name": name, "food": food, "samples": int(count)}
                for name, food, count in foods.head(_MOST_NAMES).reset_index().to_numpy()
            ],
            "unit_slips": [slip.to_json() for slip in unit_slips(self.readings)],
            "samples": len(self.samples),
            "readings": len(self.readings),
            "retests": int(np.sum(self.readings["retest"])),
        }
