"""Tells a notice of failures, which is no sample of the market, from a laboratory's full results."""

import re

from foodrisk.domain.names import fold
from foodrisk.domain.verdicts import Verdict
from foodrisk.ingest.layout import Table
from foodrisk.ingest.words import verdict_in

_FAILED = r"不合格|问题|超标|non-? ?compliant|non-? ?conforming|failed|failing|unqualified"
_FAILED_ITEMS = re.compile(rf"^(?:主要)?(?:{_FAILED})")
_LISTED = r"的? ?(?:产品|食品|样品|信息|名单|情况|清单|汇总|项目|products|samples|foods?|results|lots|batches)"
_FAILURES = re.compile(
    rf"(?:{_FAILED}){_LISTED}|^(?:不合格|failed|non-? ?compliant)$|\bfailures\b|\bnon-? ?compliances\b"
)
_PASSES = re.compile(rf"(?:(?<!不)合格|(?<!non-)(?<!non )\bcompliant|\bpassed){_LISTED}|^合格$|(?<!不)合格[及和与、/]")
_LONGEST_TITLE = 80
# A laboratory's report of one or two results may well hold only failures, and rates must not lose those.
_FEWEST_UNANNOUNCED = 3


def announced_verdict(table: Table) -> str:
    """What a table's header, title or sheet says of every item in it: "fail", "pass" or ""."""
    analytes = table.find("analyte")
    if analytes and _FAILED_ITEMS.search(fold(analytes.header)):
        return Verdict.FAIL.value
    # A long text, or one that counts batches, is a summary: "500批次，其中不合格样品3批次".
    titles = [fold(title) for title in (table.sheet.name, *table.titles) if len(title) <= _LONGEST_TITLE]
    titles = [title for title in titles if not re.search(r"\d ?批|其中|率|: ?\d", title)]
    fails, passes = (any(map(pattern.search, titles)) for pattern in (_FAILURES, _PASSES))
    return "" if fails == passes else Verdict.FAIL.value if fails else Verdict.PASS.value


def is_notice(table: Table) -> bool:
    """A table is a notice when it announces failures and no row says passed, or when its many rows all say failed."""
    analytes = table.find("analyte")
    if analytes and _FAILED_ITEMS.search(fold(analytes.header)):
        return True
    column = table.find("verdict") or table.find("second_result") or table.find("result")
    stated = table.cells(column)
    if analytes:
        stated = stated.take(table.cells(analytes).filled)
    verdicts = set()
    for text in stated.texts:
        verdicts.add(verdict_in(text))
        if Verdict.PASS in verdicts or (column and column.field == "result" and "" in verdicts):
            break
    only_failures = verdicts == {Verdict.FAIL} and stated.filled.sum() >= _FEWEST_UNANNOUNCED
    return Verdict.PASS not in verdicts and (only_failures or announced_verdict(table) == Verdict.FAIL)
