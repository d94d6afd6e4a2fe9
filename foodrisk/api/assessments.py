"""Judging a sample without storing it."""

from typing import Any

from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.api import examples
from foodrisk.api.base import Endpoint
from foodrisk.api.batches import FIRST_ROW, TABLE_OPTIONS, SentSampleSerializer, Text, as_table
from foodrisk.api.fields import Day, Texts, refuse
from foodrisk.api.records import VERDICT_CODES, JudgementSerializer
from foodrisk.ingest import FileOptions, judge_readings, read_file, settle
from foodrisk.models import Reading
from foodrisk.queries.limits import limit_table


class AssessedSampleSerializer(SentSampleSerializer):
    sample_id = Text()
    as_of = Day(required=False, help_text="Judge by the limits in force on this day instead.")


class AssessmentSerializer(serializers.Serializer):
    food = serializers.CharField(help_text="The code that the name was read as.")
    edition_date = serializers.DateField(help_text="The date that chose the edition.")
    verdict = serializers.ChoiceField(VERDICT_CODES)
    judged = serializers.IntegerField()
    failed_hazards = Texts()
    readings = JudgementSerializer(many=True)


class Assessment(Endpoint):
    """The verdicts that a sample would get if it were uploaded. Nothing is stored, so a read key may ask."""

    stores_nothing = True
    serializer_class = AssessmentSerializer

    @extend_schema(request=AssessedSampleSerializer, examples=[examples.ASSESSED_SAMPLE, examples.ASSESSMENT])
    def post(self, request: Request) -> Response:
        sample: dict[str, Any] = self.sent(AssessedSampleSerializer) | {"sample_id": "assessed"}
        batch = read_file(as_table([sample]), FileOptions(**TABLE_OPTIONS))  # type: ignore[arg-type]
        for problem in batch.problems:
            place = f"readings[{problem.row - FIRST_ROW}]" if problem.row else "readings"
            refuse(place, problem.remedy(gettext), problem.code)
        as_of = sample.get("as_of")
        judged = batch.readings.assign(**judge_readings(batch.samples, batch.readings, limit_table(), as_of))
        states, verdicts = settle(batch.samples, judged)
        columns = ["hazard", "qualifier", "value", "limit", "standard", "verdict", "note", "state"]
        rows: list[Any] = judged.assign(state=states)[columns].to_dict("records")
        readings = [Reading(**row) for row in rows]
        failed = [r.hazard for r in readings if r.verdict == "fail" and r.state in Reading.STANDING]
        dates = (as_of, sample.get("production_date"), batch.samples["date"].iloc[0].date())
        return self.answer(
            verdicts.iloc[0].to_dict()
            | {"food": batch.samples["food"].iloc[0], "edition_date": next(filter(None, dates))}
            | {"failed_hazards": list(dict.fromkeys(failed)), "readings": readings}
        )
