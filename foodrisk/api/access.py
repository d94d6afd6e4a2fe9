"""Who may call the API: holders of an active key, within its scope, its datasets and its rate."""

import time
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.cache import cache
from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from foodrisk.models import ApiKey

MINUTE = 60


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey] | None:
        scheme, _space, secret = get_authorization_header(request).decode("latin-1").partition(" ")
        if scheme.lower() != "bearer":
            return None
        key = ApiKey.objects.filter(digest=ApiKey.digest_of(secret.strip())).first()
        if key is None or not key.is_active:
            raise AuthenticationFailed(_("This key is unknown, expired or revoked."))
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScope(BasePermission):
    """A read key may also post to a view that says it `stores_nothing`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiKey):
            return False
        if request.method in SAFE_METHODS or request.auth.can_write or getattr(view, "stores_nothing", False):
            return True
        raise PermissionDenied(_("This key may only read."))


class KeyOrSession(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, ApiKey) or request.user.is_authenticated


class KeyRate(BaseThrottle):
    """Counts a key's requests in the minute that starts with its first. Unlike a history, a counter is atomic."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiKey):
            return True
        name = f"api-rate:{request.auth.pk}"
        self.started = cache.get_or_set(name, time.time(), MINUTE) or time.time()
        counter = f"{name}:{self.started}"
        cache.add(counter, 0, 2 * MINUTE)
        return cache.incr(counter) <= request.auth.requests_per_minute

    def wait(self) -> float:
        return max(self.started + MINUTE - time.time(), 1)


def check_dataset(key: ApiKey, slug: str) -> None:
    """The answer is the same whether or not the dataset exists."""
    if key.datasets and slug not in key.datasets:
        raise PermissionDenied(_("This key is limited to other datasets."))
