from argparse import ArgumentParser
from datetime import date, datetime, time, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from foodrisk.actions.keys import create_key
from foodrisk.management.installation import migrate
from foodrisk.models import ApiKey, Dataset


class Command(BaseCommand):
    help = "Make an API key. It is printed once, as the last word, and stored only as a hash."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scope", choices=ApiKey.Scope.values, default="read", help="write includes read")
        parser.add_argument(
            "--dataset", action="append", metavar="SLUG", help="limit the key to this dataset (repeatable)"
        )
        parser.add_argument("--expires", type=date.fromisoformat, metavar="YYYY-MM-DD", help="its last day")
        parser.add_argument(
            "--rate", type=int, default=ApiKey().requests_per_minute, help="requests a minute (default %(default)s)"
        )

    def handle(self, *args: Any, name: str, scope: str, expires: date | None, rate: int, **options: Any) -> None:
        if rate < 1:
            raise CommandError("--rate must be at least 1.")
        if expires and not timezone.localdate() <= expires < date(9999, 1, 1):
            raise CommandError("--expires must be today or later, and before the year 9999.")
        end = expires and timezone.make_aware(datetime.combine(expires + timedelta(days=1), time()))
        slugs = set(options["dataset"] or ())
        migrate()
        try:
            for slug in slugs:
                Dataset._meta.get_field("slug").clean(slug, None)
            _, secret = create_key(
                actor=None, name=name, scope=scope, datasets=slugs, expires_at=end, requests_per_minute=rate
            )
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(f"New {scope} key for {name}, shown only this once: {secret}")
