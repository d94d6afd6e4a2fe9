"""What load balancers and monitoring ask. Only `healthz` answers a stranger."""

from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from foodrisk.api.metrics import REGISTRY
from foodrisk.models import ApiKey
from foodrisk.queries.readiness import readiness

View = Callable[[HttpRequest], HttpResponse]


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return _text("ok", 200)


def _for_operators(view: View) -> View:
    @wraps(view)
    def guard(request: HttpRequest) -> HttpResponse:
        try:
            return _refusal(request) or view(request)
        except Error:
            # Nobody can be recognised without the database, so this is all that is told.
            return _report({"database": False})

    return login_not_required(never_cache(require_safe(guard)))


def _refusal(request: HttpRequest) -> HttpResponse | None:
    if request.user.is_authenticated:
        return None
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    keys = ApiKey.objects.filter(digest=ApiKey.digest_of(secret.strip()))
    key = keys.first() if scheme.lower() == "bearer" else None
    if key is None or not key.is_active:
        return _text("Sign in, or send an API key as a bearer token.", 401, {"WWW-Authenticate": "Bearer"})
    if key.datasets:
        return _text("This describes the whole installation, and the key is limited to some datasets.", 403)
    return None


@_for_operators
def readyz(request: HttpRequest) -> HttpResponse:
    return _report(readiness())


@_for_operators
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(generate_latest(REGISTRY), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _report(checks: dict[str, bool]) -> HttpResponse:
    ready = all(checks.values())
    return JsonResponse({"ready": ready, "checks": checks}, status=200 if ready else 503)


def _text(text: str, status: int, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain", status=status, headers=headers)
