"""Filling an empty installation from a backup: wholly, or not at all."""

import json
from zipfile import ZipFile

import pandas as pd
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model

from foodrisk.actions.bulk import insert_rows
from foodrisk.management.backups import schema
from foodrisk.management.backups.archive import Manifest, file_member, sha256_of, table_member
from foodrisk.management.installation import setting_up


def restore_backup(archive: ZipFile, manifest: Manifest) -> None:
    """The rows go into the schema that they were saved from, and the migrations since then bring them up to date."""
    migration = manifest["migration"]
    if not schema.is_known(migration):
        raise CommandError(
            f"The backup was made by release {manifest['release']}. Restore it with that or a later one."
        )
    tables = schema.tables_at(migration)
    saved = {name: set(table["columns"]) for name, table in manifest["tables"].items()}
    if saved != {name: set(schema.columns_of(model)) for name, model in tables.items()}:
        raise CommandError(f"The backup's tables are not those of the migration that it names, {migration}.")

    with setting_up():
        _refuse_unless_empty()
        call_command("migrate", schema.APP, migration, verbosity=0, interactive=False)
        added: list[str] = []
        try:
            with transaction.atomic():
                for name, sha256 in manifest["files"].items():
                    added += _restore_file(archive, name, sha256)
                for name, model in tables.items():
                    _restore_table(archive, model, manifest["tables"][name]["columns"])
                with connection.cursor() as cursor:
                    if connection.vendor == "postgresql":
                        # Before the commit checks each foreign key, with plans made for empty tables.
                        cursor.execute(f"ANALYZE {', '.join(map(connection.ops.quote_name, tables))}")
                    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                        cursor.execute(statement)
        except BaseException:
            for name in added:
                default_storage.delete(name)
            raise
        call_command("migrate", verbosity=0, interactive=False)


def _refuse_unless_empty() -> None:
    migration = schema.applied_migration()
    if migration and (
        not schema.is_known(migration)
        or any(model._default_manager.exists() for model in schema.tables_at(migration).values())
    ):
        raise CommandError(
            "This installation already has users or records, and a restore never overwrites any. "
            "Set FOODRISK_DATA_DIR or DATABASE_URL to an empty one, and restore before its first start."
        )


def _restore_file(archive: ZipFile, name: str, sha256: str) -> list[str]:
    """The names that were added: none if the storage has the file already, as when only the database moves."""
    if default_storage.exists(name):
        with default_storage.open(name, "rb") as present:
            if sha256_of(present) != sha256:
                raise CommandError(f"The storage already has another file named {name}. Restore into an empty one.")
        return []
    with archive.open(file_member(name)) as member:
        return [default_storage.save(name, File(member))]


def _restore_table(archive: ZipFile, model: type[Model], columns: list[str]) -> None:
    with archive.open(table_member(model._meta.db_table)) as member:
        for line in member:
            insert_rows(model, pd.DataFrame(json.loads(line), columns=columns, dtype=object))
