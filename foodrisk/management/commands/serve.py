import ipaddress
import os
import signal
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress import create_server

from foodrisk import environment
from foodrisk.celery import declare_queues
from foodrisk.management.installation import create_first_admin, load_demo, migrate
from foodrisk.management.processes import Workers
from foodrisk.management.scheduling import run_scheduler
from foodrisk.models import Job
from foodrisk.pipeline.graphs import warm_up
from foodrisk.queries.mirror import MIRROR


class Command(BaseCommand):
    help = "Migrate, then run the web server and the workers until stopped."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines connect")
        parser.add_argument("--no-demo", action="store_true", help="do not load the simulated demo on a first start")

    def handle(self, *args: Any, host: str, port: int, no_demo: bool, **options: Any) -> None:
        environment.check()
        if "FOODRISK_ALLOWED_HOSTS" not in os.environ:
            settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, host if _is_loopback(host) else "*"]
        try:
            server = create_server(get_wsgi_application(), host=host, port=port, threads=8, ident="Foodrisk")
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from error
        migrate()
        declare_queues(Job.QUEUES)
        password = create_first_admin()
        self._greet(host, port, password)

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        stopping, workers = threading.Event(), Workers()
        try:
            if password and not no_demo:
                load_demo()
            threading.Thread(target=run_scheduler, args=[stopping], daemon=True).start()
            threading.Thread(target=_warm_up, daemon=True).start()
            server.run()
        except KeyboardInterrupt:
            pass
        finally:
            stopping.set()
            workers.stop()

    def _greet(self, host: str, port: int, password: str | None) -> None:
        address = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.stdout.write(f"Foodrisk is at http://{address}:{port}/ and keeps its data in {settings.DATA_DIR}")
        if password:
            self.stdout.write(f"Sign in with\n  username: admin\n  password: {password}")
            self.stdout.write("This password is shown once. `foodrisk changepassword admin` sets another.")
        self.stdout.flush()


def _warm_up() -> None:
    MIRROR.table()
    connection.close()
    warm_up()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
