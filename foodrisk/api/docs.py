"""The schema and its browsable docs, for holders of a key and for anyone signed in. Nothing comes from elsewhere."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotAuthenticated

from foodrisk.api.access import KeyAuthentication, KeyOrSession
from foodrisk.api.base import AlwaysJson


class SchemaFile(SpectacularJSONAPIView):
    authentication_classes = [KeyAuthentication, SessionAuthentication]
    permission_classes = [KeyOrSession]
    content_negotiation_class = AlwaysJson


class Docs(SpectacularSwaggerSplitView):
    """Its script comes in a request of its own, since the content security policy allows none inline."""

    authentication_classes = [KeyAuthentication, SessionAuthentication]
    permission_classes = [KeyOrSession]
    url_name = "api:schema"

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, NotAuthenticated) and "text/html" in self.request.headers.get("Accept", ""):
            return redirect_to_login(self.request.get_full_path())
        return super().handle_exception(exc)
