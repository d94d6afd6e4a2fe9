import pytest

from foodrisk.ingest import settle
from tests.ingest.files import judged, lines, problems, read, refusal

HEAD = "抽样编号,抽样日期,样品名称,检验项目,检验结果,单位,判定\n"
NOTICE = "抽样编号,生产日期,食品名称,不合格项目║检验结果║标准值\n"


def test_other_analytes_are_counted_by_name_and_a_doubtful_one_is_pointed_out():
    names = ["铅", "甲基汞", "甲基汞", '"黄曲霉毒素B1、B2、G1、G2"', '"Mercury, methyl"', "镉(方法乙)", "镉(乙)"]
    file = HEAD + "".join(f"A,2024-05-06,大米,{name},0.1,mg/kg,\n" for name in names)
    batch = read(file)
    assert (lines(batch), problems(batch)) == (["A Pb 0.1"], [(8, "unsure_hazard")])
    assert batch.understanding()["ignored_analytes"]["甲基汞"] == 2
    assert lines(read(file, columns={"镉(乙)": "Cd"})) == ["A Pb 0.1", "A Cd 0.1"]


def test_a_gems_food_file_is_read():
    batch = read("""
        SerialNumber,RegionName,ContaminantName,FoodCategory,FoodName,FoodCode,ResultValue,ResultText,UnitName,LOD,LOQ,SampleDate
        77,Western Pacific,Lead,Cereals and cereal-based products,Wheat flour,CF 1211,0,ND,ug/kg,20,60,2024-05-06
        77,Western Pacific,Arsenic (total),Cereals and cereal-based products,Wheat flour,CF 1211,0.6,,mg/kg,,,2024-05-06
    """)
    assert lines(batch, "food hazard qualifier value verdict") == [
        "wheat_flour Pb not_detected 0.02 pass",
        "wheat_flour As measured 0.6 fail",
    ]


def test_an_efsa_file_is_read():
    batch = read("""
        sampId;sampY;sampM;sampD;sampMatCode;sampMatText;paramCode;paramText;resUnit;resLOD;resLOQ;resVal;resType
        E1;2024;5;6;A003X;Wheat flour;RF-1;Deoxynivalenol;G050A;10;30;;LOQ
        E1;2024;5;6;A003X;Wheat flour;RF-2;Cadmium (Cd);G061A;0,001;0,003;0,135;VAL
        E1;2024;5;6;A003X;Wheat flour;RF-3;Ochratoxin A;Microgram/kilogram;0,1;0,3;;LOD
    """)
    assert lines(batch, "date hazard qualifier value") == [
        "2024-05-06 DON below 30",
        "2024-05-06 Cd measured 0.135",
        "2024-05-06 OTA not_detected 0.1",
    ]


def test_where_one_column_holds_the_verdict_another_holds_the_value():
    batch = read("""
        样品编号,抽样日期,样品名称,检验项目,检验结果,实测值,单位
        A,2024-05-06,小麦粉,铅,不合格,0.1,mg/kg
        A,2024-05-06,小麦粉,镉,合格,/,mg/kg
        A,2024-05-06,小麦粉,铬,未检出,,mg/kg
    """)
    assert lines(batch, "qualifier verdict") == ["measured indeterminate", "no_value pass", "not_detected pass"]


def test_a_samples_overall_conclusion_is_not_laid_on_each_result():
    rows = "A,2024-05-06,小麦粉,铅,0.3,mg/kg,不合格\nA,2024-05-06,小麦粉,镉,0.01,mg/kg,不合格\n"
    assert lines(read(HEAD.replace("判定", "检验结论") + rows), "verdict") == ["fail", "pass"]
    assert lines(read(HEAD + rows), "verdict") == ["fail", "indeterminate"]


@pytest.mark.parametrize(
    "file",
    [
        HEAD + "A,2024-05-06,小麦粉,铅,0.3,mg/kg,不合格\nA,2024-05-20,小麦粉,铅(复检),0.1,mg/kg,合格\n",
        "编号,日期,品名,项目,结果,单位,备注\nA,2024-05-20,小麦粉,铅,0.1,mg/kg,复检\nA,2024-05-06,小麦粉,铅,0.3,mg/kg,已申请复检\n",
        "编号,日期,品名,项目,初检结果,复检结果,单位\nA,2024-05-06,小麦粉,铅,0.3,0.1,mg/kg\n",
        "编号,日期,品名,项目,结果,单位,复检\nA,2024-05-06,小麦粉,铅,0.3,mg/kg,0.1\n",
        "id,date,food,analyte,result,unit,retest\nA,2024-05-06,flour,Pb,0.3,ppm,no\nA,,,Pb,0.1,ppm,yes\n",
    ],
)
def test_a_retest_is_marked_in_any_of_several_ways(file):
    assert lines(read(file), "date value retest") == ["2024-05-06 0.3 False", "2024-05-06 0.1 True"]


def test_rows_without_ids_are_one_sample_until_the_details_change_or_a_hazard_repeats():
    rows = ["rice,Pb", "rice,Cd", "rice,Pb", "wheat,Cd", "wheat,Cr"]
    batch = read("date,food,analyte,result (mg/kg)\n" + "".join(f"2024-05-06,{row},0.1\n" for row in rows))
    assert list(batch.readings["sample"]) == [0, 0, 1, 2, 2]


def test_a_report_on_one_sample_names_it_above_the_results():
    batch = read("""
        检验报告
        样品编号：,0071,样品名称：,小麦粉
        抽样日期：2024年5月6日  生产日期：2024年4月1日
        序号,检验项目,单位,标准指标,实测值,单项判定
        1,铅(以Pb计),mg/kg,≤0.2,0.3,不合格
        2,镉(以Cd计),mg/kg,≤0.1,0.01,合格
    """)
    assert lines(batch, "sample_id date food verdict notice") == [
        "0071 2024-05-06 wheat_flour fail False",
        "0071 2024-05-06 wheat_flour pass False",
    ]


def test_a_long_file_with_no_unit_at_all_is_refused_and_one_gap_is_a_problem():
    assert "--unit" in str(refusal(HEAD + "A,2024-05-06,大米,铅,0.1,,\n"))
    batch = read(
        HEAD + "A,2024-05-06,大米,铅,0.1,,合格\nA,2024-05-06,大米,镉,0.1,mg/kg,\nA,2024-05-06,大米,,0.1,mg/kg,\n"
    )
    assert lines(batch, "verdict") == ["indeterminate", "pass"]
    assert problems(batch) == [(2, "missing_unit"), (4, "missing_analyte")]


@pytest.mark.parametrize(
    "cell",
    [
        "镉(以Cd计)║0.16mg/kg║≤0.1mg/kg\n铅(以Pb计)║0.37mg/kg║≤0.2mg/kg",
        "镉||0.16mg/kg||≤0.1mg/kg；铅||0.37mg/kg||≤0.2mg/kg。",
        "1.镉丨0.16mg/kg丨≤0.1mg/kg 2.铅丨0.37mg/kg丨≤0.2mg/kg",
        "镉‖0.16mg/kg‖≤0.1mg/kg‖铅‖0.37mg/kg‖≤0.2mg/kg",
        "镉║0.16mg/kg║≤0.1mg/kg铅║0.37mg/kg║≤0.2mg/kg",
        "过氧化苯甲酰║0.02g/kg║不得使用；镉(以Cd\n计)║\n0.16mg/kg║\n≤0.1mg/kg;\n铅║0.37mg/kg║≤0.2mg/kg",
        "菌落总数║1000；2000；900CFU/g║n=5,c=2,m=10\n镉║0.16mg/kg\n铅║0.37mg/kg",
        "镉（实测值：0.16mg/kg，标准值：≤0.1mg/kg）；铅（检验结果0.37mg/kg）",
        "镉(mg/kg)║0.16║≤0.1 铅(mg/kg)║0.37║≤0.2",
        "镉：0.16mg/kg，铅 0.37mg/kg",
        "镉、铅║0.16mg/kg、0.37mg/kg║≤0.1mg/kg、≤0.2mg/kg",
    ],
)
def test_a_packed_cell_gives_each_of_its_items(cell):
    batch = read(f'{NOTICE}N1,2024-05-06,小麦粉,"{cell}"\n'.encode())
    assert lines(batch, "hazard value verdict notice") == ["Cd 0.16 fail True", "Pb 0.37 fail True"]
    assert batch.problems == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ('"镉\n铅","0.16mg/kg\n0.37mg/kg"', ["Cd 0.16 fail", "Pb 0.37 fail"]),
        ("镉；过氧化值；铅,0.16mg/kg；0.5g/100g；0.37mg/kg", ["Cd 0.16 fail", "Pb 0.37 fail"]),
        ("镉 铅,", ["Cd fail", "Pb fail"]),
        ("黄曲霉毒素B1和镉超标,不合格", ["AFB1 fail", "Cd fail"]),
        ("镉、铅,/", ["Cd fail", "Pb fail"]),
        ("镉、铅,0.16mg/kg", ["Cd fail", "Pb fail"]),
    ],
)
def test_lists_in_neighbouring_cells_are_paired_only_when_they_match(cells, expected):
    batch = read(f"编号,生产日期,品名,不合格项目,检验结果\nN1,2024-05-06,小麦粉,{cells}\n".encode())
    assert lines(batch, "hazard value verdict") == expected


def test_continuation_rows_belong_to_the_sample_above():
    batch = read("""
        序号,生产企业,食品名称,生产日期/批号,不合格项目,检验值
        1,甲,小麦粉,2024-05-06,过氧化苯甲酰,0.02g/kg
        ,,,,镉,0.16mg/kg
        ,,,,铅,0.37mg/kg
        2,甲,小麦粉,2024-05-06,铬,1.2mg/kg
        注：排名不分先后
    """)
    assert (lines(batch, "sample producer hazard"), batch.problems) == (["0 甲 Cd", "0 甲 Pb", "1 甲 Cr"], [])


@pytest.mark.parametrize(
    ("title", "verdicts", "notice"),
    [
        ("", ("不合格", "不合格", "不合格"), True),
        ("", ("不合格",), False),
        ("", ("不合格", "不合格", "不合格", "合格"), False),
        ("", ("不合格", "不合格", "不合格", ""), False),
        ("抽检不合格产品信息", ("", ""), True),
        ("抽检不合格产品信息", ("不合格", "合格"), False),
        ("本次抽检500批次，其中不合格样品3批次", ("", ""), False),
    ],
)
def test_a_list_of_nothing_but_failures_is_a_notice(title, verdicts, notice):
    rows = "".join(f"S{n},2024-05-06,小麦粉,铅,0.3,mg/kg,{verdict}\n" for n, verdict in enumerate(verdicts))
    assert list(read(f"{title}\n{HEAD}{rows}").samples["notice"]) == [notice] * len(verdicts)


@pytest.mark.parametrize(
    ("header", "values", "codes"),
    [
        ("Pb (mg/kg)", "30 45 12", ["slip_high"]),
        ("DON (ug/kg)", "0.2 1.4 0.09", ["slip_low"]),
        ("Pb (mg/kg)", "0.03 45 0.02", ["slip_single"]),
        ("Pb (mg/kg)", "0.0001 0.0002 0.9", []),
        ("DON (ug/kg)", "3500 2000 9000", []),
    ],
)
def test_a_likely_unit_slip_is_pointed_out(header, values, codes):
    batch = read(f"date,food,{header}\n" + "".join(f"2024-05-06,wheat,{value}\n" for value in values.split()))
    assert [slip["code"] for slip in batch.understanding()["unit_slips"]] == codes


@pytest.mark.parametrize(
    "table",
    [
        "不合格项目1,检验结果1,不合格项目2,检验结果2\nA,2024-03-04,小麦粉,镉,0.16mg/kg,铅,0.37mg/kg",
        "不合格项目,,\n,,,项目名称,标准值,实测值\nA,2024-03-04,小麦粉,镉,≤0.1mg/kg,0.16\n,,,铅,≤0.2mg/kg,0.37",
        "不合格项目║检验结果║标准值,,\nA,2024-03-04,小麦粉,镉,0.16mg/kg,≤0.1mg/kg\n,,,铅,0.37mg/kg,≤0.2mg/kg",
        "不合格项目║标准值║检验结果\nA,2024-03-04,小麦粉,镉║≤0.1mg/kg║0.16mg/kg；铅║≤0.2mg/kg║0.37mg/kg",
        "不合格项目/检验结果/标准值\nA,2024-03-04,小麦粉,镉/0.16mg/kg/≤0.1mg/kg；铅/0.37mg/kg/≤0.2mg/kg",
        "不合格原因\nA,2024-03-04,小麦粉,镉检出值为0.16mg/kg，标准规定为不超过0.1mg/kg\n,,,铅(实测值0.37mg/kg)",
    ],
)
def test_a_notice_may_arrange_its_items_in_several_ways(table):
    batch = read(f"编号,生产日期,品名,{table}\n")
    assert (lines(batch), batch.problems) == (["A Cd 0.16", "A Pb 0.37"], [])


def test_a_limits_unit_is_borrowed_only_where_no_pass_can_come_of_it():
    head = "编号,生产日期,品名,检验项目,检验结果,标准值,判定\nA,2024-03-04,小麦粉,呕吐毒素,1.2,≤1000μg/kg,"
    assert lines(read(head + "不合格"), "verdict") == ["indeterminate"]
    assert "--unit" in str(refusal(head + "合格"))


@pytest.mark.parametrize("cells", ["0.3,未申请复检", "0.3,维持原判", "0.3（未复检）,", "0.3 复检中,", "0.3,约0.1"])
def test_a_retest_that_was_not_made_or_cannot_be_read_leaves_the_failure_standing(cells):
    batch = read(f"编号,日期,品名,项目,单位,结果,复检结果\nA,2024-05-06,小麦粉,铅,mg/kg,{cells}\n")
    assert list(settle(batch.samples, judged(batch))[1]["verdict"]) == ["fail"]


def test_a_name_with_a_comma_and_a_decimal_comma_are_not_taken_for_two_lists():
    rows = "".join(f"A;2024-05-06;rice;{name};0,05\n" for name in ("Mercury, methyl", "Lead, bioaccessible", "Cadmium"))
    assert lines(read("id;date;food;analyte;result (ppm)\n" + rows)) == ["A Cd 0.05"]
