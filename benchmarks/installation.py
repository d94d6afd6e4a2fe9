"""A throwaway installation to measure, embedded or on PostgreSQL and Redis."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import psycopg
import requests

from tests.server import Server


@dataclass(frozen=True)
class Services:
    """The database that `postgres` names is only used to create, and then drop, one for each run."""

    postgres: str = ""
    redis: str = ""

    @property
    def name(self) -> str:
        return "PostgreSQL" if self.postgres else "SQLite"

    @contextmanager
    def server(self) -> Iterator[Server]:
        """Not yet started."""
        with ExitStack() as stack:
            environment = {"CELERY_BROKER_URL": self.redis} if self.redis else {}
            if self.postgres:
                database = f"foodrisk_benchmark_{uuid.uuid4().hex}"
                admin = stack.enter_context(psycopg.connect(self.postgres, autocommit=True))
                admin.execute(f"CREATE DATABASE {database}")
                stack.callback(admin.execute, f"DROP DATABASE {database} WITH (FORCE)")
                environment["DATABASE_URL"] = urlsplit(self.postgres)._replace(path=f"/{database}").geturl()
            yield Server(stack.enter_context(tempfile.TemporaryDirectory()), "--no-demo", **environment)


def signed_in(server: Server) -> requests.Session:
    browser = requests.Session()
    browser.trust_env = False
    submit(browser, f"{server.url}/login/", {"username": "admin", "password": server.password})
    return browser


def submit(browser: requests.Session, url: str, form: dict[str, str], **files: tuple[str, bytes]) -> requests.Response:
    if "csrftoken" not in browser.cookies:
        browser.get(url)
    response = browser.post(url, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, files=files)
    response.raise_for_status()
    return response
