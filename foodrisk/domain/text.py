"""Marks English text for translation without depending on Django."""

from collections.abc import Callable

Translate = Callable[[str], str]


def N_(message: str) -> str:
    """Mark `message` for the catalogue. Whoever renders it translates it."""
    return message
