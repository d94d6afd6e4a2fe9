"""An upload's own rows. Only the key that sent them gets them: columns that are not read may hold personal data."""

from django.http import FileResponse, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request

from foodrisk.actions.ledger import record, writing
from foodrisk.api.base import Endpoint
from foodrisk.api.tables import csv_response
from foodrisk.api.uploads import SENT
from foodrisk.ingest import FileOptions, Problem, rejected_rows_csv
from foodrisk.models import AuditEntry, Upload


class OwnUpload(Endpoint):
    queryset = SENT
    dataset_slug = "dataset_slug"

    def found(self) -> Upload:
        upload = super().found()
        if upload.key_id != self.key.pk:
            raise PermissionDenied(_("Only the key that sent a file may download its rows."))
        if not upload.file:
            raise NotFound(_("A file that could not be read is not kept."))
        return upload


class Original(OwnUpload):
    """The bytes that were imported, for the key that sent them. For a JSON batch, the table made from it."""

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        upload = self.found()
        cited = {"dataset_slug": upload.dataset_slug, "details": {"name": upload.name, "sha256": upload.sha256}}
        with writing():
            record(self.key, AuditEntry.Action.UPLOAD_DOWNLOADED, upload=upload, **cited)
        name = "".join(filter(str.isprintable, upload.name))
        return FileResponse(
            upload.file.open("rb"), as_attachment=True, filename=name, content_type="application/octet-stream"
        )


class RejectedRows(OwnUpload):
    """The rows that were left out, each with its reason, as a file to fix and send again."""

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        upload = self.found()
        if upload.status in (Upload.Status.QUEUED, Upload.Status.RUNNING):
            raise NotFound(_("This upload has not been read to its end yet."))
        clashes = map(Problem.from_json, upload.clashes)
        rows = rejected_rows_csv(upload.read(), FileOptions.from_json(upload.options), clashes, _)
        return csv_response(f"rejected-{upload.pk}", [rows])
