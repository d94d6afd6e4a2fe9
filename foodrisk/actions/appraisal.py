"""Everything that follows from a sample's history, worked out afresh: details, verdicts, states and summary.

Imports, withdrawals and new editions all change the history and then come here, so they cannot disagree.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from foodrisk.actions.details import fold
from foodrisk.domain.limits import LimitTable
from foodrisk.ingest import judge_readings, settle
from foodrisk.models import Reading
from foodrisk.models.samples import HAZARD_BITS, RATIO_FIELDS, SEARCHED, searchable
from foodrisk.queries.records import DETAILS, Records
from foodrisk.series import floats


def appraise(records: Records, limits: LimitTable) -> Records:
    live = ~records.readings["upload_id"].isin(records.void_uploads).to_numpy()
    samples = _with_joined_details(records, live)
    dated = samples.assign(**{name: _days(samples[name]) for name in ("date", "production_date")})

    readings = records.readings.assign(**judge_readings(dated, records.readings, limits))
    states, verdicts = settle(dated, readings[live])
    state = np.full(len(readings), Reading.State.WITHDRAWN.value, dtype=object)
    state[live] = np.asarray(states, dtype=object)
    readings["state"] = state

    texts = [searchable("\n".join(names)) for names in zip(*(samples[name].tolist() for name in SEARCHED), strict=True)]
    samples = samples.assign(**verdicts[["verdict", "judged"]], **_summary(len(samples), readings), search_text=texts)
    return replace(records, samples=samples, readings=readings)


def _days(texts: pd.Series) -> np.ndarray:
    return np.array(texts.tolist(), dtype="datetime64[D]").astype("datetime64[s]")


def _with_joined_details(records: Records, live: np.ndarray) -> pd.DataFrame:
    sources = records.readings.loc[live, ["sample", "upload_id"]]
    sources = sources[sources["sample"].isin(records.mentions)].drop_duplicates()
    accounts: dict[int, list] = {}
    for position, upload in sources.itertuples(index=False):
        mentions = records.mentions[position]
        accounts.setdefault(position, []).append((mentions.get(upload, mentions[None]), upload in records.corrections))
    if not accounts:
        return records.samples
    samples = records.samples.copy()
    joined = pd.DataFrame([fold(found) for found in accounts.values()])
    for name in DETAILS:
        values = samples[name].to_numpy(dtype=bool if name == "notice" else object, copy=True)
        values[list(accounts)] = joined[name].to_numpy()
        samples[name] = values
    return samples


def _summary(size: int, readings: pd.DataFrame) -> dict[str, np.ndarray]:
    standing = readings[readings["state"].isin(Reading.STANDING)]
    sample = standing["sample"].to_numpy()
    place = pd.Index(list(HAZARD_BITS)).get_indexer(pd.Index(standing["hazard"]))
    conflict = (standing["state"] == Reading.State.CONFLICT.value).to_numpy()
    failed, passed = ((standing["verdict"] == verdict).to_numpy() for verdict in ("fail", "pass"))

    def mask(chosen: np.ndarray) -> np.ndarray:
        bits = np.zeros(size, dtype=np.int64)
        np.bitwise_or.at(bits, sample[chosen], 1 << place[chosen])
        return bits

    measured = standing["qualifier"].isin(Reading.MEASURED).to_numpy()
    ratio = np.where(measured, floats(standing["value"]) / floats(standing["limit"]), np.nan)
    ratios = np.full((size, len(HAZARD_BITS)), np.nan)
    np.fmax.at(ratios, (sample, place), ratio)

    count = np.bincount(sample, minlength=size)
    return {
        "withdrawn": count == 0,
        "in_conflict": mask(conflict) > 0,
        "reading_count": count,
        "tested_mask": mask(np.ones(len(sample), dtype=bool)),
        "judged_mask": mask(failed | (passed & ~conflict)),
        "failed_mask": mask(failed),
        "peak_ratio": np.fmax.reduce(ratios, axis=1),
        **dict(zip(RATIO_FIELDS.values(), ratios.T, strict=True)),
    }
