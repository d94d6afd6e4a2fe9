"""The queue of alerts, and the samples behind one."""

from collections import Counter
from itertools import groupby
from typing import Any

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet

from foodrisk.models import Alert, Dataset, Reading, Role, Sample, User
from foodrisk.models.samples import RATIO_FIELDS

UNFINISHED = Q(status__in=(Alert.Status.OPEN, Alert.Status.ACKNOWLEDGED))
LEGAL = Q(kind=Alert.Kind.EXCEEDANCE)
# Old when it was raised, and nobody has taken it up since.
HISTORY = Q(backfilled=True, reviewed=False)
PEERS_EACH_SIDE = 120


def queue(alerts: QuerySet[Alert]) -> QuerySet[Alert]:
    """Loaded history comes last, so that it cannot bury this week; otherwise exceedances first, then the newest."""
    marked = alerts.annotate(old=ExpressionWrapper(HISTORY, BooleanField())).alias(legal=LEGAL)
    return marked.order_by("old", "-legal", "-end", "-id")


def count_unfinished(alerts: QuerySet[Alert]) -> dict[str, int]:
    groups = {"legal": LEGAL & ~HISTORY, "statistical": ~LEGAL & ~HISTORY}
    groups |= {"old_legal": LEGAL & HISTORY, "old_statistical": ~LEGAL & HISTORY}
    counts = alerts.filter(UNFINISHED).aggregate(**{f"n_{name}": Count("id", filter=q) for name, q in groups.items()})
    return {name: counts[f"n_{name}"] for name in groups}


def assignable_users() -> QuerySet[User]:
    writers = Q(role__in=(Role.INSPECTOR, Role.ADMIN)) | Q(is_superuser=True)
    return User.objects.filter(writers, is_active=True).order_by("username")


def peers_of(sample: Sample) -> list[dict[str, Any]]:
    """A sample and its neighbours in time, of the same food, oldest first."""
    fields = ("id", "code", "date", "producer", "failed_mask", *RATIO_FIELDS.values())
    series = Sample.objects.standing().filter(dataset_id=sample.dataset_id, food=sample.food).exclude(pk=sample.pk)
    before = series.filter(date__lte=sample.date).order_by("-date").values(*fields)[:PEERS_EACH_SIDE]
    after = series.filter(date__gt=sample.date).order_by("date").values(*fields)[:PEERS_EACH_SIDE]
    return [*reversed(before), {name: getattr(sample, name) for name in fields}, *after]


def episode_samples(alert: Alert) -> list[Sample]:
    """Those of a statistical alert's episode, highest score first, each with its `score`."""
    evidence = alert.evidence
    steps = slice(evidence["first"], evidence["last"] + 1)
    scores = dict(zip(evidence["sample_ids"][steps], evidence["scores"][steps], strict=True))
    samples = list(Sample.objects.filter(pk__in=scores))
    for sample in samples:
        sample.score = scores[sample.pk]  # type: ignore[attr-defined]
    return sorted(samples, key=lambda sample: -(scores[sample.pk] or 0))


def commonest(samples: list[Sample], field: str, most: int = 5) -> list[tuple[str, int]]:
    return Counter(name for sample in samples if (name := getattr(sample, field))).most_common(most)


def other_failures(sample: Sample, dataset: Dataset) -> int:
    """How often the sample's producer has failed besides, in real data or in the sample's own simulated dataset."""
    if not sample.producer:
        return 0
    scope = Q(dataset=dataset) if dataset.simulated else Q(dataset__simulated=False)
    return (
        Sample.objects.standing().filter(scope, producer=sample.producer, verdict="fail").exclude(pk=sample.pk).count()
    )


def sources_of(readings: QuerySet[Reading]) -> dict[str, Any]:
    """What a dossier cites: the `files` that some readings came from, with their rows, and the `standards`."""
    files: dict[tuple[int, str], dict[str, Any]] = {}
    standards = set()
    columns = ("upload_id", "upload__name", "upload__sha256", "sheet", "row", "standard")
    for upload, name, sha256, sheet, row, standard in readings.order_by("upload_id").values_list(*columns):
        file = {"id": upload, "name": name, "sha256": sha256, "sheet": sheet, "rows": set()}
        files.setdefault((upload, sheet), file)["rows"].add(row)
        standards.add(standard)
    cited = [file | {"rows": _runs(sorted(file["rows"]))} for file in files.values()]
    return {"files": cited, "standards": sorted(filter(None, standards))}


def _runs(rows: list[int]) -> str:
    """[2, 3, 4, 9] reads "2–4, 9"."""
    runs = ([row for _place, row in run] for _gap, run in groupby(enumerate(rows), lambda item: item[1] - item[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
