"""The limits in force on a day, and one food's limits edition by edition."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from foodrisk.domain import limits
from foodrisk.domain.foods import FOODS, UNLISTED
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import Limit, LimitTable, series_of
from foodrisk.models import Edition
from foodrisk.queries.limits import limit_table
from foodrisk.web.access import Request
from foodrisk.web.days import DayField

LISTED = [code for code in FOODS if code != UNLISTED]
# The sources that the shipped table names. An added edition's source is the admin's own words.
SOURCES = {
    "text of the standard": gettext_lazy("Read in the text of the standard"),
    "second-hand": gettext_lazy("Second-hand: from a research extraction, not checked against the standard's text"),
}


class LimitsFilter(forms.Form):
    food = forms.ChoiceField(
        label=gettext_lazy("Food"),
        choices=[("", gettext_lazy("All")), *((code, gettext_lazy(FOODS[code])) for code in LISTED)],
        required=False,
    )
    date = DayField(label=gettext_lazy("In force on"), required=False)


@require_safe
def limits_page(request: Request) -> HttpResponse:
    form = LimitsFilter(request.GET.dict() | {"date": request.GET.get("date") or timezone.localdate().isoformat()})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        table, day, food = limit_table(), form.cleaned_data["date"], form.cleaned_data["food"]
        families = defaultdict(list)
        for hazard in HAZARDS:
            families[series_of(hazard)].append(hazard)
        hazards = [hazard for family in families.values() for hazard in family]
        governing = [(table.edition(family[0], day), family) for family in families.values()]
        context |= {
            "day": day,
            "food": food,
            "hazards": hazards,
            "governing": governing,
            "too_early": [edition for edition, _family in governing if edition and edition.in_force_from > day],
            "rows": [(code, [table.limit(code, h, day) for h in hazards]) for code in ([food] if food else LISTED)],
            "histories": [_history(table, food, family, day) for family in families.values()] if food else [],
            "editions": _editions(table, [family[0] for family in families.values()], day),
            "drafts": Edition.objects.filter(applied_at=None).defer("limits") if request.user.is_admin else [],
        }
    return render(request, "limits/page.html", context)


def source_name(source: str) -> str:
    return str(SOURCES.get(source, source)) or _("Not stated")


def _history(table: LimitTable, food: str, hazards: list[str], day: date) -> dict[str, Any]:
    """One standard's limits for a food under each of its editions, with those that changed marked."""
    editions, rows = table.editions(hazards[0]), []
    for hazard in hazards:
        found = [table.limit(food, hazard, edition.in_force_from) for edition in editions]
        values = [limit and limit.value for limit in found]
        changed = [value != before for value, before in zip(values, [*values[:1], *values], strict=False)]
        rows.append((hazard, list(zip(found, changed, strict=True))))
    return {
        "series": series_of(hazards[0]),
        "editions": editions,
        "current": table.edition(hazards[0], day),
        "rows": rows,
    }


def _editions(table: LimitTable, hazards: list[str], day: date) -> list[dict[str, Any]]:
    """Every edition of the standards that govern these hazards, newest first within each standard."""
    added = dict(Edition.objects.exclude(applied_at=None).values_list("standard", "pk"))
    held: dict[limits.Edition, list[Limit]] = defaultdict(list)
    for limit in table.limits:
        held[limits.Edition(limit.in_force_from, limit.standard)].append(limit)
    rows: list[dict[str, Any]] = []
    for hazard in hazards:
        until = None
        for edition in reversed(table.editions(hazard)):
            rows.append(
                {
                    "edition": edition,
                    "until": until,
                    "current": edition == table.edition(hazard, day) and edition.in_force_from <= day,
                    "sources": [*map(source_name, dict.fromkeys(limit.source for limit in held[edition]))],
                    "added": added.get(edition.standard),
                }
            )
            until = edition.in_force_from - timedelta(days=1)
    return rows
