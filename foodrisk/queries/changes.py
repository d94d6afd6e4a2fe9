"""What has changed since a place in the order of writes.

A row is listed once, at the revision that last changed it, so following the feed to its end always gives today's
state. Revisions commit in order (see actions.ledger.writing), so nothing can appear behind a reader.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from foodrisk.models import Alert, AuditEntry, Reading, Revision, Sample

TYPES = ("dataset_removed", "upload_withdrawn", "sample", "alert")


class Place(NamedTuple):
    revision: int = 0
    type: int = 0  # in TYPES
    id: int = 0


class Change(NamedTuple):
    place: Place
    subject: Any


class Changes(NamedTuple):
    changes: list[Change]
    place: Place
    more: bool


class PlaceAhead(Exception):
    """The place lies beyond the last write: it is another installation's, or a backup has been restored."""


def changes_after(place: Place, slugs: Collection[str], most: int) -> Changes:
    """Of the datasets named, or of all. Each sample has its `listed_readings`."""
    # Read first: a row that is written between the queries below then waits for the next call, and is not skipped.
    latest = Revision.latest()
    caught_up = Place(latest + 1)
    if place > caught_up:
        raise PlaceAhead
    found = sorted(
        Place(revision, rank, pk)
        for rank, rows in enumerate(_sources(slugs))
        for revision, pk in _after(rows, place, rank, latest, most)
    )
    more = len(found) > most
    return Changes(_load(found[:most]), found[most - 1] if more else caught_up, more)


def _sources(slugs: Collection[str]) -> list[QuerySet[Any]]:
    entries = AuditEntry.objects.filter(dataset_slug__in=slugs) if slugs else AuditEntry.objects.all()
    within = {"dataset__slug__in": slugs} if slugs else {}
    return [
        entries.filter(action=AuditEntry.Action.DATASET_REMOVED),
        entries.filter(action=AuditEntry.Action.UPLOAD_WITHDRAWN),
        Sample.objects.filter(**within).select_related("dataset"),
        Alert.objects.filter(**within).select_related("dataset", "assignee").defer("evidence"),
    ]


def _after(rows: QuerySet[Any], place: Place, rank: int, latest: int, most: int) -> list[tuple[int, int]]:
    rows = rows.filter(revision__range=(place.revision + (rank < place.type), latest))
    if rank == place.type:
        rows = rows.exclude(revision=place.revision, id__lte=place.id)
    return list(rows.order_by("revision", "id").values_list("revision", "id")[: most + 1])


def _load(places: list[Place]) -> list[Change]:
    """A row that has changed again meanwhile comes in its newer state, and once more later; a deleted one, not."""
    subjects = [
        rows.in_bulk([place.id for place in places if place.type == rank]) for rank, rows in enumerate(_sources(()))
    ]
    # A value that was only reported again changes nothing, so it moves no revision and is left out.
    readings = Reading.objects.exclude(state=Reading.State.REPEAT).order_by("id")
    samples = list(subjects[TYPES.index("sample")].values())
    prefetch_related_objects(samples, Prefetch("readings", readings, "listed_readings"))
    return [Change(place, subjects[place.type][place.id]) for place in places if place.id in subjects[place.type]]
