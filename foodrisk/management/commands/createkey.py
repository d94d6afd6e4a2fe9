from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from foodrisk.actions.keys import create_key
from foodrisk.management.installation import migrate
from foodrisk.models import ApiKey


class Command(BaseCommand):
    help = "Make an API key. It is printed once, as the last word, and stored only as a hash."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scope", choices=ApiKey.Scope.values, default="read", help="write includes read")

    def handle(self, *args: Any, name: str, scope: str, **options: Any) -> None:
        migrate()
        try:
            _, secret = create_key(actor=None, name=name, scope=scope)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(f"New {scope} key for {name}, shown only this once: {secret}")
