"""Writing the difference between stored records and their new appraisal, with all that must follow from it."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from foodrisk.actions.alerts import reconcile
from foodrisk.actions.bulk import insert_rows, update_rows
from foodrisk.actions.ledger import entry
from foodrisk.actions.monitors import mark_stale
from foodrisk.exceedances import Exceedance, find_exceedances
from foodrisk.models import Actor, Alert, AuditEntry, Mention, Reading, Sample
from foodrisk.queries.records import DETAILS, JUDGEMENT, REPORTED, SUMMARY, Records


def store(before: Records, after: Records, *, dataset_id: int, revision: int, actor: Actor, **cause: Any) -> None:
    """Call it inside `writing`. `cause` is the reason and the upload that the samples' audit entries cite."""
    known, known_readings = len(before.samples), len(before.readings)
    owner = after.readings["sample"].to_numpy()
    restated = np.flatnonzero(differing(before.readings, after.readings, JUDGEMENT))
    touched = np.ones(len(after.samples), dtype=bool)
    touched[:known] = differing(before.samples, after.samples, [*DETAILS, *SUMMARY])
    touched[owner[restated]] = True
    touched[owner[known_readings:][after.readings["state"].to_numpy()[known_readings:] != Reading.State.REPEAT]] = True
    changed = np.flatnonzero(touched[:known])

    rows = after.samples[["id", "code", *DETAILS, *SUMMARY]].assign(dataset_id=dataset_id, revision=revision)
    rows["production_date"] = pd.Series([day or None for day in rows["production_date"]], dtype=object)
    update_rows(Sample, rows.iloc[changed].drop(columns=["code", "dataset_id"]))
    last_id = Sample.objects.order_by("-id").values_list("id", flat=True).first() or 0
    insert_rows(Sample, rows.iloc[known:].drop(columns="id"))
    # Writers take turns, so the ids after the last one are these rows', in order.
    new_ids = Sample.objects.filter(id__gt=last_id).order_by("id").values_list("id", flat=True)
    ids = np.array([*before.samples["id"], *new_ids], dtype=np.int64)

    update_rows(Reading, after.readings.iloc[restated][["id", *JUDGEMENT]])
    incoming = after.readings.iloc[known_readings:][["upload_id", "corrects", *REPORTED, *JUDGEMENT]]
    insert_rows(Reading, incoming.assign(sample_id=ids[owner[known_readings:]]))
    Mention.objects.bulk_create(
        Mention(sample_id=ids[position], upload_id=upload, details=details)
        for position, mentions in after.mentions.items()
        for upload, details in mentions.items()
        if upload not in before.mentions.get(position, {})
    )

    _follow_with_alerts(after, ids, touched, known, dataset_id, revision)
    AuditEntry.objects.bulk_create(
        entry(
            actor, AuditEntry.Action.SAMPLE_CHANGED, sample_id=ids[place], details=details, revision=revision, **cause
        )
        for place, details in _changes(before, after, changed, restated).items()
    )
    moved = before.samples.iloc[changed], rows[touched]
    days = {pair for frame in moved for pair in zip(frame["food"].tolist(), frame["date"].tolist(), strict=True)}
    first_days = dict(sorted(days, reverse=True))
    mark_stale(dataset_id, {food: date.fromisoformat(day) for food, day in first_days.items()}, revision)


def differing(before: pd.DataFrame, after: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Which stored rows have another value in any of the columns."""
    old, new = before[columns].to_numpy(dtype=object), after.iloc[: len(before)][columns].to_numpy(dtype=object)
    return ((old != new) & ~(pd.isna(old) & pd.isna(new))).any(axis=1)


def _follow_with_alerts(
    after: Records, ids: np.ndarray, touched: np.ndarray, known: int, dataset_id: int, revision: int
) -> None:
    stored = {
        alert.sample_id: alert for alert in Alert.objects.filter(sample_id__in=ids[:known][touched[:known]].tolist())
    }
    found = {
        int(ids[exceedance.sample]): exceedance
        for exceedance in find_exceedances(after.samples, after.readings)
        if touched[exceedance.sample]
    }

    def alert_for(sample_id: int, exceedance: Exceedance) -> Alert:
        return Alert(
            dataset_id=dataset_id, sample_id=sample_id, kind=Alert.Kind.EXCEEDANCE.value, **exceedance.findings
        )

    pairs = [(stored.pop(sample_id, None), alert_for(sample_id, exceedance)) for sample_id, exceedance in found.items()]
    reconcile([*pairs, *((alert, None) for alert in stored.values())], revision)


def _changes(before: Records, after: Records, changed: np.ndarray, restated: np.ndarray) -> dict[int, dict[str, Any]]:
    """For each changed sample: its `fields` and `readings` as [before, after], and the hazards `added`."""
    if not len(changed):
        return {}
    changes: dict[int, dict[str, Any]] = {int(place): {"fields": {}, "readings": [], "added": []} for place in changed}
    for name in ("verdict", "withdrawn", *DETAILS):
        old, new = (records.samples[name].iloc[changed].tolist() for records in (before, after))
        for change, was, now in zip(changes.values(), old, new, strict=True):
            if was != now:
                change["fields"][name] = [was, now]
    old_rows = before.readings.iloc[restated][["sample", "id", "hazard", *JUDGEMENT]].to_numpy(dtype=object)
    new_rows = after.readings.iloc[restated][JUDGEMENT].to_numpy(dtype=object)
    for (place, reading, hazard, *was), now in zip(old_rows, new_rows, strict=True):
        moved = {name: [a, b] for name, a, b in zip(JUDGEMENT, was, now, strict=True) if a != b}
        changes[place]["readings"].append({"id": reading, "hazard": hazard, **moved})
    incoming = after.readings.iloc[len(before.readings) :]
    for place, hazard, state in incoming[["sample", "hazard", "state"]].to_numpy(dtype=object):
        if place in changes and state != Reading.State.REPEAT:
            changes[place]["added"].append(hazard)
    return changes
