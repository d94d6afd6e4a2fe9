"""What an exceedance alert says of a failing sample, with or without a database."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd

from foodrisk.series import floats


@dataclass(frozen=True)
class Exceedance:
    sample: int
    findings: dict[str, Any]  # fields of an alert


def find_exceedances(samples: pd.DataFrame, readings: pd.DataFrame) -> Iterator[Exceedance]:
    """`samples` has code, food and an ISO date; `readings` are judged and settled."""
    failing = readings[(readings["verdict"] == "fail") & readings["state"].isin(("current", "conflict"))]
    failing = failing.assign(ratio=floats(failing["value"]) / floats(failing["limit"]))
    failing = failing.fillna({"ratio": 0}).sort_values(["sample", "ratio"], ascending=[True, False])
    columns = ["sample", "ratio", "state", "hazard", "qualifier", "value", "limit", "standard"]
    codes, foods, days = (samples[name].tolist() for name in ("code", "food", "date"))
    for sample, group in groupby(failing[columns].to_dict("records"), itemgetter("sample")):
        worst_first = list(group)
        facts = {
            "sample": codes[sample],
            "food": foods[sample],
            "date": days[sample],
            "readings": [
                {name: reading[name] for name in columns[3:]} | {"conflict": reading["state"] == "conflict"}
                for reading in worst_first
            ],
        }
        day = date.fromisoformat(days[sample])
        findings = {
            "food": foods[sample],
            "start": day,
            "end": day,
            "hazards": list(dict.fromkeys(reading["hazard"] for reading in worst_first)),
            "severity": worst_first[0]["ratio"] or None,
            "facts": facts,
        }
        yield Exceedance(sample, findings)
