"""Tables with one row per result: laboratories' exports, and notices of failures."""

import re
from dataclasses import replace

import numpy as np

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold, squash
from foodrisk.domain.verdicts import Verdict
from foodrisk.ingest.cells import Cells, Index, group, objects
from foodrisk.ingest.headers import SUMMARY_LABELS, Meaning, meaning_of
from foodrisk.ingest.items import Item, Namer, may_hold_more, packed_order, split_items
from foodrisk.ingest.layout import Column, Table
from foodrisk.ingest.notices import announced_verdict
from foodrisk.ingest.options import SAMPLE_FIELDS
from foodrisk.ingest.problems import Problem, clip
from foodrisk.ingest.records import Findings, Records, described, with_retests
from foodrisk.ingest.rows import sample_field
from foodrisk.ingest.words import is_placeholder, says_retest, verdict_in

_OVERALL_VERDICT = re.compile("^(?:检验|检测|判定)?结论|conclusion|outcome|status")
_SLASH = re.compile(r"/(?!k?g|100|千克|公斤|\()", re.IGNORECASE)
_REMARKS = re.compile("备注|说明|remark|comment|note|bemerkung|observa")


def is_long(table: Table) -> bool:
    analytes = table.find("analyte")
    if not analytes or table.hazard_columns:
        return False
    said = table.find("result") or table.find("verdict") or announced_verdict(table)
    return bool(said or any("/" in text and meaning_of(text).value for text in table.cells(analytes).texts))


def long_records(table: Table, mapping: dict[str, str], findings: Findings) -> list[Records]:
    """`mapping` may rename analytes as well as columns."""
    name = _namer(mapping, findings)
    parts = []
    for number in range(1 + max(column.group for column in table.columns)):
        # "Item 1, result 1, item 2, result 2": each group is read as a table of its own, on the same rows.
        own = [replace(c, group=0) for c in table.columns if c.group == number]
        shared = [c for c in table.columns if not c.group and (c.field in SAMPLE_FIELDS or not c.field)]
        parts += _group_records(replace(table, columns=own + shared) if number else table, name, findings)
    return parts


def _group_records(table: Table, name: Namer, findings: Findings) -> list[Records]:
    analytes = next(column for column in table.columns if column.field == "analyte")
    column = table.find("result") or replace(analytes, index=int(table.sheet.lengths.max()))
    cells = described(table, column, {})
    cells["analyte"] = table.cells(analytes)
    if "/" in analytes.header and not table.find("result"):
        cells["analyte"] = cells["analyte"].map(lambda text: _SLASH.sub("║", text))
    _take_second_result(table, cells)
    cells["verdict"] = _verdicts(table, cells)
    if not table.find("retest"):
        cells["retest"] = _retest_marks(table)
    parts: list[Records] = []
    for part in with_retests(table, column, cells):
        part = _split(part, packed_order(analytes.header), name)
        if not parts:
            _note_other_analytes(table, analytes, part, name, findings)
        parts.append(_named(part, name, is_retest_column=bool(parts)))
    return parts


def _namer(mapping: dict[str, str], findings: Findings) -> Namer:
    chosen = {squash(source): source for source in mapping}

    def name(text: str) -> Meaning:
        meaning = meaning_of(text)
        if chosen and (source := chosen.get(squash(text))):
            findings.mapped_names.add(source)
            hazard = mapping[source] if mapping[source] in HAZARDS else ""
            return replace(meaning, field="result", hazard=hazard, suspected="")
        return meaning if meaning.field in ("result", "retest_result") else Meaning(suspected=meaning.suspected)

    return name


def _take_second_result(table: Table, cells: dict[str, Cells]) -> None:
    """Where 实测值 holds the value, 检验结果 holds the verdict, or the result when there is no value."""
    if second := table.find("second_result"):
        texts = table.cells(second)
        verdicts = texts.map(verdict_in)
        results = texts.map(lambda text: "" if verdict_in(text) and not any(map(str.isdigit, text)) else text)
        cells["result"] = cells["result"].map(lambda text: "" if is_placeholder(text) else text).otherwise(results)
        cells["verdict"] = cells["verdict"].otherwise(verdicts)


def _verdicts(table: Table, cells: dict[str, Cells]) -> Cells:
    """Each row's verdict on its own analyte: as the row states it, or else as the title announces it."""
    verdicts, announced = cells["verdict"], announced_verdict(table)
    column = table.find("verdict")
    if column and announced != Verdict.FAIL and _OVERALL_VERDICT.search(fold(column.header)):
        # A conclusion that never varies within a sample is the sample's: it fails none of the results in particular.
        ids = sample_field(table, "sample_id")
        samples = len(group(ids.codes)[1])
        if all(ids.texts) and len(group(ids.codes, verdicts.codes)[1]) == samples:
            alone = np.bincount(ids.codes)[ids.codes] == 1
            verdicts = verdicts.pick(np.where(alone, np.arange(len(ids)), -1))
    return verdicts.map(lambda text: announced if text in ("", "/", "-") else text)


def _retest_marks(table: Table) -> Cells:
    """A retest may be marked by the sheet's name or in the remarks."""
    marks = Cells.constant("yes" if says_retest(table.sheet.name) else "", len(table.rows))
    for column in table.columns:
        if not column.field and _REMARKS.search(fold(column.header)):
            marks = marks.otherwise(table.cells(column).map(lambda text: "yes" if says_retest(text) else ""))
    return marks


def _split(records: Records, order: tuple[str, ...], name: Namer) -> Records:
    """Give each item of a cell that holds several a record of its own."""
    cells = records.cells
    several = cells["analyte"].each(lambda text: may_hold_more(text, name))
    if not several.any():
        return records
    places = np.flatnonzero(several)
    kinds, examples = group(*(cells[part].codes[places] for part in Item._fields))
    found = [split_items(Item(*(cells[p][row] for p in Item._fields)), order, name) for row in places[examples]]
    items = [item for kind in kinds for item in found[kind]]
    counts = np.ones(len(several), dtype=np.int64)
    counts[places] = [len(found[kind]) for kind in kinds]
    source = np.repeat(np.arange(len(several)), counts)
    picks: Index = np.where(several[source], len(several) + np.cumsum(several[source]) - 1, source)
    split = {part: column.take(source) for part, column in cells.items()}
    for part in Item._fields:
        split[part] = Cells.concat([cells[part], Cells.of(objects(getattr(item, part) for item in items))]).take(picks)
    return Records(records.rows[source], split)


def _note_other_analytes(table: Table, column: Column, records: Records, name: Namer, findings: Findings) -> None:
    analytes = records.cells["analyte"]
    counts = np.bincount(analytes.codes, minlength=len(analytes.texts))
    for code, text in enumerate(analytes.texts):
        if name(text).hazard or is_placeholder(text):
            continue
        findings.ignored_analytes[clip(" ".join(text.split()))] += int(counts[code])
        if suspected := name(text).suspected:
            row = int(table.rows[records.rows[np.argmax(analytes.codes == code)]]) + 1
            problem = Problem("unsure_hazard", {"hazard": suspected}, table.sheet.name, row, column.header, text)
            findings.problems.append(problem)
    orphans = ~analytes.filled & records.cells["result"].each(lambda text: any(map(str.isdigit, text)))
    for place in np.flatnonzero(orphans):
        row, text = int(table.rows[records.rows[place]]) + 1, records.cells["result"][place]
        if squash(next(filter(None, table.sheet.row(row - 1)))) in SUMMARY_LABELS:
            continue
        findings.problems.append(Problem("missing_analyte", {}, table.sheet.name, row, column.header, text))


def _named(records: Records, name: Namer, *, is_retest_column: bool) -> Records:
    """Keep the records of our hazards, and fill their blanks from what the analyte's name states."""
    ours = records.cells["analyte"].each(lambda text: name(text).hazard)
    cells = {part: column.take(ours) for part, column in records.cells.items()} if not ours.all() else records.cells
    analytes = cells.pop("analyte")
    stated = {"unit": "unit", "lod": "lod", "loq": "loq", "limit": "limit"} | (
        {} if is_retest_column else {"result": "value"}
    )
    for part, attribute in stated.items():
        said = analytes.map(lambda text, attribute=attribute: getattr(name(text), attribute))  # type: ignore[misc]
        if any(said.texts):
            cells[part] = cells[part].map(lambda text: "" if is_placeholder(text) else text).otherwise(said)
    cells["retest"] = analytes.map(lambda t: "yes" if name(t).field == "retest_result" else "").otherwise(
        cells["retest"]
    )
    cells["hazard"] = analytes.map(lambda text: name(text).hazard)
    return Records(records.rows[ours], cells)
