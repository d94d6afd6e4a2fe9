"""Failure rates of one period beside those of the period before. Tables are those of `mirror.table_of`."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foodrisk.models.samples import HAZARD_BITS
from foodrisk.queries.rates import Rate
from foodrisk.queries.tallies import overall_rate, rates_by

NOTHING = Rate(0, 0)


@dataclass(frozen=True)
class Comparison:
    """`name` is a food, hazard, region or stage; it is empty for the samples that state none."""

    name: str
    rate: Rate
    before: Rate

    @property
    def change(self) -> str | None:
        """`higher`, `lower` or `unclear`; None unless both periods have judged samples."""
        if not (self.rate.judged and self.before.judged):
            return None
        if clearly_higher(self.rate, self.before):
            return "higher"
        return "lower" if clearly_higher(self.before, self.rate) else "unclear"


def clearly_higher(rate: Rate, other: Rate) -> bool:
    """Whether Newcombe's 95% interval for the difference of two rates lies wholly above zero."""
    if rate.value is None or other.value is None or rate.interval is None or other.interval is None:
        return False
    return rate.value - other.value > math.hypot(rate.value - rate.interval[0], other.interval[1] - other.value)


def hazard_rates(table: pd.DataFrame) -> dict[str, Rate]:
    market = ~table["notice"].to_numpy()
    failed, judged = (table[name].to_numpy()[market] for name in ("failed_mask", "judged_mask"))
    rates = {
        code: Rate(int(np.count_nonzero(failed & bit)), int(np.count_nonzero(judged & bit)))
        for code, bit in HAZARD_BITS.items()
    }
    return {code: rate for code, rate in rates.items() if rate.judged}


def compare(table: pd.DataFrame, earlier: pd.DataFrame, by: str) -> list[Comparison]:
    """By `hazard`, `food`, `region` or `stage`. Empty where no sample states one."""
    now, before = (hazard_rates(part) if by == "hazard" else _rates(part, by) for part in (table, earlier))
    names = sorted(now | before, key=lambda name: not name)
    return [Comparison(name, now.get(name, NOTHING), before.get(name, NOTHING)) for name in names] if any(names) else []


def _rates(table: pd.DataFrame, column: str) -> dict[str, Rate]:
    rates, whole = dict(rates_by(table, column)), overall_rate(table)
    unstated = Rate(
        whole.failed - sum(rate.failed for rate in rates.values()),
        whole.judged - sum(rate.judged for rate in rates.values()),
    )
    return rates | {"": unstated} if unstated.judged else rates
