"""The two set-ups as real processes, with the means to look into their databases and to break them."""

import os
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psycopg
import yaml

from tests.server import ROOT, Server, wait_for

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
STALL_SECONDS = 5


class Held(NamedTuple):
    pid: int
    file: Path

    def release(self):
        self.file.unlink()


class Deployment(Server):
    """`foodrisk serve`, quick to notice a stalled job, and with the traps of traps.py."""

    def __init__(self, folder, **environment):
        defaults = {
            "DJANGO_SETTINGS_MODULE": "tests.system.trapped_settings",
            "PYTHONPATH": str(ROOT),
            "FOODRISK_HEARTBEAT_SECONDS": "0.5",
            "FOODRISK_STALL_SECONDS": str(STALL_SECONDS),
            "OMP_NUM_THREADS": "1",
        }
        super().__init__(folder, "--no-demo", **defaults | environment)
        self.traps = self.folder / "traps"
        self.traps.mkdir(parents=True)
        self.files = self.folder / "data" / "files"
        self.broker_url = environment.get("CELERY_BROKER_URL", f"sqla+sqlite:///{self.folder}/data/broker.sqlite3")

    def launch(self, *arguments):
        # A group of its own, so that `kill_all` reaches its workers and nothing else.
        return super().launch(*arguments, process_group=0)

    def query(self, sql):
        url = self.environment.get("DATABASE_URL")
        database = psycopg.connect(url) if url else sqlite3.connect(self.folder / "data" / "foodrisk.sqlite3")
        with closing(database):
            return database.execute(sql).fetchall()

    def readiness(self):
        return self.api.get(f"{self.url}/readyz", timeout=60).json()

    def wait_until_ready(self):
        wait_for(lambda: self.readiness()["ready"])

    def wait_until_idle(self):
        wait_for(lambda: not self.query("SELECT 1 FROM foodrisk_job WHERE status IN ('queued', 'running')"))

    def set_traps(self, *names):
        for name in names:
            (self.traps / name).touch()

    def held_at(self, name, besides=None):
        file = wait_for(lambda: next((file for file in self.traps.glob(f"{name}.*") if file != besides), None))
        return Held(int(file.suffix[1:]), file)

    def signal_worker(self, held, number):
        """`serve` starts another worker by itself."""
        os.kill(held.pid, number)

    def kill_all(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextmanager
    def broker_away(self):
        """The embedded broker has no process to stop. Its outage is a lock held past the five seconds' patience."""
        with closing(sqlite3.connect(self.folder / "data" / "broker.sqlite3", isolation_level=None)) as broker:
            broker.execute("BEGIN EXCLUSIVE")
            yield
            wait_for(lambda: "Connection to broker lost" in self.log.read_text())

    @contextmanager
    def second_verdicts_worker(self):
        worker = self.launch("worker", "--queues", "verdicts")
        try:
            yield
        finally:
            worker.terminate()
            assert worker.wait(60) == 0


class ComposeServices(Deployment):
    """The commands of compose.yaml's own services, all started at once, on PostgreSQL and Redis."""

    NAMES = tuple(name for name, service in COMPOSE.items() if "build" in service and "profiles" not in service)

    def __init__(self, folder, postgres, redis):
        addresses = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url}
        super().__init__(folder, **addresses, FOODRISK_LOG_FORMAT="json")
        self.postgres, self.redis, self.processes = postgres, redis, {}

    def here(self, command):
        """The arguments of a command from compose.yaml, with this test's address in place of the container's."""
        assert command[0] == "foodrisk"
        return [{"0.0.0.0": "127.0.0.1", "8000": str(self.port)}.get(word, word) for word in command[1:]]

    def start(self):
        for name in self.NAMES:
            self.start_service(name)
        self.process = self.processes["web"]
        wait_for(self._answers)

    def start_service(self, name):
        self.processes[name] = self.launch(*self.here(COMPOSE[name]["command"]))

    def stop(self):
        for process in self.processes.values():
            process.terminate()
        return {name: process.wait(60) for name, process in self.processes.items()}

    def signal_worker(self, held, number):
        """Another is started, as the service's restart policy would."""
        name, worker = next(item for item in self.processes.items() if item[1].pid == held.pid)
        worker.send_signal(number)
        worker.wait(60)
        self.start_service(name)

    def kill_all(self):
        for process in self.processes.values():
            process.kill()
            process.wait()

    @contextmanager
    def broker_away(self):
        self.redis.stop()
        try:
            yield
        finally:
            self.redis.start()
