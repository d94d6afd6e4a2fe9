"""Saving an installation as it stood at one moment, while it goes on working."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.models import FileField, Model
from django.utils import timezone

from foodrisk.management.backups import schema
from foodrisk.management.backups.archive import (
    FORMAT_VERSION,
    MANIFEST,
    Manifest,
    add_member,
    file_member,
    table_member,
)
from foodrisk.storage import flush_to_disk

ROWS_AT_ONCE = 5000


def save_backup(target: Path) -> Manifest:
    """The target appears only when it is whole. The manifest's `faults` names stored files that are lost or changed."""
    with TemporaryDirectory(prefix=".foodrisk-", dir=target.parent) as folder:
        draft = Path(folder) / "backup.zip"
        draft.touch(0o600)
        manifest = _write(draft)
        if manifest["faults"]:
            # A file is deleted just after its row, so one that went during the first try is no part of the second.
            manifest = _write(draft)
        flush_to_disk(draft)
        draft.rename(target)
    return manifest


def _write(path: Path) -> Manifest:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
        migration = schema.applied_migration()
        if migration is None:
            raise CommandError("There is no installation here to back up. Check FOODRISK_DATA_DIR and DATABASE_URL.")
        if not schema.is_known(migration):
            raise CommandError("The database belongs to a later release of Foodrisk. Back it up with that release.")
        manifest: Manifest = {
            "format": FORMAT_VERSION,
            "release": version("foodrisk"),
            "migration": migration,
            "taken_at": timezone.localtime().isoformat(timespec="seconds"),
            "files": {},
            "faults": {},
        }
        tables = schema.tables_at(migration)
        for name, sha256 in _stored_files(tables).items():
            _add_file(archive, manifest, name, sha256)
        manifest["tables"] = {name: _add_table(archive, model) for name, model in tables.items()}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read inside sees the same moment, and no writer waits."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # `atomic` would begin as a writer.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _stored_files(tables: dict[str, type[Model]]) -> dict[str, str]:
    return {
        name: sha256
        for model in tables.values()
        for field in model._meta.fields
        if isinstance(field, FileField)
        for name, sha256 in model._default_manager.values_list(field.name, "sha256")
        if name
    }


def _add_file(archive: ZipFile, manifest: Manifest, name: str, sha256: str) -> None:
    try:
        file = default_storage.open(name, "rb")
    except FileNotFoundError:
        manifest["faults"][name] = "is missing"
        return
    with file:
        manifest["files"][name] = add_member(archive, file_member(name), file.chunks(2**20))
    if manifest["files"][name] != sha256:
        manifest["faults"][name] = "has changed since it was stored"


def _add_table(archive: ZipFile, model: type[Model]) -> dict[str, Any]:
    quote, columns = connection.ops.quote_name, schema.columns_of(model)
    table: dict[str, Any] = {"columns": columns, "rows": 0}

    def lines() -> Iterator[bytes]:
        with connection.chunked_cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(map(quote, columns))} FROM {quote(model._meta.db_table)} ORDER BY id")
            while rows := cursor.fetchmany(ROWS_AT_ONCE):
                table["rows"] += len(rows)
                yield json.dumps(rows, default=_as_text, separators=(",", ":")).encode() + b"\n"

    table["sha256"] = add_member(archive, table_member(model._meta.db_table), lines())
    return table


def _as_text(value: date) -> str:
    """As Django stores dates and times in SQLite: in UTC, with no offset. PostgreSQL's connection reads them alike."""
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    return str(value)
