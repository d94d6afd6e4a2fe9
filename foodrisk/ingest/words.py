"""The words that results and verdicts are written in. The lists are in data/results.toml."""

import re

from foodrisk.domain.names import fold, load_names, split_names, word_finder
from foodrisk.domain.verdicts import Verdict

_lists = load_names("foodrisk.ingest", "results")
_words: dict[str, str] = _lists["words"]


def _set(words: str) -> frozenset[str]:
    return frozenset(map(fold, split_names(words)))


NOT_DETECTED = word_finder(_words["not_detected"])
NOT_QUANTIFIED = word_finder(_words["not_quantified"])
LOD = word_finder(_words["lod"])
LOQ = word_finder(_words["loq"])
RETEST = word_finder(_words["retest"])
FIRST_TEST = word_finder(_words["first_test"])
VERDICT = word_finder(f"{_words['fail']},{_words['pass']}")
QUALIFIER_WORDS = {word: code for code, words in _lists["qualifiers"].items() for word in _set(words)}

_NOT_TESTED, _FAIL, _YES, _NO = (_set(_words[name]) for name in ("not_tested", "fail", "yes", "no"))
_LONGEST_PLACEHOLDER = max(map(len, _NOT_TESTED))
_SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SPACED_CHINESE = re.compile("(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_ONLY_RETEST = re.compile(rf"\(?(?:{RETEST.pattern}) ?(?:结果|数据|样品?|合格|不合格|results?|sample)?\)?")
_NEGATED = re.compile(r"(?:\bnot?|\bnon|\bnicht|不|未|非)\W*$")


def fold_figures(text: str) -> str:
    """`fold`, but 10³ becomes 10^3 rather than 103, and spaced-out Chinese closes up."""
    if text.isascii():
        return fold(text)
    return _SPACED_CHINESE.sub("", fold(_SUPERSCRIPT.sub(r"^\g<0>", text)))


def is_placeholder(text: str) -> bool:
    """Whether a cell only says that there is nothing to say."""
    return not text or (len(text) <= _LONGEST_PLACEHOLDER and fold_figures(text) in _NOT_TESTED)


def is_yes(text: str) -> bool:
    return fold(text) in _YES


def says_retest(text: str) -> bool:
    """Whether the whole text marks a retest: "未申请复检" does not."""
    return len(text) < 30 and bool(_ONLY_RETEST.fullmatch(fold_figures(text)))


def verdict_in(text: str) -> str:
    """The verdict that a cell states: "pass", "fail" or ""."""
    folded = fold_figures(text)
    found = {
        Verdict.FAIL.value if word[0] in _FAIL else Verdict.PASS.value
        for word in VERDICT.finditer(folded)
        if not _NEGATED.search(folded[: word.start()])
    }
    return found.pop() if len(found) == 1 else ""


def answer_as_verdict(text: str) -> str:
    """Under a header that asks "passed?", yes and no are verdicts."""
    folded = fold(text)
    return Verdict.PASS.value if folded in _YES else Verdict.FAIL.value if folded in _NO else text
