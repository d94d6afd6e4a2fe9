"""Stored codes as words and tags, and the addresses that figures lead to."""

from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from foodrisk.charts.names import SAMPLE_FIELDS, food_name, hazard_name, monitor_name, stage_name
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.verdicts import VERDICTS, explain_note
from foodrisk.models import Alert, AuditEntry, Dataset, Reading, Sample
from foodrisk.models.samples import RATIO_FIELDS
from foodrisk.templatetags.ui import icon

register = template.Library()
for _name in (food_name, hazard_name, monitor_name, stage_name):
    register.filter(_name)

VERDICT_ICONS = {
    "pass": "check-circle-fill",
    "fail": "x-octagon-fill",
    "indeterminate": "question-circle-fill",
    "no_limit": "dash-circle",
}
TAG = '<span class="tag {}">{}{}</span>'


@register.filter
def unit(hazard: str) -> str:
    return HAZARDS[hazard].unit


@register.filter
def peak_hazard(sample: Sample) -> str:
    """The hazard that comes nearest to its limit, or goes furthest past it."""
    ratios = {code: ratio for code, field in RATIO_FIELDS.items() if (ratio := getattr(sample, field)) is not None}
    return max(ratios, key=ratios.__getitem__, default="")


@register.filter
def note_text(note: str) -> str:
    return explain_note(note, _)


@register.filter
def result(reading: Reading) -> str:
    """A reading in its hazard's standard unit."""
    amount = f"{reading.value} {unit(reading.hazard)}"
    if reading.qualifier == "not_detected":
        return _("Not detected (<%(amount)s)") % {"amount": amount} if reading.value else _("Not detected")
    if not reading.value:
        return _("No value")
    return {"below": "<", "above": ">"}.get(reading.qualifier, "") + amount


@register.simple_tag
def verdict_tag(verdict: str) -> SafeString:
    return format_html(TAG, verdict, icon(VERDICT_ICONS[verdict]), _(VERDICTS[verdict]))


@register.simple_tag
def verdict_basis(sample: Sample) -> str:
    """What a sample fails on, or how many hazards its verdict rests on."""
    if sample.verdict == "fail":
        return ", ".join(sample.failed_hazards)
    return ngettext("%(count)s hazard judged", "%(count)s hazards judged", sample.judged) % {"count": sample.judged}


@register.filter
def further_details(sample: Sample) -> list[tuple[Any, str]]:
    names = ("business", "lot", "laboratory", "temperature", "humidity", "packaging")
    return [(SAMPLE_FIELDS[name], getattr(sample, name)) for name in names if getattr(sample, name)]


@register.simple_tag
def kind_tag(alert: Alert) -> SafeString:
    style, symbol = ("legal", "x-octagon-fill") if alert.is_legal else ("statistical", "graph-up-arrow")
    return format_html(TAG, style, icon(symbol), alert.get_kind_display())


@register.simple_tag
def status_tag(thing: Any) -> SafeString:
    """The status of an alert, an upload or a job."""
    label = thing.get_status_display()
    if getattr(thing, "resolution", ""):
        label = f"{label} · {thing.get_resolution_display()}"
    return format_html(TAG, thing.status, "", label)


@register.simple_tag
def simulated_tag(dataset: Dataset | None) -> str:
    return format_html(TAG, "simulated", "", _("Simulated")) if dataset and dataset.simulated else ""


@register.simple_tag
def address(page: str, *bases: dict[str, Any], **filters: Any) -> str:
    """A page's address with filters: those of the `bases`, then the named ones. Empty ones are left out."""
    merged = {name: value for base in (*bases, filters) for name, value in base.items()}
    query = urlencode({name: value for name, value in merged.items() if value not in (None, "")})
    return f"{reverse(page)}?{query}" if query else reverse(page)


@register.simple_tag
def producer_link(producer: str, dataset: Dataset) -> str:
    """A real producer's record spans every real dataset; a simulated one's stays in its own."""
    lead = address("producer", producer=producer, dataset=dataset.slug if dataset.simulated else None)
    return format_html('<a href="{}">{}</a>', lead, producer) if producer else ""


@register.filter
def audit_detail(entry: AuditEntry) -> str:
    """What an entry about an alert or a sample changed."""
    details, action = entry.details, AuditEntry.Action
    if entry.action == action.ALERT_ASSIGNED:
        return details.get("assignee") or _("Nobody")
    if entry.action == action.ALERT_DUE_SET:
        return details.get("due") or _("No due date")
    if entry.action == action.ALERT_CLOSED:
        return str(Alert.Resolution(details["resolution"]).label)
    if entry.action == action.SAMPLE_CHANGED:
        return " ".join(_sample_changes(details))
    return ""


def _sample_changes(details: dict[str, Any]) -> list[str]:
    change = _("%(what)s: %(before)s → %(after)s.")
    changes = [_("New result for %(hazard)s.") % {"hazard": hazard} for hazard in dict.fromkeys(details["added"])]
    for reading in details["readings"]:
        for name in ("state", "standard", "limit", "verdict"):
            if name in reading:
                before, after = (_worded(name, value) for value in reading[name])
                changes.append(change % {"what": reading["hazard"], "before": before, "after": after})
    for name, values in details["fields"].items():
        if name in SAMPLE_FIELDS:
            before, after = (_worded(name, value) for value in values)
            changes.append(change % {"what": SAMPLE_FIELDS[name], "before": before, "after": after})
    return changes


def _worded(field: str, value: str) -> str:
    if field == "state":
        return str(Reading.State(value).label)
    if field == "verdict" and value:
        return _(VERDICTS[value])
    return {"food": food_name, "stage": stage_name}.get(field, str)(value) or "–"
