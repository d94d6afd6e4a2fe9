"""What part of a file would do to a dataset. Nothing is written here, so previews and imports share it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from foodrisk.actions.appraisal import appraise
from foodrisk.actions.details import contradiction
from foodrisk.domain.limits import LimitTable
from foodrisk.ingest import Batch, Problem
from foodrisk.models import Dataset, Reading, Sample, Upload
from foodrisk.queries.records import DETAILS, REPORTED, Details, Records, load_records

# Each part is one transaction, short enough that sign-ins and reviews do not notice the wait.
PART_SAMPLES = 4000
COUNTS = (
    *("samples", "new_samples", "failed_samples", "readings"),
    *("new", "unchanged", "conflicting", "superseding", "clashing"),
)


@dataclass(frozen=True)
class Part:
    """Whole samples of a file, with their readings."""

    end: int
    samples: pd.DataFrame
    readings: pd.DataFrame


@dataclass(frozen=True)
class Merge:
    before: Records
    after: Records
    counts: Counter[str]
    clashes: list[Problem]


def parts_of(batch: Batch, start: int = 0) -> Iterator[Part]:
    order = np.argsort(batch.readings["sample"].to_numpy(), kind="stable")
    owners = batch.readings["sample"].to_numpy()[order]
    for first in range(start, len(batch.samples), PART_SAMPLES):
        end = min(first + PART_SAMPLES, len(batch.samples))
        samples = batch.samples.iloc[first:end].reset_index(drop=True).rename(columns={"sample_id": "code"})
        for name in ("date", "production_date"):
            samples[name] = samples[name].dt.strftime("%Y-%m-%d").fillna("")
        low, high = np.searchsorted(owners, [first, end])
        readings = batch.readings.iloc[order[low:high]][["sample", *REPORTED]].reset_index(drop=True)
        yield Part(end, samples, readings.assign(sample=readings["sample"] - first))


def merge(upload: Upload, part: Part, limits: LimitTable) -> Merge:
    # Asked by code alone: told the dataset too, PostgreSQL reads all of one that has grown since it last took stock.
    known = Sample.objects.filter(code__in=part.samples["code"].tolist()).values_list("id", "dataset_id")
    dataset_id = Dataset.objects.filter(slug=upload.dataset_slug).values_list("id", flat=True).first()
    ids = [pk for pk, held_in in known if held_in == dataset_id]
    before = load_records(ids) if ids else _nothing_stored()
    stored = appraise(before, limits) if ids else before
    upload_id = upload.pk or 0

    position = pd.Index(stored.samples["code"]).get_indexer(pd.Index(part.samples["code"]))
    fresh = position < 0
    position[fresh] = len(stored.samples) + np.arange(fresh.sum())
    resent = np.isin(position, stored.readings.loc[stored.readings["upload_id"].isin(_twins(upload)), "sample"])
    mentions, clashes = _compare_details(upload, stored, part.samples[~fresh & ~resent], position)
    refused = np.isin(np.arange(len(position)), list(clashes))

    owner = part.readings["sample"].to_numpy()
    taken = ~(resent | refused)[owner]
    incoming = part.readings[taken].assign(sample=position[owner[taken]], id=0, upload_id=upload_id)
    incoming["corrects"] = _corrects(upload, stored, incoming)

    joined = replace(
        stored,
        samples=_append(stored.samples, part.samples.loc[fresh, ["code", *DETAILS]].assign(id=0)),
        readings=_append(stored.readings, incoming),
        mentions=mentions,
        corrections=stored.corrections | ({upload_id} if upload.correction else set()),
    )
    after = appraise(joined, limits)
    counts = _count_readings(stored, after)
    counts.update(
        new_samples=int(fresh.sum()),
        failed_samples=int((after.samples["verdict"].to_numpy()[position[~refused]] == "fail").sum()),
        unchanged=int(resent[owner].sum()),
        clashing=int(refused[owner].sum()),
    )
    rows = part.readings.loc[refused[owner], ["sample", "sheet", "row"]].drop_duplicates()
    problems = [replace(clashes[sample], sheet=sheet, row=int(row)) for sample, sheet, row in rows.to_numpy()]
    return Merge(before, after, counts, problems)


@cache
def _nothing_stored() -> Records:
    return load_records([])


def _twins(upload: Upload) -> list[int]:
    """The uploads of the very same file, read the same way. What they stored is not stored again."""
    twins = [] if upload.correction else [twin.pk for twin in upload.twins()]
    return [upload.pk or 0, *twins]


def _compare_details(
    upload: Upload, stored: Records, given: pd.DataFrame, position: np.ndarray
) -> tuple[dict[int, dict[int | None, Details]], dict[int, Problem]]:
    """The mentions after this upload, and the problem of each given sample that contradicts the stored one."""
    mentions = dict(stored.mentions)
    clashes: dict[int, Problem] = {}
    if given.empty:
        return mentions, clashes
    held = stored.samples.iloc[position[given.index]]
    for index, code, withdrawn, old, new in zip(
        given.index, given["code"], held["withdrawn"], _details(held), _details(given), strict=True
    ):
        place = int(position[index])
        field = None if withdrawn or upload.correction else contradiction(old, new)
        if field:
            params = {"sample": code, "field": field, "stored": old[field], "given": new[field]}
            clashes[index] = Problem(code="sample_clash", params=params, text=code)
        elif old != new or place in mentions:
            mentions[place] = mentions.get(place, {None: old}) | {upload.pk or 0: new}
    return mentions, clashes


def _details(samples: pd.DataFrame) -> Iterator[Details]:
    columns = [samples[name].tolist() for name in DETAILS]
    return (dict(zip(DETAILS, values, strict=True)) for values in zip(*columns, strict=True))


def _corrects(upload: Upload, stored: Records, incoming: pd.DataFrame) -> np.ndarray:
    """Which incoming readings of a correction replace something. A second one in the same file is a conflict."""
    if not upload.correction or incoming.empty:
        return np.zeros(len(incoming), dtype=bool)
    state = stored.readings["state"]
    first = ~incoming.duplicated(["sample", "hazard"]).to_numpy()
    # A slip of the finger must not wipe out a failure, so an unreadable result only conflicts with it.
    readable = ((incoming["qualifier"] != "no_value") | (incoming["reported_verdict"] != "")).to_numpy()
    settled = stored.readings[state == Reading.State.CURRENT.value]
    return (
        first
        & readable
        & _among(incoming, stored.readings[state.isin(Reading.STANDING)])
        & ~_among(incoming, settled, "qualifier", "value", "reported_verdict")
    )


def _count_readings(stored: Records, after: Records) -> Counter[str]:
    incoming = after.readings.iloc[len(stored.readings) :]
    state = incoming["state"].to_numpy()
    live = stored.readings[stored.readings["state"] != Reading.State.WITHDRAWN.value]
    conflicting = state == Reading.State.CONFLICT.value
    superseding = (state == Reading.State.CURRENT.value) & _among(incoming, live)
    unchanged = (state == Reading.State.REPEAT.value) | (
        (state == Reading.State.SUPERSEDED.value) & _among(incoming, live, "qualifier", "value")
    )
    new = ~(conflicting | superseding | unchanged)
    outcomes = {"new": new, "unchanged": unchanged, "conflicting": conflicting, "superseding": superseding}
    return Counter({name: int(chosen.sum()) for name, chosen in outcomes.items()})


def _among(readings: pd.DataFrame, others: pd.DataFrame, *columns: str) -> np.ndarray:
    """Which readings match one of the others in sample, hazard and `columns`."""
    if readings.empty or others.empty:
        return np.zeros(len(readings), dtype=bool)
    key = ["sample", "hazard", *columns]
    return pd.MultiIndex.from_frame(readings[key]).isin(pd.MultiIndex.from_frame(others[key]))


def _append(stored: pd.DataFrame, incoming: pd.DataFrame) -> pd.DataFrame:
    if stored.empty:
        return incoming.reset_index(drop=True)
    return stored if incoming.empty else pd.concat([stored[incoming.columns], incoming], ignore_index=True)
