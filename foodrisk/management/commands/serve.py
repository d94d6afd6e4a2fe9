import threading
from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from typing import Any

from django.core.management.base import BaseCommand

from foodrisk import environment
from foodrisk.management.installation import create_first_admin, load_demo, prepare_service
from foodrisk.management.processes import Workers
from foodrisk.management.scheduling import run_scheduler
from foodrisk.management.webserver import WebServer, add_address
from foodrisk.pipeline.duty import ready_device


class Command(BaseCommand):
    help = "Migrate, then run the web server, the workers and the scheduler until stopped."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        parser.add_argument("--no-demo", action="store_true", help="do not load the simulated demo on a first start")

    def handle(self, *args: Any, host: str, port: int, no_demo: bool, **options: Any) -> None:
        if environment.device() == "cuda":
            ready_device()
        with suppress(KeyboardInterrupt), ExitStack() as running:
            server = WebServer(host, port)
            prepare_service()
            password = create_first_admin()
            self.stdout.write(server.greeting(password))
            self.stdout.flush()

            stopping = threading.Event()
            running.callback(Workers().stop)
            running.callback(stopping.set)
            threading.Thread(target=run_scheduler, args=[stopping]).start()
            if password and not no_demo:
                load_demo()
            server.run()
