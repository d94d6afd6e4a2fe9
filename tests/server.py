"""A real `foodrisk serve`, with its workers, on a data folder of its own."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parent.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=180):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(0.2)
    return value


class Server:
    """FOODRISK_TEST_COMMAND names an installed `foodrisk` script to run instead of the checkout."""

    def __init__(self, folder, *options, **environment):
        self.folder, self.options, self.port = Path(folder), options, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        installed = os.environ.get("FOODRISK_TEST_COMMAND")
        self.command = [installed] if installed else [sys.executable, "-m", "foodrisk"]
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL")
        } | {"FOODRISK_DATA_DIR": str(self.folder / "data"), **environment}
        self.log = self.folder / "serve.log"
        self.api = requests.Session()
        self.api.trust_env = False

    def __enter__(self):
        self.start()
        # A restored installation has its users already.
        printed = re.search(r"password: (\S+)", self.log.read_text())
        self.password = printed and printed[1]
        self.api.headers["Authorization"] = "Bearer " + self.run("createkey", "tests", "--scope", "write").split()[-1]
        return self

    def __exit__(self, *error):
        self.stop()
        print(self.log.read_text())

    def start(self):
        self.process = self.launch("serve", "--port", str(self.port), *self.options)
        wait_for(self._answers)

    def launch(self, *arguments, **how):
        """Start a command that goes on running, with its output in the log."""
        with self.log.open("a") as log:
            how |= {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": subprocess.STDOUT}
            return subprocess.Popen([*self.command, *arguments], **how)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def attempt(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def get(self, path, **params):
        response = self.api.get(f"{self.url}/api/v1/{path}", params=params, timeout=60)
        assert response.status_code == 200, response.text
        return response.json()

    def results(self, path, **params):
        page = self.get(path, **params)
        found = page["results"]
        while page["next"]:
            page = self.api.get(page["next"], timeout=60).json()
            found += page["results"]
        return found

    def post_file(self, content, dataset, **options):
        response = self.api.post(
            f"{self.url}/api/v1/uploads/", {"dataset": dataset, **options}, files={"file": ("file.csv", content)}
        )
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def finished(self, upload_id):
        wait_for(lambda: self.get(f"uploads/{upload_id}/")["status"] in ("done", "failed"))
        return self.get(f"uploads/{upload_id}/")

    def wait_until_scored(self, dataset):
        def scored():
            monitors = self.results("monitors/", dataset=dataset)
            return monitors and all(monitor["threshold"] and not monitor["jobs"] for monitor in monitors)

        wait_for(scored)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.api.get(f"{self.url}/healthz", timeout=60).ok
        except requests.ConnectionError:
            return False
