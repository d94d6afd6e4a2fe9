from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from foodrisk.actions.keys import revoke_key
from foodrisk.management.installation import migrate
from foodrisk.models import ApiKey


class Command(BaseCommand):
    help = "Revoke an API key at once. With no argument, list the keys that are active."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", nargs="?", help="its name, its listed prefix, or the key itself")

    def handle(self, *args: Any, key: str | None, **options: Any) -> None:
        migrate()
        active = [held for held in ApiKey.objects.order_by("id") if held.is_active]
        if key is None:
            for held in active:
                self.stdout.write("\t".join((held.prefix, held.scope, held.name, " ".join(held.datasets))).rstrip())
            return
        meant = [held for held in active if key in (held.name, held.prefix) or held.digest == ApiKey.digest_of(key)]
        if len(meant) != 1:
            found = "Several active keys have that name" if meant else "No active key matches"
            raise CommandError(f"{found}. `foodrisk revokekey` lists their prefixes.")
        revoke_key(actor=None, key=meant[0])
        self.stdout.write(f"Revoked {meant[0]}.")
