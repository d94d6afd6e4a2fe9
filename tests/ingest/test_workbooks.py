import io
import re
import zipfile
from datetime import datetime

import pytest

from foodrisk.ingest import FileOptions, peek_signature, records, source, workbooks
from tests.ingest.files import lines, problems, read, refusal, workbook

HEAD = "id,date,food,Pb (mg/kg),Cd (mg/kg)"
DAY = datetime(2024, 5, 6, 9, 30)


def test_numbers_are_read_as_excel_shows_them_whatever_the_text_cells_use():
    batch = read(workbook(a=[HEAD, [71, DAY, "rice", 0.1 + 0.2, "<0,005"], [72, 45418, "rice", 1.234, 1e-5]]))
    assert lines(batch, "sample_id date value reported") == [
        "71 2024-05-06 0.3 0.3",
        "71 2024-05-06 0.005 <0,005",
        "72 2024-05-06 1.234 1.234",
        "72 2024-05-06 0.00001 0.00001",
    ]


def test_an_error_cell_is_unreadable_rather_than_untested():
    batch = read(workbook(a=[[], [None, *HEAD.split(",")], [None, "A", DAY, "rice", "#DIV/0!", 0.1]]))
    assert (lines(batch, "verdict"), problems(batch)) == (["indeterminate", "pass"], [(3, "unreadable_result")])


def test_sheets_are_joined_by_the_id_they_share_and_other_sheets_are_listed():
    data = workbook(
        lambda book: setattr(book["old"], "sheet_state", "hidden"),
        notes=["Prepared for the spring survey"],
        metals=["样品编号,铅(mg/kg)", "Y1,0.3", "Y9,0.1"],
        toxins=["样品编号,检验项目,检验结果", "Y1,呕吐毒素,900μg/kg"],
        samples=[
            "抽样单编号,样品编号,抽样日期,样品名称,联系电话",
            "C1,Y1,2024-05-06,小麦粉,000",
            "C2,Y2,2024-05-06,大米,000",
        ],
        old=[HEAD, "Z,2020-01-01,rice,9,9"],
    )
    batch = read(data)
    assert lines(batch, "sample_id food hazard sheet") == ["Y1 wheat_flour Pb metals", "Y1 wheat_flour DON toxins"]
    assert [(problem.sheet, problem.row, problem.code) for problem in batch.problems] == [("metals", 3, "missing_date")]
    assert batch.understanding()["ignored_sheets"] == ["notes", "old"]
    assert peek_signature(data, FileOptions()) == batch.signature


def test_a_summary_sheet_does_not_hold_up_the_results():
    batch = read(workbook(data=[HEAD, "A,2024-05-06,rice,0.1,"], summary=["food,Pb,Cd", "rice,0.1,0.2"]))
    assert (lines(batch), problems(batch)) == (["A Pb 0.1"], [(1, "table_not_read")])


def repacked(data, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "worksheets/" in name else old.read(name))
    return packed.getvalue()


def test_a_sheet_that_states_a_wrong_size_is_read_whole():
    data = workbook(a=[HEAD, "A,2024-05-06,rice,0.1,", "B,2024-05-06,rice,,0.2"])
    for size in (b"A1", b"A1:XFD1048576"):
        wrong = repacked(data, lambda xml, size=size: re.sub(rb'(?<=<dimension ref=")[^"]*', size, xml))
        assert lines(read(wrong)) == ["A Pb 0.1", "B Cd 0.2"]


def test_a_damaged_workbook_or_another_archive_is_refused():
    data = workbook(a=[HEAD, "A,2024-05-06,rice,0.1,"])
    for damaged in (data[: len(data) // 2], b"\xd0\xcf\x11\xe0" + bytes(600), repacked(data, lambda xml: xml[:-200])):
        assert refusal(damaged).problem.code == "bad_workbook"
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    assert refusal(other.getvalue()).problem.code == "not_a_table"


def test_one_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory():
    data = workbook(lambda book: book["a"].cell(1_000_000, 16_000, "x"), a=[HEAD])
    assert refusal(data).problem.code == "sheet_too_large"


@pytest.mark.parametrize(
    ("module", "limit", "code"),
    [
        (source, "MAX_BYTES", "file_too_large"),
        (workbooks, "MAX_UNPACKED_BYTES", "workbook_too_large"),
        (records, "MAX_READINGS", "too_many_readings"),
    ],
)
def test_a_file_past_a_stated_limit_is_refused(monkeypatch, module, limit, code):
    monkeypatch.setattr(module, limit, 1)
    assert refusal(workbook(a=[HEAD, "A,2024-05-06,rice,0.1,0.1"])).problem.code == code
