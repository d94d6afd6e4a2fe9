"""The analytes in one cell. Notices pack several, with their results and limits, where a laboratory writes one."""

import re
from collections.abc import Callable
from typing import NamedTuple

from foodrisk.domain.names import fold, is_chinese
from foodrisk.domain.naming import names_other_analyte
from foodrisk.ingest.headers import PACKED, Meaning, meaning_of
from foodrisk.ingest.words import is_placeholder

_ORDER = ("analyte", "result", "limit")
_NUMBERING = re.compile(r"^\s*(?:[①-⑳]|[(（]\d{1,2}[)）]|\d{1,2}\s*[、)）]|\d{1,2}[.．](?!\d))\s*")
# From the strongest separator to the weakest; none counts inside brackets.
_LISTS = [
    re.compile(rf"(?:{marks})(?![^(（\[]*[)）\]])")
    for marks in (
        r"[\r\n]+",
        "[;；]",
        r"[\r\n;；]+",
        r"[\r\n;；、，]+|,(?!\d)",
        r"[\r\n;；、，,和及与]+|/(?![a-zA-Z])| and |(?<=[\u4e00-\u9fff)）]) +(?=[\u4e00-\u9fff])",
        r"\s+",
    )
]
_END_OF_ENTRY = re.compile(
    r"[\r\n;；、，]+|(?<=[gG用出加])[\s,。]+(?![(（])|(?<=\d)\s+(?=[\u4e00-\u9fff])|(?<=[gG用出加])(?=[\u4e00-\u9fff])"
)
_ONE_FIGURE = re.compile(r"[<>≤ ]*\d+(?:[ ,]\d+)?[ a-zA-Zμµ/]*")


class Item(NamedTuple):
    """Blank parts are taken from the row's own columns."""

    analyte: str
    result: str = ""
    limit: str = ""
    unit: str = ""
    verdict: str = ""


Namer = Callable[[str], Meaning]


def packed_order(header: str) -> tuple[str, ...]:
    """The parts of a packed cell, in the order that its header gives."""
    fields = tuple(meaning_of(part.strip()).field for part in PACKED.split(header))
    return fields if len(fields) > 1 and fields[0] == "analyte" and "result" in fields else _ORDER


def may_hold_more(cell: str, name: Namer) -> bool:
    """Whether a cell could be anything but one analyte's name."""
    return not name(cell).hazard and bool(PACKED.search(cell) or len(_LISTS[-2].split(cell)) > 1 or _named(cell, name))


def split_items(row: Item, order: tuple[str, ...], name: Namer) -> list[Item]:
    """The items of a row, each with its own result and limit."""
    cell = row.analyte
    if PACKED.search(cell):
        entries = [dict(zip(order, entry, strict=False)) for entry in _entries(cell, len(order), name)]
        packed = (
            row._replace(**{"analyte": ""} | {p: t for p, t in entry.items() if t and p in Item._fields})
            for entry in entries
        )
        return [item for entry in packed for item in _listed(entry, name)]
    return _listed(row, name)


def _listed(row: Item, name: Namer) -> list[Item]:
    """Pair a list of analytes with the lists beside it."""
    cell = row.analyte
    names = _names(cell, name)
    results = _parallel(row.result, len(names))
    # In English a comma more often qualifies one name ("Lead, bioaccessible") than starts a list.
    qualified = not is_chinese(cell) and not re.search("[;\n]", cell) and _hazards(names, name) < 2
    if len(names) > 1 and (qualified or names_other_analyte(cell, names)):
        return [row]
    if len(names) > 1 and not results and any(map(str.isdigit, row.result)):
        # There is no telling which result is whose.
        results = [f"{cell}: {row.result}"] * len(names)
    others = [_parallel(text, len(names)) or [text] * len(names) for text in row[2:]]
    items = list(map(Item, names, results or [row.result] * len(names), *others))
    for place, item in enumerate(items):
        if is_placeholder(item.result) and (found := _named(item.analyte, name)):
            items[place] = item._replace(analyte=found[0], result=found[1])
    return items


def _named(text: str, name: Namer) -> tuple[str, str] | None:
    """The name and the result in "镉：0.16mg/kg"."""
    if name(text).hazard:
        return None
    for cut in range(min(len(text), 60) - 1, 0, -1):
        rest = text[cut:].lstrip(" :：=")
        if (
            re.match(r"[<>＜＞]?\d|未检出", rest)
            and not re.match(r"[\d.]\d", text[cut - 1 :])
            and "/" in rest
            and name(text[:cut]).hazard
        ):
            return text[:cut].strip(" :：="), rest
    return None


def _pieces(text: str, separator: re.Pattern[str]) -> list[str]:
    return [_NUMBERING.sub("", piece).strip(" 。") for piece in separator.split(text) if piece.strip(" 。")]


def _names(cell: str, name: Namer) -> list[str]:
    """The way of splitting that uncovers the most hazards; the whole cell if none does."""
    best = max(
        [[cell], *(_pieces(cell, separator) for separator in _LISTS[:-1])], key=lambda pieces: _hazards(pieces, name)
    )
    return best or [cell]


def _hazards(pieces: list[str], name: Namer) -> int:
    return sum(bool(name(piece).hazard or _named(piece, name)) for piece in pieces)


def _parallel(text: str, count: int) -> list[str]:
    """`text` as a list of `count` parts, if it is one."""
    if count == 1:
        return [text]
    if _ONE_FIGURE.fullmatch(text):
        return []
    return next((pieces for separator in _LISTS if len(pieces := _pieces(text, separator)) == count), [])


def _entries(cell: str, size: int, name: Namer) -> list[list[str]]:
    """Split "a║1║x; b║2║y". Names and results hold line breaks and semicolons too, so position comes first."""
    entries: list[list[str]] = [[]]
    tokens = PACKED.split(cell)
    for number, token in enumerate(tokens, 1):
        if len(entries[-1]) == size:
            entries.append([])
        ends = len(entries[-1]) == size - 1 and number < len(tokens)
        cuts = (
            [(token[: gap.start()], token[gap.end() :]) for gap in _END_OF_ENTRY.finditer(token)] if entries[-1] else []
        )
        cuts = [(own, _NUMBERING.sub("", rest)) for own, rest in cuts if fold(rest).strip(" .")]
        cut = next((c for c in cuts if any(name(text).hazard for text in _names(c[1], name))), None)
        if cut := cut or (cuts[0] if ends and cuts else None):
            entries[-1].append(cut[0])
            entries.append([cut[1]])
        else:
            entries[-1].append(token)
    return [[part.strip(" \r\n;；。") for part in entry] for entry in entries if any(map(str.strip, entry))]
