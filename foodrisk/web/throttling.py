"""Slowing down the guessing of passwords. The limits are in the settings."""

from typing import Any

from axes.backends import AxesStandaloneBackend
from django.http import HttpRequest


class Throttle(AxesStandaloneBackend):
    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        # A password checked without a request came from code on this machine, which has no address to count.
        if request is not None:
            super().authenticate(request, **credentials)
