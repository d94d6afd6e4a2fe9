from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from foodrisk.management.backups.archive import describe, verified_manifest
from foodrisk.management.backups.restoring import restore_backup


class Command(BaseCommand):
    help = "Fill an empty installation from a backup, whichever database and storage either has."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--check", action="store_true", help="only check the backup's hashes")

    def handle(self, *args: Any, file: Path, check: bool, **options: Any) -> None:
        try:
            with ZipFile(file) as archive:
                manifest = verified_manifest(archive)
                if not check:
                    restore_backup(archive, manifest)
        except BadZipFile as error:
            raise CommandError(f"{file} is not a backup, or only part of one.") from error
        except (OSError, Error) as error:
            raise CommandError(f"The restore failed: {error}") from error
        self.stdout.write(f"{'The backup is whole. It has' if check else 'Restored'} {describe(manifest)}.")
        for name, fault in manifest["faults"].items():
            self.stderr.write(f"Noted when the backup was made: {name} {fault}.")
