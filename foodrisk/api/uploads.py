from typing import Any, cast

from django.utils.translation import gettext
from rest_framework import serializers, status, viewsets
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.actions.ledger import ActionError
from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions, Problem, Refusal, parse_pairs
from foodrisk.models import ApiKey, Upload


class NewUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField()
    column = serializers.ListField(child=serializers.CharField(), default=list)
    food = serializers.CharField(default="", allow_blank=True)
    unit = serializers.CharField(default="", allow_blank=True)
    date_order = serializers.CharField(default="", allow_blank=True)
    decimal = serializers.CharField(default="", allow_blank=True)
    encoding = serializers.CharField(default="", allow_blank=True)


class UploadSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset_slug")
    problems = serializers.SerializerMethodField()

    class Meta:
        model = Upload
        fields = [
            *("id", "dataset", "name", "sha256", "size", "options", "status", "progress"),
            *("counts", "problems", "created_at", "finished_at"),
        ]

    def get_problems(self, upload: Upload) -> list[dict[str, Any]]:
        return [
            problem.to_json() | {"message": problem.message(gettext), "remedy": problem.remedy(gettext)}
            for problem in map(Problem.from_json, upload.problems)
        ]


class Uploads(viewsets.ReadOnlyModelViewSet):
    queryset = Upload.objects.exclude(status=Upload.Status.PREVIEW)
    serializer_class = UploadSerializer

    def create(self, request: Request) -> Response:
        sent = NewUploadSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        fields = dict(sent.validated_data)
        file, slug = fields.pop("file"), fields.pop("dataset")
        try:
            options = FileOptions(columns=parse_pairs(fields.pop("column")), **fields)
            upload = receive_upload(
                actor=cast(ApiKey, request.auth), dataset_slug=slug, name=file.name, data=file.read(), options=options
            )
        except (Refusal, ActionError) as error:
            raise ValidationError({"detail": str(error)}) from error
        return Response(UploadSerializer(upload).data, status=status.HTTP_202_ACCEPTED)
