"""Brings the Chinese catalogue in step with the source, and lists what is still to translate.

Run `python scripts/catalogue.py`, translate the empty entries, then `python run.py setup` to compile them.
"""

import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation import templatize

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"
KEYWORDS = DEFAULT_KEYWORDS | {
    f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")
}


def _sources() -> Iterator[tuple[Path, str]]:
    for path in sorted(ROOT.glob("foodrisk/**/*.py")):
        yield path, path.read_text("utf-8")
    for path in sorted(ROOT.glob("templates/**/*.html")):
        # What Django makes of a template has its marked text as calls, but not Python's indentation.
        yield path, "\n".join(line.strip() for line in templatize(path.read_text("utf-8")).splitlines())


def marked_text() -> Catalog:
    found = Catalog(locale="zh_Hans")
    for path, code in _sources():
        for _, message, _, context in extract("python", io.BytesIO(code.encode()), KEYWORDS):
            found.add(message, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context)
    return found


def translations() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return read_po(file)


def main() -> None:
    catalogue = translations()
    catalogue.update(marked_text(), no_fuzzy_matching=True, update_creation_date=False)
    with CATALOGUE.open("wb") as file:
        write_po(file, catalogue, width=120, include_lineno=False, ignore_obsolete=True)
    for message in catalogue:
        if message.id and not any(message.string or ()):
            print(f"To translate: {message.id!r}")


if __name__ == "__main__":
    main()
