"""Compiles the translations, so that users need no gettext tools, and puts the pages' files inside the wheel."""

from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Assets(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        assets = [root / "templates", root / "static"]
        for source in root.glob("locale/*/LC_MESSAGES/*.po"):
            assets.append(source.with_suffix(".mo"))
            with source.open("rb") as catalogue, assets[-1].open("wb") as target:
                write_mo(target, read_po(catalogue))
        # A checkout reads them where they are.
        if version != "editable":
            build_data["force_include"] |= {
                str(path): f"foodrisk/{path.relative_to(root).as_posix()}" for path in assets
            }
