"""The folder that keeps uploads and models."""

import os
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Folder(FileSystemStorage):
    """A file is whole and on the disk before the row that names it is committed, or it is not there at all."""

    def _save(self, name: str, content: File) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            flush_to_disk(Path(self.path(name)))
        except OSError:
            with suppress(OSError):
                self.delete(name)
            raise
        return name


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
