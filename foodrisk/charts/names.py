"""Stored codes in the reader's language."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.stages import STAGES
from foodrisk.models import Monitor

SAMPLE_FIELDS = {
    "verdict": gettext_lazy("Sample verdict"),
    "date": gettext_lazy("Date"),
    "production_date": gettext_lazy("Production date"),
    "food": gettext_lazy("Food"),
    "food_name": gettext_lazy("Product name"),
    "region": gettext_lazy("Region"),
    "stage": gettext_lazy("Stage"),
    "producer": gettext_lazy("Producer"),
    "business": gettext_lazy("Sampled business"),
    "lot": gettext_lazy("Lot"),
    "laboratory": gettext_lazy("Laboratory"),
    "temperature": gettext_lazy("Temperature"),
    "humidity": gettext_lazy("Humidity"),
    "packaging": gettext_lazy("Packaging"),
}


def food_name(code: str) -> str:
    return _(FOODS[code]) if code in FOODS else code


def stage_name(code: str) -> str:
    """A stage that a file words in its own way keeps those words."""
    return _(STAGES[code]) if code in STAGES else code


def hazard_name(code: str) -> str:
    return _(HAZARDS[code].name)


def monitor_name(monitor: Monitor) -> str:
    parts = (food_name(monitor.food), monitor.region, stage_name(monitor.stage), monitor.producer, monitor.dataset.name)
    return " · ".join(filter(None, parts))
