"""The web server of `serve` and `web`."""

import ipaddress
import os
import signal
import threading
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from foodrisk.api.errors import ErrorResponse
from foodrisk.ingest import MAX_BYTES
from foodrisk.management.scheduling import do
from foodrisk.pipeline.graphs import warm_up
from foodrisk.queries.mirror import MIRROR

# The largest file, with room for the form around it.
MAX_BODY = MAX_BYTES + 2 * 2**20
MIRROR_SECONDS = 5


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines connect")


class WebServer:
    """It takes its port when it is made, so that a port in use is reported before anything is set up."""

    def __init__(self, host: str, port: int) -> None:
        if not (os.environ.get("FOODRISK_ALLOWED_HOSTS") or settings.BEHIND_TLS):
            settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, host if _is_loopback(host) else "*"]
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.url = settings.PUBLIC_URL or f"http://{shown}:{port}"

        options: dict[str, Any] = {"threads": 8, "max_request_body_size": MAX_BODY, "recv_bytes": 2**18}
        if settings.BEHIND_TLS:
            options["trusted_proxy"] = settings.TRUSTED_PROXY
            options["trusted_proxy_headers"] = {"x-forwarded-for", "x-forwarded-proto"}
        HTTPChannel.parser_class = _Parser
        application = get_wsgi_application()
        try:
            self._server = create_server(application, host=host, port=port, ident="Foodrisk", **options)
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from error
        # As Ctrl-C does: requests that have begun get five seconds to end.
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def greeting(self, password: str | None) -> str:
        lines = [f"Foodrisk is at {self.url}/ and keeps its data in {settings.DATA_DIR}"]
        if password:
            lines += ["", "Sign in with", "  username: admin", f"  password: {password}", ""]
            lines += ["This password is shown once. `foodrisk changepassword admin` sets another."]
        return "\n".join(lines)

    def run(self) -> None:
        reverse("login")  # Loads every view, which the first visitor would otherwise wait for.
        threading.Thread(target=_keep_warm, daemon=True).start()
        self._server.run()


class _Parser(HTTPRequestParser):
    error: Error | None

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _TooLarge(self.path)
            # Otherwise waitress would ask the client for the body that it has just refused.
            self.expect_continue = False
        return consumed


class _TooLarge(RequestEntityTooLarge):
    def __init__(self, path: str) -> None:
        super().__init__(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it, and send each part.")
        self._for_api = path.startswith("/api/")

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        if not self._for_api:
            return super().to_response(ident)
        body = ErrorResponse("too_large", self.body).content
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


def _keep_warm() -> None:
    """So that the first page after a start, or after a large import, does not wait for every sample to be fetched."""
    do(MIRROR.table)
    warm_up()
    while True:
        time.sleep(MIRROR_SECONDS)
        do(MIRROR.table)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
