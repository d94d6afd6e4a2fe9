"""Small files for the tests, and what they yield in a form that is easy to compare."""

import io
from textwrap import dedent

import openpyxl
import pytest

from foodrisk.domain.limits import shipped_limits
from foodrisk.ingest import (
    FileOptions,
    Refusal,
    export_header,
    export_row,
    judge_readings,
    read_file,
    write_csv,
    write_xlsx,
)


def read(file, **options):
    data = dedent(file).lstrip("\n").encode() if isinstance(file, str) else file
    return read_file(data, FileOptions(**options))


def refusal(file, **options):
    with pytest.raises(Refusal) as caught:
        read(file, **options)
    return caught.value


def judged(batch):
    readings = batch.readings.join(judge_readings(batch.samples, batch.readings, shipped_limits()))
    return readings.join(batch.samples.drop(columns=["sheet", "row"]), on="sample")


def lines(batch, columns="sample_id hazard value"):
    frame = judged(batch)
    frame["date"] = frame["date"].dt.strftime("%Y-%m-%d")
    return [" ".join(str(cell) for cell in row if cell != "") for row in frame[columns.split()].to_numpy()]


def problems(batch):
    return [(problem.row, problem.code) for problem in batch.problems]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row.split(",") if isinstance(row, str) else row)
    if change:
        change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def assert_export_imports_again(batch, languages=("en", "zh")):
    records = judged(batch).to_dict("records")
    places = ["sheet", "row", "column"]
    for language in languages:
        header, rows = export_header(language), [export_row(record, record, language) for record in records]
        file = io.BytesIO()
        write_xlsx([("readings", header, rows)], file)
        for data in (b"".join(write_csv(header, rows)), file.getvalue()):
            again = read(data)
            assert again.problems == []
            assert judged(again).drop(columns=places).to_dict("records") == [
                {name: value for name, value in record.items() if name not in places} for record in records
            ]
