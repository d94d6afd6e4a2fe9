from argparse import ArgumentParser
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from foodrisk.management.presence import this_machine
from foodrisk.queries.readiness import DUTIES, live_workers, readiness


class Command(BaseCommand):
    help = "Check the whole installation, or one service on this machine. The exit status is 0 if all is well."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("service", nargs="?", choices=["web", *DUTIES], help="a worker is named by its queue")
        parser.add_argument("--port", type=int, default=8000, help="the web server's")

    def handle(self, *args: Any, service: str | None, port: int, **options: Any) -> None:
        if service is None:
            checks = readiness()
        else:
            checks = {service: _web_answers(port) if service == "web" else _is_alive_here(service)}
        for name, passed in checks.items():
            self.stdout.write(f"{name}: {'ok' if passed else 'down'}")
        if not all(checks.values()):
            raise CommandError("Not ready.")


def _web_answers(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as web:
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
    except (OSError, HTTPException):
        return False


def _is_alive_here(duty: str) -> bool:
    try:
        return any(duty in worker.queues for worker in live_workers().filter(name__endswith=this_machine()))
    except Error:
        return False
