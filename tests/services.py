"""Real PostgreSQL and Redis on free loopback ports, started for the tests and stopped after them."""

import os
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis

from tests.server import free_port, wait_for

PASSWORD = "for-tests-only"


def program(name):
    """Its path. Without it a test is skipped, except under .ci/run, which must run everything."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, debian)])):
        return found
    if os.environ.get("FOODRISK_TEST_SKIP_NOTHING"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"needs {name}")


class Postgres:
    def __init__(self):
        self.programs = Path(program("initdb")).resolve().parent
        self.port, self._numbers = free_port(), count()
        # PostgreSQL refuses to run as root.
        self._as_owner = {"user": "nobody", "cwd": "/"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="foodrisk-postgres-")
        if self._as_owner:
            shutil.chown(self.folder, "nobody")
        options = ["--username=foodrisk", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [self.programs / "initdb", *options, self.folder], check=True, capture_output=True, **self._as_owner
        )
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = ["-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self.process = subprocess.Popen(
            [self.programs / "postgres", *options], stderr=subprocess.DEVNULL, **self._as_owner
        )
        wait_for(self._answers)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def url(self, database="postgres"):
        return f"postgres://foodrisk@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"foodrisk_{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _answers(self):
        assert self.process.poll() is None, "PostgreSQL did not start"
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis:
    """It saves nothing, as in compose.yaml, so a restart loses every message."""

    def __init__(self):
        self.program, self.port = program("redis-server"), free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait(60)

    def _answers(self):
        assert self.process.poll() is None, "Redis did not start"
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False
