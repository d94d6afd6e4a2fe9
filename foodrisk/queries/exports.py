"""Filtered views as tables for a spreadsheet. Rows are made as they are asked for, so any size can be streamed."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import override

from foodrisk.domain.foods import FOODS
from foodrisk.ingest import export_row
from foodrisk.models import Alert, Reading, Sample
from foodrisk.queries.records import DETAILS

SAMPLES_AT_ONCE = 2000
READING_FIELDS = (
    *("sample_id", "hazard", "qualifier", "value", "verdict", "limit", "standard", "note"),
    *("reported", "reported_unit", "reported_verdict", "reported_limit", "retest"),
)


def reading_rows(
    samples: QuerySet[Sample], language: str, readings: QuerySet[Reading] | None = None
) -> Iterator[list[Any]]:
    """A row under `ingest.export_header` for each of the samples' standing readings, or each of some `readings`."""
    readings = Reading.objects.standing() if readings is None else readings
    ids = list(samples.order_by("date", "id").values_list("id", flat=True))
    for start in range(0, len(ids), SAMPLES_AT_ONCE):
        some = ids[start : start + SAMPLES_AT_ONCE]
        details = {
            row["id"]: row for row in Sample.objects.filter(pk__in=some).values("id", *DETAILS, sample_id=F("code"))
        }
        places = {pk: place for place, pk in enumerate(some)}
        found = sorted(
            readings.filter(sample_id__in=some).order_by("id").values(*READING_FIELDS),
            key=lambda r: places[r["sample_id"]],
        )
        # A streamed response is read after its request's language may have been left.
        with override(language):
            rows = [export_row(details[reading["sample_id"]], reading, language, _) for reading in found]
        yield from rows


def alert_table(alerts: QuerySet[Alert]) -> tuple[list[str], list[list[Any]]]:
    header = [
        *("#", _("Dataset"), _("Simulated"), _("Legal or statistical"), _("Kind"), _("From"), _("To"), _("Food")),
        *(_("Hazards"), _("What happened"), _("Sample"), _("Producer"), _("Region")),
        *(_("Status"), _("Resolution"), _("Assignee"), _("Due")),
    ]
    rows = [
        [
            *(alert.pk, alert.dataset.name, _("Yes") if alert.dataset.simulated else _("No")),
            _("Legal finding") if alert.is_legal else _("Statistical warning"),
            *(
                alert.get_kind_display(),
                alert.start,
                alert.end,
                _(FOODS[alert.food]),
                ", ".join(alert.hazards),
                alert.summary,
            ),
            *((sample.code, sample.producer, sample.region) if (sample := alert.sample) else ("", "", "")),
            *(alert.get_status_display(), alert.get_resolution_display(), str(alert.assignee or ""), alert.due),
        ]
        for alert in alerts.select_related("dataset", "assignee", "sample").iterator()
    ]
    return header, rows
