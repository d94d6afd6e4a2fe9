"""Files that pages offer: exports, templates, and an upload's original and rejected rows."""

import io
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from foodrisk.actions.ledger import record, writing
from foodrisk.ingest import FileOptions, Problem, Refusal, rejected_rows_csv, template, write_csv, write_xlsx
from foodrisk.models import AuditEntry, Upload
from foodrisk.web.access import Request
from foodrisk.web.uploads import own_upload

CSV = "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def export_format(request: HttpRequest) -> str | None:
    """A list page is exported by adding export=csv or export=xlsx to its address."""
    return asked if (asked := request.GET.get("export")) in ("csv", "xlsx") else None


def export(
    format: str, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]], *, simulated: bool
) -> HttpResponseBase:
    name = _("%(name)s (simulated)") % {"name": name} if simulated else name
    filename = f"{name} {timezone.localdate()}.{format}"
    if format == "csv":
        disposition = content_disposition_header(True, filename) or ""
        return StreamingHttpResponse(
            write_csv(header, rows), content_type=CSV, headers={"Content-Disposition": disposition}
        )
    workbook = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    write_xlsx([(name, header, rows)], workbook)
    workbook.seek(0)
    return FileResponse(workbook, as_attachment=True, filename=filename, content_type=XLSX)


@require_safe
def blank_template(request: Request, language: str) -> FileResponse:
    if language not in ("en", "zh"):
        raise Http404
    content = io.BytesIO(template(language, "xlsx"))
    return FileResponse(content, as_attachment=True, filename=f"foodrisk-template-{language}.xlsx", content_type=XLSX)


@require_safe
def original_file(request: Request, pk: int) -> FileResponse:
    upload = _with_file(request, pk)
    with writing():
        subject = {"upload": upload, "dataset_slug": upload.dataset_slug}
        record(
            request.user,
            AuditEntry.Action.UPLOAD_DOWNLOADED,
            details={"name": upload.name, "sha256": upload.sha256},
            **subject,
        )
    # Whatever its name says, a browser must save it and never show it.
    return FileResponse(
        upload.file.open("rb"),
        as_attachment=True,
        filename=_printable(upload.name),
        content_type="application/octet-stream",
    )


@require_safe
def rejected_rows(request: Request, pk: int) -> FileResponse:
    upload = _with_file(request, pk)
    try:
        rows = rejected_rows_csv(
            upload.read(), FileOptions.from_json(upload.options), map(Problem.from_json, upload.clashes), _
        )
    except Refusal:
        raise Http404 from None
    name = _("%(name)s (rejected rows)") % {"name": PurePath(_printable(upload.name)).stem}
    return FileResponse(io.BytesIO(rows), as_attachment=True, filename=f"{name}.csv", content_type=CSV)


def _with_file(request: Request, pk: int) -> Upload:
    upload = own_upload(request, pk)
    if not upload.file:
        raise Http404
    return upload


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))
