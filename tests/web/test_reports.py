from io import BytesIO

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foodrisk.models import Dataset
from foodrisk.web import reports
from tests.support import send
from tests.web.reading import HEADER, SURVEY, links, words

FEBRUARY = {"date_from": "2024-02-01", "date_to": "2024-02-29"}


def workbook(client, **query):
    response = client.get("/reports/bulletin.xlsx", query)
    return response, openpyxl.load_workbook(BytesIO(response.getvalue()))


def test_the_bulletin_opens_on_the_last_quarter_with_samples(as_viewer):
    send(SURVEY)
    text = words(as_viewer.get("/reports/"))
    assert "Quarter 1 of 2024 2024-01-01 to 2024-03-31, compared with 2023-10-01 to 2023-12-31" in text
    assert "Failure rate 50.0% 2 of 4 judged; 95% interval 15.0% – 85.0%" in text
    assert "Cadmium ‖ 0.15 mg/kg ‖ ≤0.1 mg/kg GB 2762-2022" in text
    assert "2 samples failed since 2023-04-02." in text


def test_a_count_of_failures_leads_to_just_those_samples(as_viewer):
    send(SURVEY)
    lead = next(link for link in links(as_viewer.get("/reports/", FEBRUARY)) if "hazard=Pb" in link and "fail" in link)
    listed = words(as_viewer.get(lead))
    assert [code for code in ("A1", "A2", "A3", "A4") if code in listed] == ["A4"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"date_from": "2024-03-01", "date_to": "2024-02-01"}, "cannot end before it starts"),
        ({"date_from": "0001-01-01", "date_to": "9999-12-31"}, "Check the year"),
        ({"date_from": "03/04/2024"}, "Enter a valid date"),
        ({"food": "cheese"}, "Correct the filters"),
        ({"date_from": "1900-01-01", "date_to": "2199-12-31"}, "2 of 4 judged"),
        ({"date_from": "2024-02-10"}, "2024-02-10 to 2024-03-31"),
        ({"region": "Nowhere"}, "No samples in this period"),
        ({"dataset": "none"}, "No samples in this period"),
    ],
)
def test_any_address_gets_a_bulletin_or_the_reason_why_not(as_viewer, query, said):
    send(SURVEY)
    assert said in words(as_viewer.get("/reports/", query))
    assert as_viewer.get("/reports/bulletin.xlsx", query).status_code in (200, 302)


def test_with_no_data_the_page_says_what_to_do(as_inspector):
    assert "Upload a file" in words(as_inspector.get("/reports/"))


def test_the_workbook_has_numbers_as_numbers_every_failure_and_text_as_text(as_viewer, monkeypatch):
    monkeypatch.setattr(reports, "FAILURES_SHOWN", 1)
    send(SURVEY + "A6,2024-02-01,wheat flour,North,retail,=1+1,0.9,0.01\n")
    assert "the newest 1 of 2" in words(as_viewer.get("/reports/", FEBRUARY))
    _, book = workbook(as_viewer, **FEBRUARY)
    north = next(row for row in book["Region"].values if row[0] == "North")
    assert north == ("North", 2, 2, 100, 34.24, 100, 1, 2, 50, 9.453, 90.55, "No clear change")
    failures = list(book["Samples that failed"].iter_rows(min_row=2))
    assert [row[0].value for row in failures] == ["A4", "A4", "A6"]
    assert failures[0][10].value == "Lead║0.5 mg/kg║≤0.2 mg/kg"
    assert (failures[2][1].value, failures[2][1].data_type) == ("=1+1", "s")


def test_the_workbook_is_written_in_chinese_too(as_viewer):
    send(SURVEY)
    as_viewer.cookies["django_language"] = "zh-hans"
    assert len(workbook(as_viewer)[1].sheetnames) == 8


def test_a_simulated_bulletin_says_so_on_the_page_and_on_every_row(as_viewer):
    send(SURVEY)
    Dataset.objects.update(simulated=True)
    assert "Simulated data." in words(as_viewer.get("/reports/"))
    response, book = workbook(as_viewer)
    assert "simulated-bulletin-2024-01-01-2024-03-31.xlsx" in response["Content-Disposition"]
    assert {row[-1] for sheet in book for row in list(sheet.values)[1:]} == {"Simulated"}


def test_more_failures_and_producers_take_no_more_queries(as_viewer):
    def queries():
        as_viewer.get("/reports/")
        with CaptureQueriesContext(connection) as captured:
            as_viewer.get("/reports/")
        return len(captured)

    send(SURVEY)
    few = queries()
    send(HEADER + "".join(f"B{n},2024-02-01,rice,Region {n},retail,Mill {n},0.9,0.9\n" for n in range(30)))
    assert queries() == few
