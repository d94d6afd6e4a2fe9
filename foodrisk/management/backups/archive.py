"""Writing and reading the zip file, with a hash for every member."""

import hashlib
import json
import zlib
from collections.abc import Iterable
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.core.management import CommandError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Manifest = dict[str, Any]


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def add_member(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> str:
    """The SHA-256 of what was added."""
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def sha256_of(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()


def verified_manifest(archive: ZipFile) -> Manifest:
    """The manifest, once every member has been found to match it."""
    try:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] != FORMAT_VERSION:
            raise CommandError(f"The backup has format {manifest['format']}, which needs a later release of Foodrisk.")
        hashes = {table_member(name): table["sha256"] for name, table in manifest["tables"].items()}
        hashes |= {file_member(name): sha256 for name, sha256 in manifest["files"].items()}
        for name, sha256 in hashes.items():
            with archive.open(name) as member:
                if sha256_of(member) != sha256:
                    raise CommandError(f"The backup is damaged: {name} does not match its hash.")
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise CommandError(f"The backup is damaged, or is not one of Foodrisk's: {error}") from error
    return manifest


def describe(manifest: Manifest) -> str:
    rows = {name: manifest["tables"][f"foodrisk_{name}"]["rows"] for name in ("sample", "reading", "alert")}
    counts = f"{rows['sample']} samples, {rows['reading']} readings, {rows['alert']} alerts"
    return f"{counts} and {len(manifest['files'])} files, as of {manifest['taken_at']}"
