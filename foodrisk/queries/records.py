"""Stored samples with their whole history, as tables that can be judged in bulk."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from django.db import connection
from django.db.models import QuerySet

from foodrisk.models import Mention, Reading, Sample, Upload
from foodrisk.models.samples import RATIO_FIELDS

Details = dict[str, Any]

TEXT_DETAILS = ["region", "stage", "producer", "business", "lot", "laboratory", "temperature", "humidity", "packaging"]
DETAILS = ["date", "date_kind", "production_date", "food", "food_name", *TEXT_DETAILS, "notice"]
RATIOS = ["peak_ratio", *RATIO_FIELDS.values()]
SUMMARY = [
    *("withdrawn", "verdict", "in_conflict", "reading_count", "judged", "tested_mask", "judged_mask", "failed_mask"),
    *("search_text", *RATIOS),
]
REPORTED = [
    *("sheet", "row", "column", "reported", "reported_unit", "reported_verdict", "reported_limit", "retest"),
    *("hazard", "qualifier", "value"),
]
JUDGEMENT = ["limit", "standard", "verdict", "note", "state"]

SAMPLE_COLUMNS = ["id", "dataset_id", "code", *DETAILS, *SUMMARY]
READING_COLUMNS = ["id", "sample_id", "upload_id", "corrects", *REPORTED, *JUDGEMENT]


@dataclass(frozen=True)
class Records:
    """Rows not yet stored come last and have the id 0. Dates are ISO text, and a missing one is empty."""

    samples: pd.DataFrame
    readings: pd.DataFrame  # in order of arrival; `sample` is a position in `samples`
    mentions: dict[int, dict[int | None, Details]] = field(default_factory=dict)  # by position, then by upload
    void_uploads: frozenset[int] = frozenset()
    corrections: frozenset[int] = frozenset()


def load_records(sample_ids: Collection[int]) -> Records:
    samples = frame_of(Sample.objects.filter(pk__in=sample_ids).order_by("id"), SAMPLE_COLUMNS)
    samples = samples.astype(
        dict.fromkeys(RATIOS, float) | dict.fromkeys(("notice", "withdrawn", "in_conflict"), bool) | {"id": int}
    )
    for name in ("date", "production_date"):
        samples[name] = pd.Series([day.isoformat() if day else "" for day in samples[name]], dtype=object)
    positions = pd.Index(samples["id"])

    readings = frame_of(Reading.objects.filter(sample_id__in=sample_ids).order_by("id"), READING_COLUMNS)
    readings = readings.astype(
        dict.fromkeys(("id", "sample_id", "upload_id", "row"), int) | {"retest": bool, "corrects": bool}
    )
    readings["sample"] = positions.get_indexer(pd.Index(readings.pop("sample_id")))

    mentions: dict[int, dict[int | None, Details]] = {}
    position_of = dict(zip(positions, range(len(positions)), strict=True))
    for mention in Mention.objects.filter(sample_id__in=sample_ids):
        mentions.setdefault(position_of[mention.sample_id], {})[mention.upload_id] = mention.details

    uploads = Upload.objects.filter(pk__in=readings["upload_id"].unique().tolist())
    return Records(
        samples,
        readings,
        mentions,
        void_uploads=frozenset(uploads.filter(status__in=Upload.VOID).values_list("id", flat=True)),
        corrections=frozenset(uploads.exclude(correction="").values_list("id", flat=True)),
    )


def frame_of(rows: QuerySet[Any], columns: list[str]) -> pd.DataFrame:
    """The columns as the database driver gives them, without Django's conversion of each row."""
    if not rows.exists():
        return pd.DataFrame(columns=columns, dtype=object)
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        return pd.DataFrame(cursor.fetchall(), columns=columns, dtype=object)
