"""Audit entries in words."""

from collections.abc import Callable
from typing import Any

from django import template
from django.utils.translation import gettext as _

from foodrisk.charts.names import food_name, stage_name
from foodrisk.models import ApiKey, AuditEntry, Job, Monitor, Role
from foodrisk.templatetags.labels import audit_detail

register = template.Library()

Details = dict[str, Any]
Action = AuditEntry.Action


@register.filter
def entry_detail(entry: AuditEntry) -> str:
    """What any entry did. Entries hold codes, so that they read in the language of whoever looks."""
    tell = TELLERS.get(entry.action)
    return " · ".join(filter(None, tell(entry.details))) if tell else audit_detail(entry)


@register.filter
def settings_text(settings: Details) -> str:
    pairs = (
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}" for name, value in settings.items()
    )
    return ", ".join(pairs) or _("The defaults")


def _pair(name: str, value: object) -> str:
    return _("%(name)s: %(value)s") % {"name": name, "value": value}


def _label(choices: Any, code: str) -> str:
    return str(dict(choices.choices).get(code, code))


def _file(details: Details) -> list[str]:
    return [details.get("name", ""), f"SHA-256 {details['sha256'][:12]}…" if "sha256" in details else ""]


def _series(details: Details) -> list[str]:
    words: dict[str, Callable[[str], str]] = {"food": food_name, "region": str, "stage": stage_name, "producer": str}
    return [word(details[name]) for name, word in words.items() if name in details]


def _monitor_change(details: Details) -> list[str]:
    words: dict[str, tuple[str, Callable[[Any], object]]] = {
        "detector": (_("Detector"), lambda code: _label(Monitor.Detector, code)),
        "alerts_per_year": (_("Alerts a year"), str),
        "retrain_days": (_("Days between trainings"), lambda days: days or _("Never")),
        "settings": (_("Settings"), settings_text),
    }
    return [_pair(label, word(details[name])) for name, (label, word) in words.items() if name in details]


def _activation(details: Details) -> list[str]:
    return [(_("Model %(model)s, in place of %(before)s") if details["before"] else _("Model %(model)s")) % details]


def _job(details: Details) -> list[str]:
    return [_label(Job.Kind, details["kind"])]


def _edition(details: Details) -> list[str]:
    return [details["standard"], _pair(_("In force from"), details.get("in_force_from", "–"))]


def _dataset(details: Details) -> list[str]:
    return [_pair(_("Name"), details["name"])]


def _user(details: Details) -> list[str]:
    return [
        details["user"],
        _pair(_("Role"), _label(Role, details["role"])) if "role" in details else "",
        {True: _("Reactivated"), False: _("Deactivated"), None: ""}[details.get("is_active")],
        _("New password") if details.get("password_set") else "",
    ]


def _key(details: Details) -> list[str]:
    if "scope" not in details:
        return [details["key"]]
    return [details["key"], _label(ApiKey.Scope, details["scope"]), ", ".join(details["datasets"]) or _("All datasets")]


TELLERS: dict[str, Callable[[Details], list[str]]] = {
    **dict.fromkeys((Action.UPLOAD_SENT, Action.UPLOAD_WITHDRAWN, Action.UPLOAD_DOWNLOADED), _file),
    Action.MONITOR_CREATED: _series,
    Action.MONITOR_CHANGED: _monitor_change,
    Action.MODEL_ACTIVATED: _activation,
    **dict.fromkeys((Action.JOB_REQUESTED, Action.JOB_CANCELLED), _job),
    **{action: _edition for action in Action.values if action.startswith("edition.")},
    **dict.fromkeys((Action.DATASET_CHANGED, Action.DATASET_REMOVED), _dataset),
    **dict.fromkeys((Action.USER_CREATED, Action.USER_CHANGED), _user),
    **dict.fromkeys((Action.KEY_CREATED, Action.KEY_REVOKED), _key),
}
