"""Tells which hazard, food or stage a name stands for. The names themselves are in data/."""

import re
from functools import lru_cache

from foodrisk.domain.foods import UNLISTED
from foodrisk.domain.names import (
    fold,
    index_names,
    is_chinese,
    load_names,
    split_brackets,
    split_names,
    squash,
    word_finder,
)

_hazards = load_names("foodrisk.domain", "hazards")
_HAZARD_NAMES = index_names(_hazards["names"])
_MENTIONED = _HAZARD_NAMES | index_names(_hazards["partial"])
_MENTION = word_finder(",".join([*_hazards["names"].values(), *_hazards["partial"].values()]))
_BESIDE_HAZARD = word_finder(_hazards["words"]["neutral"])
_OTHER_ANALYTE = word_finder(_hazards["words"]["other"])
# "以Pb计" and "as Pb" name the element in which the result is expressed.
_EXPRESSED_AS = re.compile(r"以(.+?)计|(?<=[ (])(?:expressed |calculated )?as (pb|cd|hg|cr|as)\b")
_METHOD = re.compile(r"(?<![a-z])(?:gb|gb/t|ls/t|sn/t|en|iso|din|aoac) ?\d[\d. -]*|第[一二三四]法|^\d+ ?[.、] ?(?!\d)")
_LONGEST_NAME = 200


def hazard_named(name: str) -> str:
    """The code of the hazard that the whole of `name` stands for, or "": nivalenol is not deoxynivalenol."""
    if len(name) > _LONGEST_NAME:
        return ""
    text = _EXPRESSED_AS.sub(r" \1\2 ", _METHOD.sub(" ", fold(name).replace("_", " ")))
    codes = _spelt_by(squash(text)) or _spelt_by(squash(_BESIDE_HAZARD.sub(" ", text)))
    if codes == {"As", "iAs"} and not re.search("total|总", text):
        return "iAs"
    return codes.pop() if len(codes) == 1 else ""


def _spelt_by(text: str, names: int = 3) -> set[str]:
    """The hazards of up to `names` names that spell the text exactly."""
    if text in _HAZARD_NAMES:
        return {_HAZARD_NAMES[text]}
    if names > 1:
        for cut in range(len(text) - 1, 0, -1):
            if text[:cut] in _HAZARD_NAMES and (rest := _spelt_by(text[cut:], names - 1)):
                return {_HAZARD_NAMES[text[:cut]], *rest}
    return set()


def hazard_suspected(name: str) -> str:
    """The hazard that `name` mentions, when the rest is neither known to be harmless nor known to change it."""
    text = fold(name[:_LONGEST_NAME]).replace("_", " ")
    for found in _MENTION.finditer(text):
        # Anywhere but at the start, "as" is the English word.
        if found[0] != "as" or found.start() == 0:
            rest = f"{text[: found.start()]} {text[found.end() :]}"
            return "" if _OTHER_ANALYTE.search(rest) else _MENTIONED[squash(found[0])]
    return ""


def names_other_analyte(text: str, parts: list[str]) -> bool:
    """Whether a text that looks like a list is one other analyte: "Aflatoxin B1, B2, G1, G2" or "Mercury, methyl"."""
    bare = (not any(map(str.isalpha, _OTHER_ANALYTE.sub("", fold(part)))) for part in parts)
    return any(bare) or bool(re.search(r"\bsum|somme|之和|总和", fold(text)))


_WORD = re.compile(r"[\u4e00-\u9fff\U00020000-\U0002ffff]|[^\W\d_\u4e00-\u9fff]+")
Words = tuple[str, ...]


def _words(folded: str) -> Words:
    """Latin words and single Chinese characters; numbers are sizes and grades, and drop out."""
    return tuple(_WORD.findall(folded))


def _index_words(lists: dict[str, str]) -> dict[Words, str]:
    return {_words(fold(name)): code for code, names in lists.items() for name in split_names(names)}


_foods = load_names("foodrisk.domain", "foods")
_HEADS = _index_words(_foods["heads"])
_WHOLE = _index_words(_foods["whole"])
_GENERAL = _index_words({"": _foods["words"]["general"]})
_NEUTRAL = _index_words({"": _foods["words"]["neutral"]})
_BESIDE_FOOD = word_finder(_foods["words"]["neutral"])
_OTHER_FOOD = word_finder(_foods["words"]["other"])
_INFANT = re.compile("infant|baby food|babies|婴|辅食|animal feed|饲")
_LEVELS = re.compile("-*>|→|»")
_USE = re.compile(r"\b(?:for|from|fur|pour|para|per|fortified with|enriched with)\b.*")
_PARTS = re.compile(r"[,;:/、|]| - ")


@lru_cache(maxsize=65536)
def food_named(name: str) -> str:
    """The code of the food that a product's name or category stands for; "" when the name says nothing either way."""
    text = _LEVELS.split(fold(name[:_LONGEST_NAME]).replace("_", " "))[-1]
    if _INFANT.search(text):
        return UNLISTED
    outside, brackets = split_brackets(text)
    first, *after = (_USE.sub("", part) for part in [*_PARTS.split(outside), *brackets])
    food = _head_of(first)
    if not food:
        # "雪花粉（小麦粉）": a trade name, explained in brackets.
        return next((food for part in after if (food := _head_of(part))), "")
    for part in after:
        if food != UNLISTED and _words(_BESIDE_FOOD.sub(" ", part)):
            food = _qualified(food, first, part)
        elif food != UNLISTED:
            food = _HEADS.get(_words(f"{part} {first}"), food)
    return food


def _qualified(food: str, head: str, part: str) -> str:
    """What the `food` named by `head` becomes with `part` after it: "Rice, brown", "Wheat (flour)", "Rice, cooked"."""
    for joined in (f"{part} {head}", f"{head} {part}"):
        if exact := _HEADS.get(_words(joined)) or _HEADS.get(_words(_BESIDE_FOOD.sub(" ", joined))):
            return exact
    if food == _WHOLE.get(_words(f"{_BESIDE_FOOD.sub(' ', part)} flour")):
        return food
    other = _head_of(part)
    if is_chinese(part):
        # In Chinese a bracket gives a grade or a use (小麦粉（饺子）), unless it narrows a general word.
        return other if other not in ("", UNLISTED) and _words(head) in _GENERAL else food
    if _OTHER_FOOD.search(part) or (other != food and (other or _words(head) in _WHOLE)):
        return UNLISTED
    return food


def _head_of(text: str) -> str:
    words = _words(text)
    if is_chinese(text) and (chinese := tuple(word for word in words if is_chinese(word))) != words:
        return _head_of("".join(chinese)) or _head_of(" ".join(w for w in words if w not in chinese))
    while words:
        for start in range(len(words)):
            if food := _HEADS.get(words[start:]):
                before = ("" if is_chinese(text) else " ").join(words[:start])
                return UNLISTED if _OTHER_FOOD.search(before) else food
        tail = next((size for size in (2, 1) if words[-size:] in _NEUTRAL), 0)
        if not tail:
            break
        words = words[:-tail]
    return _WHOLE.get(_words(text)) or _WHOLE.get(_words(_BESIDE_FOOD.sub(" ", text)), "")


def food_of(name: str, category: str = "") -> str:
    """A category that names a food outranks the product's name. When neither does, the food is unlisted."""
    return food_named(category) or food_named(name) or UNLISTED


_STAGE_WORDS = {code: word_finder(words) for code, words in load_names("foodrisk.domain", "stages")["words"].items()}


def stage_named(name: str) -> str:
    text = fold(name)
    return next((code for code, words in _STAGE_WORDS.items() if words.search(text)), "")
