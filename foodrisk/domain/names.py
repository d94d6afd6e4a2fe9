"""Folds the many ways of typing a name into one, and loads the lists of names."""

import re
import tomllib
import unicodedata
from importlib.resources import files
from typing import Any

_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("[{〔【〖〈《「", "("),
        **dict.fromkeys("]}〕】〗〉》」", ")"),
        **dict.fromkeys("−–—‐‑―", "-"),
        **dict.fromkeys("∕⁄", "/"),
        "。": ".",
        **dict.fromkeys("≦⩽", "≤"),
        **dict.fromkeys("≧⩾", "≥"),
        **dict.fromkeys("\u200b\u200c\u200d\ufeff\u00ad\u2060", ""),
        **dict(zip("αɑаβвсеорнгκк’", "aaabbceophrkk'", strict=True)),
        **dict(
            zip(
                "鉛鎘鉻總無機黃麴麯黴脫鐮嘔並麥麵榖穀檢驗測樣編號產項結單標準稱類質業記報實區環節復複覈規",
                "铅镉铬总无机黄曲曲霉脱镰呕并麦面谷谷检验测样编号产项结单标准称类质业记报实区环节复复核规",
                strict=True,
            )
        ),
    }
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_BRACKETS = re.compile(r"\(([^()]*)\)")


def fold(text: str) -> str:
    """Lower case, half-width, no accents, round brackets, single spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(text.casefold().translate(_LOOK_ALIKES).split())


def squash(text: str) -> str:
    """Folded letters and digits alone: the form in which whole names are compared."""
    return _NOT_LETTERS.sub("", fold(text))


def is_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def split_brackets(folded: str) -> tuple[str, list[str]]:
    """The text outside brackets, and the text of each bracket."""
    return _BRACKETS.sub(" ", folded).strip(), _BRACKETS.findall(folded)


def load_names(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def index_names(lists: dict[str, str]) -> dict[str, str]:
    """Turn {code: "name, name"} into {squashed name: code}."""
    return {squash(name): code for code, names in lists.items() for name in split_names(names)}


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def word_finder(words: str) -> re.Pattern[str]:
    """Finds any of the listed words in folded text: whole words in Latin script, anywhere in Chinese."""
    folded = sorted({fold(word) for word in split_names(words)}, key=lambda word: (-len(word), word))
    latin = "|".join(re.escape(word) for word in folded if not is_chinese(word))
    chinese = "".join(f"|{re.escape(word)}" for word in folded if is_chinese(word))
    return re.compile(f"(?<![a-z])(?:{latin})(?![a-z]){chinese}")
