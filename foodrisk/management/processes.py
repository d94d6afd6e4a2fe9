"""The worker processes that `serve` runs beside the web server."""

import logging
import os
import subprocess
import sys
import threading

from foodrisk.models import Job

log = logging.getLogger(__name__)

STOP_SECONDS = 10
# Enough to give pages a core of their own and to put verdicts before training, without starving on a busy machine.
NICENESS = {"verdicts": 3, "scoring": 3, "training": 6}


class Workers:
    """One Celery worker for each queue, started again if it dies."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._processes = {queue: self._start(queue) for queue in Job.QUEUES}
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        self._watcher.join()
        for process in self._processes.values():
            if process.stdin:
                process.stdin.close()
            if os.name == "posix":
                process.terminate()  # One that is still starting does not yet watch the pipe.
        for process in self._processes.values():
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            for queue, process in self._processes.items():
                if process.poll() is not None:
                    log.warning("The %s worker ended with status %s; starting another", queue, process.returncode)
                    self._processes[queue] = self._start(queue)

    @staticmethod
    def _start(queue: str) -> subprocess.Popen[bytes]:
        # A worker stops when this pipe closes, which happens however this process ends.
        command = [sys.executable, "-P", "-m", "foodrisk", "worker", "--queues", queue, "--attached"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE)
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS[queue])
        return process
