"""Samples sent as JSON. They become a table, one row for each reading, and then take the path of any file."""

import csv
import io
import re
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from foodrisk.api.fields import Day, Strict, refuse
from foodrisk.api.records import QUALIFIER_CODES
from foodrisk.domain.hazards import HAZARDS
from foodrisk.queries.records import TEXT_DETAILS

MAX_SAMPLES = 10_000
MAX_READINGS_OF_A_SAMPLE = 50
LONGEST_TEXT = 200
DATES = ("date", "production_date", "report_date")
SAMPLE_COLUMNS = ("sample_id", *DATES, "food", *TEXT_DETAILS)
READING_COLUMNS = ("hazard", "qualifier", "value", "unit", "lod", "loq", "retest")
# How the table is written, so that nothing about it is left to detection.
TABLE_OPTIONS = {"encoding": "utf-8", "decimal": "point"}
FIRST_ROW = 2


class Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        optional: dict[str, Any] = {"required": False, "allow_blank": True, "allow_null": True}
        super().__init__(max_length=LONGEST_TEXT, **({} if options.get("required") else optional) | options)

    def to_internal_value(self, data: Any) -> str:
        # In a table, a cell of several lines can pass for rows swallowed by a stray quotation mark.
        return " ".join(super().to_internal_value(data).splitlines())


@extend_schema_field({"anyOf": [{"type": "string", "maxLength": LONGEST_TEXT, "nullable": True}, {"type": "number"}]})
class Figure(Text):
    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        if re.search(r"\d[,，]\d", text):
            raise serializers.ValidationError(_("Write numbers with a decimal point and no thousands separator."))
        return text


class SentReadingSerializer(Strict):
    hazard = serializers.ChoiceField(list(HAZARDS))
    value = Figure(help_text='A number, taken digit for digit, or the result as reported: "<0.01", "ND".')
    unit = Text(required=True, help_text="Any mass fraction, such as mg/kg or ug/kg.")
    qualifier = serializers.ChoiceField(QUALIFIER_CODES, required=False, help_text="Where `value` does not say it.")
    lod = Figure(help_text="The detection limit, in `unit`.")
    loq = Figure(help_text="The quantification limit, in `unit`.")
    retest = serializers.BooleanField(required=False, help_text="It supersedes the first result.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.get("value") and attrs.get("qualifier", "measured") in ("measured", "above"):
            refuse("value", str(self.error_messages["required"]), "required")
        return attrs


class SentSampleSerializer(Strict):
    sample_id = Text(required=True)
    date = Day(required=False, allow_null=True, help_text="Of sampling. One of the three dates is needed.")
    production_date = Day(required=False, allow_null=True, help_text="Chooses the edition, where it is known.")
    report_date = Day(required=False, allow_null=True)
    food = Text(required=True, help_text="A food's code, or a product's name in Chinese or English.")
    region, stage, producer, business, lot, laboratory, packaging = (Text() for _field in range(7))
    temperature, humidity = Figure(), Figure()
    readings = serializers.ListField(child=SentReadingSerializer(), min_length=1, max_length=MAX_READINGS_OF_A_SAMPLE)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not any(attrs.get(name) for name in DATES):
            refuse("date", str(self.error_messages["required"]), "required")
        return attrs


def as_table(samples: list[dict[str, Any]]) -> bytes:
    """Every value as it was sent, in the order sent: the nth reading of the batch is row n + 1."""
    rows = [sample | reading for sample in samples for reading in sample["readings"]]
    given = {"value", *(name for row in rows for name, value in row.items() if value)}
    columns = [name for name in (*SAMPLE_COLUMNS, *READING_COLUMNS) if name in given]
    text = io.StringIO()
    table = csv.DictWriter(text, columns, extrasaction="ignore", quoting=csv.QUOTE_ALL)
    table.writeheader()
    table.writerows(row | {"retest": "yes" if row.get("retest") else ""} for row in rows)
    return text.getvalue().encode()
