"""Static files, compressed once and cached for good, with no step that collects them."""

import gzip
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import patch_vary_headers
from whitenoise.middleware import WhiteNoiseMiddleware

COMPRESSIBLE = (".css", ".js", ".json", ".svg")


class Fingerprinted(StaticFilesStorage):
    """A file's address changes with its content, so a browser need never ask for the same address twice."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _fingerprint(name)


@cache
def _fingerprint(name: str) -> str:
    found = finders.find(name)
    if not isinstance(found, str) or not Path(found).is_file():
        return ""
    return "?v=" + hashlib.sha256(Path(found).read_bytes()).hexdigest()[:12]


class StaticFiles(WhiteNoiseMiddleware):
    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponseBase:
        response = super().serve(static_file, request)
        if request.path.endswith(COMPRESSIBLE):
            patch_vary_headers(response, ["Accept-Encoding"])
            whole = request.method == "GET" and response.status_code == 200
            if whole and "gzip" in request.headers.get("Accept-Encoding", ""):
                with response.file_to_stream as file:
                    body = _compressed(file.name)
                changed = {"Content-Encoding": "gzip", "Content-Length": len(body), "ETag": "W/" + response["ETag"]}
                response = HttpResponse(body, headers={**response.headers, **changed})
        if "v" in request.GET:
            response["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


@cache
def _compressed(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), compresslevel=6, mtime=0)
