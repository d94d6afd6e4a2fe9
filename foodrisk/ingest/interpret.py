"""One record (a result with everything its row and header say about it) to readings in the standard unit."""

from typing import NamedTuple

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.names import fold
from foodrisk.domain.units import MG_KG, POWERS, UG_KG, UNIT, decimal_text, power_of, unit_name
from foodrisk.domain.verdicts import Qualifier, Verdict
from foodrisk.ingest.numbers import AmbiguousNumber
from foodrisk.ingest.results import UNREADABLE, Result, read_result, split_retest
from foodrisk.ingest.words import QUALIFIER_WORDS, fold_figures, is_placeholder, is_yes, says_retest, verdict_in

_EFSA_UNITS = {"G050A": UG_KG, "G061A": MG_KG}


class Record(NamedTuple):
    hazard: str
    result: str
    unit: str = ""
    qualifier: str = ""
    lod: str = ""
    lod_unit: str = ""
    loq: str = ""
    loq_unit: str = ""
    limit: str = ""
    limit_unit: str = ""
    verdict: str = ""
    retest: str = ""


class Reading(NamedTuple):
    qualifier: str
    value: str
    reported_unit: str
    reported_verdict: str
    reported_limit: str
    retest: bool
    shift: int = 0
    """The power of ten from the reported unit to the standard one."""
    sign: str = ""
    problem: str = ""
    part: str = ""
    """The reading's own text, when its cell holds two results."""


class _Unusable(Exception):
    """A figure cannot be put in the standard unit; the argument is the problem's code."""


def interpret(record: Record, decimal: str, default_unit: str) -> list[Reading]:
    """No reading when nothing was tested; two when the cell holds a first result and its retest."""
    parts = split_retest(record.result)
    results = [_qualified(read_result(text, decimal), record.qualifier, decimal) for text, _ in parts]
    # "初检1210，复检940μg/kg" states its unit once.
    shared = next((result.power for result in results if result.power is not None), None)
    is_retest = is_yes(record.retest) or says_retest(record.retest)
    readings = []
    for (text, retest), result in zip(parts, results, strict=True):
        own = result if result.power is not None else result._replace(power=shared)
        if reading := _reading(record, own, retest or is_retest, decimal, default_unit):
            readings.append(reading._replace(part=text if len(parts) > 1 else ""))
    return readings


def _qualified(result: Result, cell: str, decimal: str) -> Result:
    """Apply a qualifier that stands in a column of its own."""
    if is_placeholder(cell) or result.qualifier not in ("", Qualifier.MEASURED, Qualifier.NOT_DETECTED):
        return result
    word = QUALIFIER_WORDS.get(fold(cell)) or read_result(cell, decimal).qualifier
    if word == "not_quantified":
        word = Qualifier.BELOW
    elif word == Qualifier.NO_VALUE:
        # Other flags, such as "J" for an estimate, leave the number as it is.
        stated = fold(cell) in QUALIFIER_WORDS and not result.qualifier
        return result._replace(qualifier=Qualifier.NO_VALUE, sign="stated") if stated else result
    if word in (Qualifier.BELOW, Qualifier.NOT_DETECTED) and (result.sign or not result.qualifier):
        return result._replace(qualifier=word, sign="")
    return result._replace(qualifier=word) if result.qualifier == Qualifier.MEASURED and word else result


def _reading(record: Record, result: Result, retest: bool, decimal: str, default_unit: str) -> Reading | None:
    verdict = result.verdict or verdict_in(record.verdict)
    if not result.qualifier and not verdict:
        return None
    standard = POWERS[HAZARDS[record.hazard].unit]
    column_power = _power(record.unit)
    if column_power is None and is_placeholder(record.unit) and default_unit:
        column_power = {"mg/kg": POWERS[MG_KG], "ug/kg": POWERS[UG_KG], "standard": standard}[default_unit]
    if column_power is None and is_placeholder(record.unit) and verdict == Verdict.FAIL and not retest:
        # A failure is set against its limit, whose unit it then shares. Were that wrong, the value would contradict
        # the stated failure and be indeterminate, so no pass can come of it.
        column_power = _power(record.limit)
    power = column_power if result.power is None else result.power

    def convert(number: str, stated: int | None, unit: str) -> str:
        if stated is None and not is_placeholder(unit):
            stated = _power(unit)
        elif stated is None:
            stated = power if is_placeholder(record.unit) and result.power is not None else column_power
        if stated is None:
            raise _Unusable("missing_unit" if is_placeholder(unit) and is_placeholder(record.unit) else "unknown_unit")
        return decimal_text(number, stated - standard)

    def stated_bound() -> str:
        """The detection or quantification limit that the file gives. Never filled in when it gives none."""
        bounds = [(record.loq, record.loq_unit or record.lod_unit)]
        if result.qualifier == Qualifier.NOT_DETECTED:
            bounds.insert(0, (record.lod, record.lod_unit or record.loq_unit))
        for text, unit in bounds:
            bound = read_result(text, decimal)
            if bound.number:
                return convert(bound.number, bound.power, unit)
            if bound == UNREADABLE and any(map(str.isdigit, text)):
                raise _Unusable("unreadable_bound")
        return ""

    try:
        limit = read_result(record.limit, decimal)
        reported_limit = convert(limit.number, limit.power, record.limit_unit) if limit.number else ""
    except (_Unusable, AmbiguousNumber):
        # The file's own limit never decides a verdict, so a doubtful one is left out.
        reported_limit = ""
    unit = "" if power is None else unit_name(power)
    reading = Reading(Qualifier.NO_VALUE.value, "", unit, verdict, reported_limit, retest)
    if not result.qualifier or result.sign == "stated":
        return reading
    try:
        if result.qualifier == Qualifier.NO_VALUE:
            raise _Unusable("unreadable_result")
        value = convert(result.number, result.power, "") if result.number else stated_bound()
    except _Unusable as unusable:
        # A result that cannot be read must neither pass on the file's word nor supersede one that can.
        failed = verdict if verdict == Verdict.FAIL else ""
        return reading._replace(reported_verdict=failed, retest=False, problem=unusable.args[0])
    shift = 0 if power is None else power - standard
    return reading._replace(qualifier=str(result.qualifier), value=value, shift=shift, sign=result.sign)


def _power(unit: str) -> int | None:
    if unit.upper() in _EFSA_UNITS:
        return POWERS[_EFSA_UNITS[unit.upper()]]
    powers = {power_of(found) for found in UNIT.finditer(fold_figures(unit))}
    return powers.pop() if len(powers) == 1 else None
