"""Any list as CSV, streamed."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.serializers import Serializer

from foodrisk.ingest import write_csv


def csv_response(name: str, content: Iterable[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
    return StreamingHttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


def as_csv(serializer_class: type[Serializer], pages: Iterable[list[Any]]) -> Iterator[bytes]:
    """The same fields as in JSON. A nested object is spread over columns such as `rate.failed`."""
    paths = [
        (name, *inner)
        for name, field in serializer_class().fields.items()
        for inner in (zip(field.fields) if isinstance(field, Serializer) else [()])
    ]
    rows = (row for page in pages for row in serializer_class(page, many=True).data)
    return write_csv([".".join(path) for path in paths], ([_cell(row, path) for path in paths] for row in rows))


def _cell(value: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        value = value[name]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value
