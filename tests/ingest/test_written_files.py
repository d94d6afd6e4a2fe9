import csv
import io
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from foodrisk.domain.hazards import HAZARDS
from foodrisk.ingest import (
    FileOptions,
    Problem,
    rejected_rows_csv,
    result_text,
    spreadsheets,
    template,
    write_csv,
    write_xlsx,
)
from tests.ingest.files import assert_export_imports_again, lines, read, refusal, workbook

CASES = Path(__file__).parents[1] / "cases"
AWKWARD = [
    "=1+1",
    "+1",
    "-x",
    "@a",
    "0071",
    "20240506123456789",
    "3-1",
    "'71",
    -0.4,
    Decimal("1E-7"),
    date(2024, 5, 6),
    None,
]


def test_a_csv_has_a_byte_order_mark_and_guards_text_that_excel_would_change():
    text = b"".join(write_csv(["铅"], [AWKWARD])).decode()
    assert text == "\ufeff铅\r\n'=1+1,'+1,'-x,'@a,'0071,'20240506123456789,'3-1,''71,-0.4,0.0000001,2024-05-06,\r\n"


def test_a_workbook_holds_text_as_text_and_goes_on_past_the_last_row(monkeypatch):
    monkeypatch.setattr(spreadsheets, "_EXCEL_ROWS", 3)
    file = io.BytesIO()
    write_xlsx([("a/b", ["铅"], [AWKWARD] * 3), ("empty", ["x"], [])], file)
    book = openpyxl.load_workbook(file)
    assert [(sheet.title, sheet.max_row) for sheet in book] == [("a b", 3), ("a b (2)", 2), ("empty", 1)]
    assert [(cell.value, cell.data_type) for cell in book["a b"][2][:7]] == [(text, "s") for text in AWKWARD[:7]]


@pytest.mark.parametrize("case", sorted(CASES.glob("*.expected.csv")), ids=lambda path: path.name)
def test_each_case_is_exported_and_imported_again_unchanged(case):
    (file,) = (path for path in CASES.iterdir() if path.stem == case.name.removesuffix(".expected.csv"))
    assert_export_imports_again(read(file.read_bytes()))


@pytest.mark.parametrize(
    ("qualifier", "value"),
    [
        ("measured", "1.234"),
        ("below", "0.01"),
        ("below", ""),
        ("above", "3"),
        ("not_detected", "5"),
        ("not_detected", ""),
        ("no_value", ""),
    ],
)
def test_a_result_as_text_reads_back_the_same(qualifier, value):
    readings = read(f"date,food,Pb (mg/kg)\n2024-05-06,rice,{result_text(qualifier, value)}\n").readings
    assert (readings["qualifier"][0], readings["value"][0]) == (qualifier, value)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_template_filled_in_is_read_with_no_options(language):
    row = ["0071", "2024-05-06", "", "小麦粉", *["1"] * len(HAZARDS), "北京"]
    book = openpyxl.load_workbook(io.BytesIO(template(language, "xlsx")))
    book.active.append(row)
    file = io.BytesIO()
    book.save(file)
    for data in (template(language, "csv") + ",".join(row).encode(), file.getvalue()):
        batch = read(data)
        assert lines(batch, "sample_id region hazard value") == [f"0071 北京 {hazard} 1" for hazard in HAZARDS]
        assert all(column.field for column in batch.columns)
    assert refusal(template(language, "csv")).problem.code == "no_readings"


def test_rejected_rows_come_back_with_their_header_and_are_read_once_fixed():
    data = (
        "单位：mg/kg\n编号,日期,品名,铅\n检出限,,,0.02\n"
        "A,2024-05-06,大米,0.1\n007,2024-13-06,大米,ND\nC,2024-05-06,大米,0.3\n"
    ).encode()
    clash = Problem("sample_clash", {"sample": "C", "field": "food", "stored": "wheat", "given": "rice"}, row=6)
    text = rejected_rows_csv(data, FileOptions(), [clash]).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text)))
    assert "cannot be read" in rows[3][0]
    assert "already stored" in rows[4][0]
    fixed = read(text.replace("2024-13-06", "2024-12-06"))
    assert (lines(fixed), fixed.signature) == (["007 Pb 0.02", "C Pb 0.3"], read(data).signature)


def test_rejected_results_bring_their_rows_of_the_samples_sheet():
    data = workbook(
        samples=["id,date,food", "A,2024-05-06,rice", "B,soon,rice"],
        results=["id,analyte,result", "A,Pb,0.1mg/kg", "B,Zn,3mg/kg", ",Pb,0.3mg/kg"],
    )
    text = rejected_rows_csv(data, FileOptions()).decode("utf-8-sig")
    assert lines(read(text.replace("soon", "2024-05-07")), "sample_id date value") == ["B 2024-05-07 0.3"]
