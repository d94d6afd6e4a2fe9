"""One shape for every error under /api/, with codes that programs can rely on."""

import json
import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.settings import api_settings

from foodrisk.actions.ledger import ActionError
from foodrisk.ingest import Refusal

STATUSES = {
    "invalid": 400,
    "malformed": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "not_acceptable": 406,
    "conflict": 409,
    "idempotency_key_reused": 409,
    "cursor_ahead": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "rate_limited": 429,
    "server_error": 500,
    "unavailable": 503,
    "storage_unavailable": 503,
}
FIELDS_NAMED = 100

Handler = Callable[[HttpRequest], HttpResponseBase]


class ErrorResponse(HttpResponse):
    def __init__(self, code: str, message: str, fields: list[dict[str, str]] | None = None) -> None:
        body = {"error": {"code": code, "message": message, "fields": fields or []}}
        # A field's name is the sender's own text, which may hold half a surrogate pair.
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        super().__init__(content, content_type="application/json", status=STATUSES[code])


def too_large(limit: int) -> ActionError:
    return ActionError(_("The request is larger than %(limit)s MB.") % {"limit": limit // 2**20}, "too_large")


def answer_error(error: Exception, context: dict[str, Any]) -> ErrorResponse | None:
    """None leaves a crash to Django, which logs it; `one_error_shape` then words the answer."""
    if isinstance(error, ActionError):
        return ErrorResponse(error.code if error.code in STATUSES else "conflict", str(error))
    if isinstance(error, Refusal):
        return ErrorResponse("invalid", f"{error.problem.message(_)} {error.problem.remedy(_)}")
    if isinstance(error, RequestDataTooBig):
        return ErrorResponse("too_large", _("The form's text fields are too long."))
    if isinstance(error, exceptions.ValidationError):
        fields = list(islice(_fields(error.detail), FIELDS_NAMED))
        message = ": ".join(filter(None, (fields[0]["field"], fields[0]["message"])))
        return ErrorResponse("invalid", message, fields)
    if isinstance(error, Http404):
        error = exceptions.NotFound()
    if not isinstance(error, exceptions.APIException):
        return None
    code = "malformed" if isinstance(error, exceptions.ParseError) else _code_of(error.status_code)
    response = ErrorResponse(code, str(error.detail))
    if error.status_code == 401:
        response["WWW-Authenticate"] = "Bearer"
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = str(math.ceil(wait))
    return response


def one_error_shape(get_response: Handler) -> Handler:
    """Middleware for the answers that Django makes itself: an unknown path, a refused host, a crash."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not request.path_info.startswith("/api/") or isinstance(response, ErrorResponse):
            return response
        if response.status_code == 301:
            # Clients follow a 301 with a GET, so an upload to a path without its last slash would be lost unseen.
            response.status_code = 308
        if response.status_code < 400:
            return response
        code = "malformed" if response.status_code == 400 else _code_of(response.status_code)
        crashed = _("The request stopped on an unexpected error. The server's log has the details.")
        shaped = ErrorResponse(code, crashed if code == "server_error" else response.reason_phrase)
        for name, value in response.items():
            if name.lower() != "content-length":
                shaped.setdefault(name, value)
        # Django has logged a crash already, with its traceback.
        vars(shaped)["_has_been_logged"] = getattr(response, "_has_been_logged", False)
        return shaped

    return middleware


def _code_of(status: int) -> str:
    return next((code for code, known in STATUSES.items() if known == status), "server_error")


def _fields(detail: Any, path: str = "") -> Iterator[dict[str, str]]:
    """Nested errors as a flat list, each with a path such as samples[3].readings[0].unit."""
    if isinstance(detail, dict):
        for name, inner in detail.items():
            step = f"[{name}]" if isinstance(name, int) else f".{name}"
            yield from _fields(inner, path if name == api_settings.NON_FIELD_ERRORS_KEY else path + step)
    elif isinstance(detail, list):
        for place, inner in enumerate(detail):
            yield from _fields(inner, path if isinstance(inner, str) else f"{path}[{place}]")
    else:
        yield {"field": path.removeprefix("."), "code": detail.code or "invalid", "message": str(detail)}
