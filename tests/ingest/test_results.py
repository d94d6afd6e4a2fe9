from datetime import date

import pytest

from foodrisk.ingest.dates import date_choices
from foodrisk.ingest.interpret import Record, interpret


def read(cell, decimal="point", **row):
    return [
        f"{r.qualifier} {r.value}".strip()
        for r in interpret(Record("DON", cell, **{"unit": "μg/kg"} | row), decimal, "")
    ]


def cases(lists):
    return [(cell.strip(), expected) for expected, cells in lists.items() for cell in cells.split("|")]


RESULTS = {
    "measured 1530": """1530 | 1530μg/kg | 1530 µg/kg | 1530ug/Kg | 1.53mg/kg | 1.53 ppm | 1530ppb | 1530 ng/g
        | 1.53 μg/g | 0.00153 g/kg | 1,530 | 1 530 | 1'530 | 1\u202f530,0 | 1.530,00 | 1,530.0 | １５３０ | 1.53e3
        | 1.53E+03 | 1.53×10³ | 1.53×1000μg/kg | 1.53x10^3 | 1.53*10^3 | 1.53×103 | 1530 ± 306 | 1530+/-20%
        | (1530 ± 306) μg/kg | 1530* | 1530↑ | +1530 | 1530(不合格) | 1530 µg kg-1 | 1530 µg·kg⁻¹ | 1530微克/千克
        | 1530. | 1530 (±306) | 153 μg/100g | 1530μg/kg。 | 1530 μg/kg ± 306 μg/kg""",
    "measured 0.05": "0.05 | 0,05 | .05 | 5e-2 | 5×10⁻² | 5.0×10-2 | 0.050 | 00.05 | 0．05 | 0。05",
    "below 0.01": """<0.01 | ＜0.01 | < 0,01 | ≤0.01 | <=0.01 | <0.01μg/kg | <LOQ (0.01) | <0.01 (LOQ)
        | less than 0.01 | 小于0.01 | ﹤0.01""",
    "below": "<LOQ | < loq | 低于定量限 | n.q. | <BG",
    "not_detected": """未检出 | ND | n.d. | N.D | nd | <LOD | 0 | 0.000 | -0.4 | −0.4 | Not detected | 低于检出限
        | n.n. | 未 检 出 | 未检出(ND) | BDL""",
    "not_detected 10": """ND<10 | ND (<10) | 未检出(定量限:10) | 未检出（检出限：0.01mg/kg） | 未检出(<10μg/kg)
        | <LOD (10) | ND (LOD=10) | <10 ND | 未检出(检出限10,定量限30) | 未检出，检出限为10μg/kg | 未检出(LOQ 10)
        | 未检出(小于10) | 10L""",
    "above 3000": "＞3mg/kg | >3000 | ≥3000 | 大于3000",
    "no_value": """see report | #DIV/0! | inf | 10-20 | 1.2.3 | 12 34 | 阳性 | trace | 5 mg/L | 5% | 1e999
        | 2024-03-01 | 1,23,4 | >LOQ""",
}


@pytest.mark.parametrize(("cell", "expected"), cases(RESULTS))
def test_a_result_is_read_in_any_spelling(cell, expected):
    assert read(cell) == [expected]


@pytest.mark.parametrize("cell", ["", "/", "-", "—", "N/A", "n.a.", "NM", "-999", "-9999.0", "未检验", "NaN", "／"])
def test_a_hazard_that_was_not_tested_has_no_reading(cell):
    assert read(cell) == []
    assert read(cell, verdict="未检验") == []
    assert read(cell, verdict="不合格") == ["no_value"]


def test_the_decimal_mark_settles_a_lone_separator():
    assert read("1,575 ± 0,315", "comma") == ["measured 1.575"]
    assert read("1.575", "comma") == read("1,575", "point") == ["measured 1575"]


def test_a_detection_limit_is_converted_from_its_own_unit():
    assert read("ND", lod="0.02", lod_unit="mg/kg") == ["not_detected 20"]
    assert read("ND", lod="20", loq="60") == ["not_detected 20"]
    assert read("ND", loq="60") == ["not_detected 60"]
    assert read("<LOQ", lod="20", loq="60") == ["below 60"]
    assert read("<10", unit="mg/kg") == ["below 10000"]


def test_a_qualifier_may_stand_in_its_own_column():
    assert read("50", qualifier="<") == ["below 50"]
    assert read("", qualifier="LOD", lod="5", loq="15") == ["not_detected 5"]
    assert read("", qualifier="LOQ", lod="5", loq="15") == ["below 15"]
    assert read("50", qualifier="VAL") == read("50", qualifier="J") == ["measured 50"]


@pytest.mark.parametrize(
    "cell",
    [
        "初检结果：<1210μg/kg；复检结果：940μg/kg",
        "初检<1210，复检940",
        "<1210（复检：940）",
        "<1210(初检)/940(复检)",
        "复检:940 初检:<1210",
        "<1210; retest: 940",
    ],
)
def test_a_retest_follows_the_first_result_and_does_not_inherit_its_bound(cell):
    readings = interpret(Record("DON", cell, "μg/kg"), "point", "")
    assert [(r.qualifier, r.value, r.retest) for r in readings] == [("below", "1210", False), ("measured", "940", True)]


def test_an_unreadable_result_keeps_a_stated_failure_but_not_a_stated_pass():
    verdicts = [
        interpret(Record("Pb", "见报告", verdict=said), "point", "")[0].reported_verdict for said in ("合格", "不合格")
    ]
    assert verdicts == ["", "fail"]


DATES = """2025-04-13 | 2025/4/13 | 2025.4.13 | 2025年4月13日 | 2025 年 04 月 13 日 | 20250413 | 13/04/2025
    | 4/13/2025 | 13.04.25 | 13-Apr-25 | 13 April 2025 | April 13th, 2025 | Sun, 13 Apr 2025 10:00:00 GMT
    | 13. April 2025 | 13 avril 2025 | 45760 | 45760.5 | 2025-04-13 08:30 | 2025-04-13T23:30:00+08:00
    | 4/13/2025 1:05 PM | 2025-04-13（购进日期） | 购进日期：2025-04-13 | ２０２５－０４－１３ | 2025-04-13/A12
    | 25年4月13日 | 二〇二五年四月十三日 | 13APR2025 | 2025-Apr-13 | 20250413.0 | 20250413T101500
    | 13 de abril de 2025"""


@pytest.mark.parametrize("cell", [cell.strip() for cell in DATES.split("|")])
def test_a_date_is_read_in_any_spelling(cell):
    assert set(date_choices(cell).values()) == {date(2025, 4, 13)}


@pytest.mark.parametrize(
    "cell",
    [
        "2025-02-30",
        "2025-04",
        "2025",
        "April 2025",
        "soon",
        "12",
        "0000-00-00",
        "1900-01-01",
        "31/31/2025",
        "2025-13-04",
    ],
)
def test_an_impossible_or_partial_date_is_not_guessed(cell):
    assert date_choices(cell) == {}
