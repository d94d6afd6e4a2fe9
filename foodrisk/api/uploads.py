"""Sending files and batches, following them, and taking them back."""

from dataclasses import replace
from typing import Any

import django_filters as filters
from django.http import HttpResponseBase, QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from foodrisk.actions.ledger import ActionError
from foodrisk.actions.uploads import draft_upload, receive_upload, withdraw_upload
from foodrisk.api import examples
from foodrisk.api.access import check_dataset
from foodrisk.api.base import MAX_JSON_BYTES, Detail, Endpoint, Listing, ListQuery, sorted_by
from foodrisk.api.batches import MAX_SAMPLES, TABLE_OPTIONS, SentSampleSerializer, Text, as_table
from foodrisk.api.errors import too_large
from foodrisk.api.fields import ExactJsonParser, Strict, Texts, refuse
from foodrisk.api.upload_reports import ReportSerializer, UploadSerializer
from foodrisk.ingest import MAX_BYTES, FileOptions, parse_pairs
from foodrisk.models import Upload
from foodrisk.pipeline.preview import preview_upload

LONGEST_REASON = 5000
LONGEST_IDEMPOTENCY_KEY = 200
FORM_ALLOWANCE = 2**19
FILE_OPTIONS = ("food", "unit", "date_order", "decimal", "encoding")
SENT = Upload.objects.exclude(status=Upload.Status.PREVIEW).defer("clashes")


class Sending(Strict):
    dataset = serializers.CharField(max_length=60, help_text="A slug. The dataset is created if it is new.")
    food_name = Texts(required=False, help_text="NAME=FOOD: read that product's name as that food. Repeatable.")
    correction = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=LONGEST_REASON,
        help_text="The reason why these values supersede stored ones, instead of conflicting with them.",
    )
    dry_run = serializers.BooleanField(required=False, help_text="Answer the report at once, and store nothing.")


class SentFileSerializer(Sending):
    """The file options may also be spelt as on the command line: `date-order`, `food-name`."""

    file = serializers.FileField(allow_empty_file=True)
    column = Texts(required=False, help_text="SOURCE=FIELD: read that column as that field. Repeatable.")
    food = Text(help_text="For rows that name none.")
    unit = Text(help_text="`mg/kg`, `ug/kg` or `standard`, for results that state none.")
    date_order = Text(help_text="`dmy`, `mdy` or `ymd`.")
    decimal = Text(help_text="`point` or `comma`.")
    encoding = Text()

    def to_internal_value(self, data: Any) -> Any:
        respelt = QueryDict(mutable=True)
        for name, values in data.lists():
            known = name.replace("-", "_")
            respelt.setlistdefault(known if known in self.fields else name).extend(values)
        return super().to_internal_value(respelt)


class SentBatchSerializer(Sending):
    name = Text(help_text="What the uploads page calls the batch.")
    samples = serializers.ListField(child=SentSampleSerializer(), min_length=1, max_length=MAX_SAMPLES)

    def to_internal_value(self, data: Any) -> Any:
        # The field itself would count them only after checking each.
        if isinstance(data, dict) and isinstance(data.get("samples"), list) and len(data["samples"]) > MAX_SAMPLES:
            message = _("A batch holds at most %(most)s samples. Split it, or send a file.") % {"most": MAX_SAMPLES}
            raise ActionError(message, "too_large")
        return super().to_internal_value(data)


class DryRunQuery(serializers.Serializer):
    dry_run = serializers.BooleanField(required=False, help_text="The same as the field.")


class ReasonSerializer(Strict):
    reason = serializers.CharField(max_length=LONGEST_REASON)


class UploadFilter(filters.FilterSet):
    dataset = filters.CharFilter("dataset_slug", label="Dataset")
    status = filters.ChoiceFilter(choices=Upload.Status.choices[1:], label="Status")
    sha256 = filters.CharFilter(lookup_expr="iexact", label="The file's hash")


class UploadQuery(ListQuery):
    sort = sorted_by("id")


class Uploads(Listing):
    queryset = SENT.defer("understanding", "problems").select_related("user", "key")
    dataset_slug = "dataset_slug"
    serializer_class = UploadSerializer
    filterset_class = UploadFilter
    query_class = UploadQuery
    post_query_class = DryRunQuery
    parser_classes = [MultiPartParser, ExactJsonParser]

    def get(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """Files and batches that were sent, without their problems."""
        return super().get(request)

    @extend_schema(
        request={"multipart/form-data": SentFileSerializer, "application/json": SentBatchSerializer},
        responses={
            202: OpenApiResponse(ReportSerializer, "Queued. Ask `uploads/{id}/` until it is `done` or `failed`."),
            200: OpenApiResponse(ReportSerializer, "A dry run's report."),
        },
        parameters=[
            OpenApiParameter(
                "Idempotency-Key",
                location=OpenApiParameter.HEADER,
                description="Sending the same again with the same key answers the first upload and adds nothing.",
            )
        ],
        examples=[examples.BATCH],
    )
    def post(self, request: Request) -> Response:
        """Import a file (multipart) or a batch of samples (JSON)."""
        idempotency_key = request.headers.get("Idempotency-Key", "")
        if len(idempotency_key) > LONGEST_IDEMPOTENCY_KEY or not idempotency_key.isprintable():
            refuse("Idempotency-Key", _("Use at most 200 printable characters."))
        sent = self._file() if self._is_form() else self._batch()
        check_dataset(self.key, sent["dataset"])
        options = FileOptions(
            columns=parse_pairs(sent.get("column", ())),
            foods=parse_pairs(sent.get("food_name", ())),
            **{name: sent.get(name) or "" for name in FILE_OPTIONS},
        )
        content = {"actor": self.key, "dataset_slug": sent["dataset"], "name": sent["name"], "data": sent["data"]}
        content |= {"options": options, "correction": sent.get("correction") or ""}
        if sent.get("dry_run") or self.asked.get("dry_run"):
            draft = draft_upload(**content)
            preview_upload(draft, data=sent["data"])
            return Response(ReportSerializer(draft).data)
        upload = receive_upload(**content, idempotency_key=idempotency_key)
        if not _has_options(upload, options):
            raise ActionError(_("This idempotency key was used for a different upload."), "idempotency_key_reused")
        headers = {"Location": f"{request.path}{upload.pk}/"}
        return Response(ReportSerializer(upload).data, status.HTTP_202_ACCEPTED, headers=headers)

    def max_bytes(self) -> int:
        return MAX_BYTES + FORM_ALLOWANCE if self._is_form() else MAX_JSON_BYTES

    def _is_form(self) -> bool:
        return self.request.content_type.lower().startswith("multipart/")

    def _file(self) -> dict[str, Any]:
        sent = self.sent(SentFileSerializer)
        if sent["file"].size > MAX_BYTES:
            raise too_large(MAX_BYTES)
        return sent | {"name": sent["file"].name, "data": sent["file"].read()}

    def _batch(self) -> dict[str, Any]:
        sent = self.sent(SentBatchSerializer)
        name = (sent.get("name") or "batch").removesuffix(".csv")
        return sent | TABLE_OPTIONS | {"name": f"{name}.csv", "data": as_table(sent["samples"])}


def _has_options(upload: Upload, given: FileOptions) -> bool:
    """Since it was sent, its import may have added remembered column and food names."""
    stored = FileOptions.from_json(upload.options)
    return stored == replace(given, columns=stored.columns | given.columns, foods=stored.foods | given.foods)


class UploadDetail(Detail):
    """An upload's status, counts and problems. `done` means stored and labelled."""

    queryset = SENT.select_related("user", "key")
    dataset_slug = "dataset_slug"
    serializer_class = ReportSerializer


class Withdrawal(Endpoint):
    """Stop a wrong upload's readings from counting. A worker then appraises its samples again; see `jobs/`."""

    queryset = SENT
    dataset_slug = "dataset_slug"
    serializer_class = ReportSerializer

    @extend_schema(request=ReasonSerializer, responses={202: ReportSerializer})
    def post(self, request: Request, pk: int) -> Response:
        upload = self.found()
        withdraw_upload(actor=self.key, upload=upload, reason=self.sent(ReasonSerializer)["reason"])
        return Response(ReportSerializer(upload).data, status.HTTP_202_ACCEPTED)
