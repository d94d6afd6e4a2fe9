from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand

from foodrisk.management.installation import create_first_admin, prepare_service
from foodrisk.management.webserver import WebServer, add_address


class Command(BaseCommand):
    help = "Run the web server alone. A first start prints how to sign in."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with suppress(KeyboardInterrupt):
            server = WebServer(host, port)
            prepare_service()
            self.stdout.write(server.greeting(create_first_admin()))
            self.stdout.flush()
            server.run()
