"""What became of an upload."""

from typing import Any

from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from foodrisk.api.history import HistorySerializer, oldest_first
from foodrisk.ingest import Problem
from foodrisk.models import Job, Upload


class ProblemSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.SerializerMethodField()
    remedy = serializers.SerializerMethodField()
    sheet = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    column = serializers.CharField()
    text = serializers.CharField()
    rejects = serializers.BooleanField(help_text="Whether the row was left out, rather than read with a doubt.")
    params = serializers.DictField()

    def get_message(self, problem: Problem) -> str:
        return problem.message(gettext)

    def get_remedy(self, problem: Problem) -> str:
        return problem.remedy(gettext)


class UploadSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset_slug")
    sent_by = serializers.CharField(source="actor", allow_null=True)
    options = serializers.DictField(help_text="The file options that it is read with.")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="`samples`, `new_samples`, `failed_samples`; `readings`, of which `new`, `unchanged`, "
        "`conflicting`, `superseding` and `clashing`; rows `ignored` and `rejected`; `problems`.",
    )

    class Meta:
        model = Upload
        fields = [
            *("id", "dataset", "name", "sha256", "size", "sent_by", "options", "correction"),
            *("status", "progress", "counts", "created_at", "finished_at"),
        ]


class ReportSerializer(UploadSerializer):
    """A dry run has no `id`, and the status `preview`, or `failed` if the file would be refused."""

    id = serializers.IntegerField(allow_null=True)
    status = serializers.SerializerMethodField()
    failure = serializers.SerializerMethodField(help_text="Why it failed.")
    problems = serializers.SerializerMethodField(help_text="The first 1,000.")
    warnings = serializers.SerializerMethodField(help_text="Likely unit slips. Their values are read as stated.")
    understanding = serializers.DictField(help_text="How columns, units, foods and dates were read.")
    history = serializers.SerializerMethodField()

    class Meta(UploadSerializer.Meta):
        fields = [*UploadSerializer.Meta.fields, "failure", "problems", "warnings", "understanding", "history"]

    @extend_schema_field(serializers.ChoiceField(Upload.Status.values))
    def get_status(self, upload: Upload) -> str:
        return Upload.Status.FAILED.value if upload.pk is None and self._refused(upload) else str(upload.status)

    def get_failure(self, upload: Upload) -> str:
        if self._refused(upload):
            return Problem.from_json(upload.problems[0]).message(gettext)
        failed = upload.status == Upload.Status.FAILED
        job = upload.jobs.filter(kind=Job.Kind.IMPORT).order_by("id").last() if failed else None
        return job.message if job else ""

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, upload: Upload) -> Any:
        return _worded(upload.problems)

    @extend_schema_field(ProblemSerializer(many=True))
    def get_warnings(self, upload: Upload) -> Any:
        return _worded(upload.understanding.get("unit_slips", []))

    @extend_schema_field(HistorySerializer(many=True))
    def get_history(self, upload: Upload) -> Any:
        entries = oldest_first(upload.history.filter(sample=None)) if upload.pk else []
        return HistorySerializer(entries, many=True).data

    def _refused(self, upload: Upload) -> bool:
        return bool(upload.understanding.get("refused"))


def _worded(stored: list[dict[str, Any]]) -> Any:
    return ProblemSerializer([Problem.from_json(problem) for problem in stored], many=True).data
