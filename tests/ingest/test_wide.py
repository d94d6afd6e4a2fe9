import json
from datetime import date

import pytest

from foodrisk.ingest import FileOptions, Problem, Refusal, parse_pairs, peek_signature
from foodrisk.ingest.options import SAMPLE_FIELDS
from tests.ingest.files import lines, problems, read, refusal

CLEAN = "sample_id,date,food,producer,Pb (mg/kg),DON (µg/kg)\n0071,2024-03-25,Wheat flour,Mühle Süd,0.05,1063.5\n"
CLEAN_LINES = ["0071 2024-03-25 wheat_flour Mühle Süd Pb 0.05", "0071 2024-03-25 wheat_flour Mühle Süd DON 1063.5"]
HEAD = "id,date,food,Pb (mg/kg),Cd (mg/kg)\n"


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        CLEAN.replace("µ", "μ").encode("gb18030"),
        *(CLEAN.replace(",", separator).encode() for separator in (";", "\t", "|", " , ", "，")),
        *(CLEAN.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\n\n", ",\n", "\n,,,,,\n")),
        CLEAN.replace(",", ";").replace(".", ",").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        (
            "Survey of flour, 2024\nLaboratory:,Central,Date:,2024-04-01\n\n" + CLEAN + "\nSigned: the analyst\n"
        ).encode(),
        CLEAN.replace("0071", '"=""0071"""').encode(),
        (CLEAN + CLEAN.splitlines()[0] + "\nMean,,,,0.05,1063.5\n").encode(),
        CLEAN.replace("1063.5\n", "1063.5,\n").encode(),
    ],
)
def test_a_file_saved_another_way_gives_the_same_readings(saved):
    batch = read(saved)
    assert lines(batch, "sample_id date food producer hazard value") == CLEAN_LINES
    assert batch.problems == []


@pytest.mark.parametrize(
    "header",
    [
        "id,date,food,Pb,DON\n,,,mg/kg,mg/kg",
        "id,date,food,Pb,DON\nUnit,,,(mg/kg),(ppm)",
        "id,date,food,Pb,DON\nLOQ,,,0.01,0.05\nUnit,,,mg/kg,mg/kg",
        ",,,mg/kg,mg/kg\nid,date,food,Pb,DON",
        "单位：mg/kg\n编号,日期,品名,铅,呕吐毒素",
        "样品编号,抽样日期,样品名称,检验结果(mg/kg),\n,,,铅,呕吐毒素",
        "样品编号,抽样日期,样品名称,重金属,真菌毒素\n,,,铅,呕吐毒素\n,,,mg/kg,mg/kg",
        "样品编号,抽样日期,样品名称,铅,呕吐毒素\nSample ID,Sampling date,Food,Lead (mg/kg),DON (mg/kg)",
        "样品编号 Sample ID,抽样日期(Sampling date),样品名称/Product,铅 Pb mg/kg,DON/(mg·kg⁻¹)",
        "SampleID,SampleDate,Commodity,pb_mg_kg,don_ppm",
        "编号,日期,品名,铅(≤0.2mg/kg),呕吐毒素(限量:1mg/kg)",
        "Probennummer,Datum,Produkt,Blei in mg/kg,Deoxynivalenol [mg/kg TS]",
    ],
)
def test_the_unit_may_stand_in_above_or_under_the_header(header):
    assert lines(read(f"{header}\nA,2024-05-06,小麦粉,0.05,1.2\n")) == ["A Pb 0.05", "A DON 1200"]


@pytest.mark.parametrize(
    "header",
    [
        "id,date,food,Pb,Pb unit,Pb LOD,Cd,Cd unit,Cd LOD",
        "编号,日期,品名,铅,单位,检出限,镉,单位,检出限",
        "编号,日期,品名,铅,,,镉,,\n,,,结果,单位,检出限,结果,单位,检出限",
    ],
)
def test_columns_beside_a_hazard_give_its_unit_and_detection_limit(header):
    batch = read(f"{header}\nA,2024-05-06,rice,ND,ug/kg,300,ND,mg/kg,0.01\n")
    assert lines(batch, "hazard value verdict") == ["Pb 0.3 indeterminate", "Cd 0.01 pass"]


def test_a_rows_overall_verdict_is_not_laid_on_each_hazard():
    batch = read("id,date,food,Pb (mg/kg),Cd (mg/kg),Cr (mg/kg),结论\nA,2024-05-06,wheat,0.3,0.01,,不合格\n")
    assert lines(batch, "hazard verdict") == ["Pb fail", "Cd pass"]


def test_food_and_unit_options_only_fill_gaps():
    batch = read(
        "id,date,food,Pb,DON (mg/kg)\nA,2024-05-06,rice,50,1\nB,2024-05-06,,0.1mg/kg,\n", food="wheat", unit="ug/kg"
    )
    assert lines(batch, "food hazard value") == ["rice Pb 0.05", "rice DON 1000", "wheat Pb 0.1"]
    assert lines(read("date,Pb,DON\n2024-05-06,0.1,900\n", food="小麦粉", unit="standard"), "value") == ["0.1", "900"]


def test_a_unit_that_is_no_mass_fraction_is_never_replaced():
    batch = read("id,date,food,Pb (mg/L),Cd\nA,2024-05-06,rice,0.1,0.1\n", unit="mg/kg")
    assert lines(batch, "hazard qualifier") == ["Pb no_value", "Cd measured"]
    assert problems(batch) == [(2, "unknown_unit")]


def test_mapped_columns_are_read_and_soil_columns_are_not():
    file = "Code,Start,Crop,Pb_kernel,Pb_Tot_Aqu,Cd_DTPA,Cd (mg/kg)\nE1,24/12/2018,Teff,0.3,4.2,0.5,0.01\n"
    mapping = parse_pairs(["Code=sample_id", "start=date", "Pb_kernel=pb", "Cd (mg/kg)=ignore"])
    batch = read(file, columns=mapping, unit="mg/kg")
    assert lines(batch, "sample_id date food hazard value") == ["E1 2018-12-24 other_grain Pb 0.3"]
    again = read(file, columns={column.header: column.field for column in batch.columns}, unit="mg/kg")
    assert again.readings.equals(batch.readings)
    assert peek_signature(file.encode(), FileOptions()) == batch.signature != read(CLEAN).signature


def test_a_food_name_can_be_mapped():
    file = HEAD + "A,2024-05-06,金龙 A1,0.3,\n"
    assert read(file).understanding()["foods"] == [{"name": "金龙 A1", "food": "unlisted", "samples": 1}]
    assert lines(read(file, foods={"金龙 a1": "rice"}), "food verdict") == ["rice fail"]


def test_a_header_that_may_be_a_hazard_is_pointed_out():
    batch = read("id,date,food,Pb (batch B) (mg/kg),Cd (mg/kg),Cr(VI) (mg/kg)\nA,2024-05-06,rice,9,0.1,9\n")
    assert (lines(batch), problems(batch)) == (["A Cd 0.1"], [(1, "unsure_hazard")])


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (b"", "no rows"),
        (b"%PDF-1.7\n\x00\x01\x02", "not a table"),
        (HEAD, "no result"),
        ("a,b,c\n1,2,3\n", "--column"),
        ("id,food,Pb (mg/kg)\nA,rice,0.1\n", "--column SOURCE=date"),
        ("id,date,Pb (mg/kg)\nA,2024-05-06,0.1\n", "--food"),
        ("id,date,food,Pb (mg/kg),Cd\nA,2024-05-06,rice,0.1,0.1\n", "--unit"),
        (HEAD + "A,03/04/2024,rice,0.1,\n", "--date-order"),
        (HEAD + "A,03/04/2024,rice,0.1,\nB,13/04/2024,rice,0.1,\nC,04/13/2024,rice,0.1,\n", "--date-order"),
        ("编号,日期,品名,铅(mg/kg)\nA,24/5/16,大米,0.1\n", "--date-order ymd"),
        ("id;date;food;DON (ug/kg)\nA;2024-05-06;wheat;1.200\n", "--decimal"),
        ('id,date,food,DON (ug/kg)\nA,2024-05-06,wheat,"1,200"\n', "--decimal"),
        (HEAD + 'A,2024-05-06,"rice,0.1,\nB,2024-05-06,rice,0.9,\n', "quotation mark"),
    ],
)
def test_a_refusal_names_the_cause(file, words):
    assert words in str(refusal(file))


def test_a_refused_file_still_shows_its_columns():
    columns = refusal("Code,When,Crop,Pb\nA,2024-05-06,rice,0.1\n").columns
    assert [(c.header, c.field, c.examples) for c in columns][1:] == [
        ("When", "", ("2024-05-06",)),
        ("Crop", "food", ("rice",)),
        ("Pb", "Pb", ("0.1",)),
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"unit": "g"},
        {"food": "cheese"},
        {"columns": {"a": "Zn"}},
        {"date_order": "x"},
        {"encoding": "hex"},
        {"foods": {"a": "b"}},
    ],
)
def test_an_option_that_is_not_valid_is_refused(options):
    with pytest.raises(Refusal, match="not a valid value"):
        FileOptions(**options)


def test_a_mapping_or_encoding_that_does_not_fit_the_file_is_refused():
    assert "no column named “Lead”" in str(refusal(CLEAN, columns={"Lead": "Pb"}))
    assert "--encoding" in str(refusal(CLEAN.encode("cp1252"), encoding="utf-8"))


def test_one_date_or_number_settles_the_whole_file():
    batch = read("id;date;food;DON (ug/kg)\nA;03/04/2024;wheat;1.200\nB;25/04/2024;wheat;0,5\n")
    assert lines(batch, "date value") == ["2024-04-03 1200", "2024-04-25 0.5"]
    batch = read("id;date;food;DON (ug/kg)\nA;03/04/2024;wheat;1.200\n", date_order="mdy", decimal="point")
    assert lines(batch, "date value") == ["2024-03-04 1.2"]
    assert lines(read("Date (DD/MM/YYYY),food,Pb (ppm)\n03/04/2024,rice,1\n"), "date") == ["2024-04-03"]


def test_a_sample_is_dated_by_sampling_then_production_then_report():
    batch = read("""
        id,report date,production date,sampling date,food,Pb (mg/kg)
        A,2024-03-01,2024-01-01,2024-02-01,rice,0.1
        B,2024-03-01,2024-01-01,/,rice,0.1
        C,2024-03-01,,,rice,0.1
        D,2024-03-01,last spring,2024-02-01,rice,0.1
    """)
    expected = ["2024-02-01 sampling", "2024-01-01 production", "2024-03-01 report", "2024-02-01 sampling"]
    assert (lines(batch, "date date_kind"), problems(batch)) == (expected, [(5, "unused_date")])


def test_every_bad_row_is_reported_and_the_rest_are_read():
    batch = read(
        HEAD + "A,2024-05-06,rice,0.1,\nB,2024-02-30,rice,0.1,\nC,,rice,0.1,\n\n"
        "D,2024-05-06,,0.1,\nE,2024-05-06,rice,0,05,0.01\n"
        "A,2024-06-06,rice,,0.1\nF,2024-05-06,rice,high,\nG,2024-05-06,rice,/,\n2.02405E+15,2024-05-06,rice,0.1,\n"
    )
    assert lines(batch) == ["A Pb 0.1", "F Pb"]
    assert problems(batch) == [
        (3, "unreadable_date"),
        (4, "missing_date"),
        (6, "missing_food"),
        (7, "extra_cells"),
        (8, "sample_differs"),
        (9, "unreadable_result"),
        (11, "damaged_id"),
    ]
    assert batch.understanding()["rows"] == {
        "total": 11,
        "heading": 1,
        "blank": 1,
        "read": 2,
        "rejected": 6,
        "ignored": 1,
    }
    stored = json.loads(json.dumps([problem.to_json() for problem in batch.problems]))
    assert [str(Problem.from_json(problem)) for problem in stored] == list(map(str, batch.problems))


def test_rows_without_ids_keep_theirs_when_the_file_grows_or_is_saved_again():
    head, first, second = "date,food,Pb (mg/kg)\n", "2024-05-06,rice,0.1\n", "2024-05-06,rice,0.2\n"
    before = list(read(head + first + first).samples["sample_id"])
    after = list(read(head + second + "2024/5/6,RICE,0.10\n" + first).samples["sample_id"])
    assert len(set(after)) == 3
    assert after[1:] == before


def test_details_are_short_clean_text():
    batch = read(
        f"id,date,food,producer,抽样环节,Pb (ppm)\nA,2024-05-06,rice,a\x00b{'c' * 300},流通,1\n"
        + "B,2024-05-06,rice,x,,1\n" * 50
    )
    assert (batch.samples["producer"][0], batch.samples["stage"][0]) == ("ab" + "c" * 198, "retail")


def test_zeros_and_negatives_are_counted_and_the_understanding_is_json():
    found = json.loads(json.dumps(read(HEAD + "A,2024-05-06,rice,0,-0.1\nB,2024-05-06,rice,0.0,ND\n").understanding()))
    assert (found["zeros"], found["negatives"]) == (2, 1)


def test_options_survive_storage():
    options = FileOptions(columns={"a=b": "Pb"}, unit="μg/kg", food="Wheat flour", date_order="DMY")
    assert FileOptions.from_json(json.loads(json.dumps(options.to_json()))) == options
    assert (options.unit, options.food, parse_pairs(["a=b=Pb"])) == ("ug/kg", "wheat_flour", options.columns)


@pytest.mark.parametrize("first", ["小麦粉", "wheat flour"])
def test_little_chinese_in_a_long_gb18030_file_is_still_read(first):
    rows = "".join(f"S{number},2024-05-06,{first},0.1,\n" for number in range(9000))
    batch = read((HEAD + rows + "Z,2024-05-06,小麦粉,0.1,\n").encode("gb18030"))
    assert set(batch.samples["food"]) == {"wheat_flour"}


@pytest.mark.parametrize("unit", ["?g/kg", "\ufffdg/kg", "Âµg/kg", "¦Ìg/kg", "μ g/kg", "ΜG/KG"])
def test_a_garbled_micro_sign_is_not_read_as_grams(unit):
    assert lines(read(f"id,date,food,DON ({unit})\nA,2024-05-06,wheat,100\n")) == ["A DON 100"]


def test_a_second_table_under_the_first_is_read_by_its_own_header():
    batch = read("""
        id,date,food,Pb (mg/kg)
        A,2024-01-01,wheat,0.1

        Mycotoxins
        date,id,DON (mg/kg),ZEN (ug/kg),OTA (ug/kg)
        2024-01-01,A,0.5,7,1
    """)
    assert (lines(batch), batch.problems) == (["A Pb 0.1", "A DON 500", "A ZEN 7", "A OTA 1"], [])


def test_every_sample_field_is_recognised_by_its_code():
    codes = list(SAMPLE_FIELDS)
    columns = refusal(",".join(codes) + "\n").columns
    assert [column.field for column in columns] == codes


def test_a_lone_date_years_ahead_is_rejected_but_a_file_that_lies_ahead_is_not():
    def dated(*years):
        return read(
            HEAD + "".join(f"S{n},{date.today().year + ahead}-01-01,rice,0.1,\n" for n, ahead in enumerate(years))
        )

    assert problems(dated(-1, 0, 4)) == [(4, "future_date")]
    assert problems(dated(4, 4, 5)) == problems(dated(-2, -1, 0, 0, 1, 2, 3)) == []


def test_the_cells_decide_what_a_vague_header_means():
    batch = read("Sample,Date,Pb (ppm)\nWheat flour,2024-05-06,0.1\nWheat flour,2024-05-06,0.2\n")
    assert lines(batch, "sample food") == ["0 wheat_flour", "1 wheat_flour"]
    batch = read("编号,日期,单位,品种,铅\nA,2024-05-06,某粮库,济麦22,0.1\n", food="wheat", unit="mg/kg")
    assert lines(batch, "food value") == ["wheat 0.1"]


def test_a_very_long_cell_is_an_unreadable_result():
    batch = read(HEAD + f"A,2024-05-06,rice,1{' ' * 100_000}x,{'1' * 100_000}\n")
    assert problems(batch) == [(2, "unreadable_result")] * 2
    assert max(map(len, batch.readings["reported"])) <= 200
