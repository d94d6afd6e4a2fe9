from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from foodrisk.management.backups.archive import describe
from foodrisk.management.backups.saving import save_backup
from foodrisk.management.installation import require_database


class Command(BaseCommand):
    help = "Save the database, the uploads and the models in one zip file. Foodrisk may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or a folder in which to make one named by the time")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.is_dir():
            file /= f"foodrisk-{timezone.localtime():%Y%m%d-%H%M%S}.zip"
        if file.exists():
            raise CommandError(f"{file} exists already. Choose another name.")
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        require_database()
        try:
            manifest = save_backup(file)
        except OSError as error:
            raise CommandError(f"No backup was made: {error}") from error
        self.stdout.write(f"Saved {describe(manifest)}, to {file}")
        if manifest["faults"]:
            faults = "".join(f"\n  {name} {fault}" for name, fault in manifest["faults"].items())
            raise CommandError(f"The backup has all the records, but the storage is damaged:{faults}")
