"""Records to readings, in bulk: each distinct record is interpreted once."""

from dataclasses import dataclass

import numpy as np

from foodrisk.domain.verdicts import Qualifier
from foodrisk.ingest.cells import Cells, Index, Mask, group, objects
from foodrisk.ingest.interpret import Reading, Record, interpret
from foodrisk.ingest.numbers import TYPED, AmbiguousNumber, plain_number, read_plain
from foodrisk.ingest.problems import Problem, Refusal, clip
from foodrisk.ingest.records import Records, check_count
from foodrisk.ingest.rows import Rows

_TEXT_FIELDS = ("qualifier", "reported_unit", "reported_verdict", "reported_limit", "sign", "problem")


@dataclass
class Readings:
    rows: Index
    retest: Mask
    cells: dict[str, Cells]

    def take(self, keep: Mask | Index) -> "Readings":
        if keep.dtype == bool and keep.all():
            return self
        return Readings(self.rows[keep], self.retest[keep], {name: c.take(keep) for name, c in self.cells.items()})


def read_records(records: Records, rows: Rows, decimal: str, unit: str) -> tuple[Readings, list[Problem]]:
    results = records.cells["result"]
    # Plain numbers differ only in their digits, so one of them stands for all that share the rest of a record.
    plain = results.each(plain_number(decimal).fullmatch)
    others = [records.cells[name].codes for name in Record._fields if name != "result"]
    kinds, examples = group(np.where(plain, 0, results.codes + 1), *others)
    found: list[Reading] = []
    counts = np.zeros(len(examples), dtype=np.int64)
    columns = [records.cells[name].take(examples).values for name in Record._fields]
    for kind, record in enumerate(map(Record, *columns)):
        try:
            readings = interpret(record, decimal, unit)
        except AmbiguousNumber:
            text = next((t for t in (record.result, record.lod, record.loq) if "." in t or "," in t), record.result)
            column = records.cells["column"][examples[kind]]
            raise Refusal(rows.problem("ambiguous_decimal", records.rows[examples[kind]], column, text)) from None
        counts[kind] = len(readings)
        found += readings

    each = counts[kinds]
    check_count(int(each.sum()))
    source = np.repeat(np.arange(len(kinds)), each)
    within = np.arange(len(source)) - (np.cumsum(each) - each)[source]
    which = (np.cumsum(counts) - counts)[kinds[source]] + within

    def spread(name: str) -> Cells:
        return Cells.of(objects(getattr(reading, name) for reading in found)).take(which)

    cells = {name: spread(name) for name in _TEXT_FIELDS}
    cells |= {name: records.cells[name].take(source) for name in ("hazard", "column")}
    texts = results.take(source)
    cells["reported"] = spread("part").otherwise(texts.map(lambda text: clip(text.rstrip(TYPED))))
    shifts = np.array([reading.shift for reading in found], dtype=np.int64)[which]
    values = spread("value")
    own = plain[source] & values.filled
    cells["value"] = _plain_values(texts, shifts, own).otherwise(values)
    if any(table.find("reported_text") for table in rows.tables):
        cells["reported"] = records.cells["reported_text"].take(source).map(clip)
        cells["reported_unit"] = records.cells["reported_unit"].take(source).map(lambda text: text[:20])
    retest = np.array([reading.retest for reading in found], dtype=bool)[which]
    readings_found = Readings(records.rows[source], retest, cells)
    return readings_found, _problems(readings_found, records, source, rows)


def _plain_values(texts: Cells, shifts: Index, own: Mask) -> Cells:
    numbers, first = group(np.where(own, texts.codes + 1, 0), shifts - shifts.min(initial=0))
    distinct = zip(texts.texts[texts.codes[first]], shifts[first].tolist(), own[first].tolist(), strict=True)
    return Cells.of(objects(read_plain(text, shift) if wanted else "" for text, shift, wanted in distinct)).take(
        numbers
    )


def _problems(readings: Readings, records: Records, source: Index, rows: Rows) -> list[Problem]:
    codes, columns = readings.cells["problem"], readings.cells["column"]
    lacks_unit = codes.each(lambda code: code == "missing_unit")
    has_unit = readings.cells["reported_unit"].filled & readings.cells["qualifier"].each(Qualifier.NO_VALUE.__ne__)
    never = np.setdiff1d(columns.codes[lacks_unit], columns.codes[has_unit])
    if len(never):
        name = columns.texts[never[0]]
        raise Refusal(Problem("no_unit", {"name": name}))
    problems = []
    for position in np.flatnonzero(codes.filled):
        code, record = codes[position], source[position]
        units = (records.cells[name][record] for name in ("unit", "lod_unit", "loq_unit"))
        params = {
            "unknown_unit": {"unit": clip(", ".join(filter(None, units)))},
            "unreadable_bound": {"bound": clip(records.cells["lod"][record] or records.cells["loq"][record])},
        }.get(code, {})
        text = readings.cells["reported"][position]
        problems.append(rows.problem(code, readings.rows[position], columns[position], text, **params))
    return problems
