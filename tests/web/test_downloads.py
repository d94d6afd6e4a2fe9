import csv
import io

import openpyxl
import pytest
from django.test import Client

from foodrisk.models import AuditEntry, Dataset, Reading, User
from foodrisk.web import samples
from tests.support import send
from tests.web.reading import HEADER, SURVEY, words

AWKWARD = HEADER + "0071,2024-03-02,小麦粉,河南,retail,=1+1,<0.01,0.1000001\n"


def table(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def stored(dataset):
    sample = (f"sample__{name}" for name in ("code", "date", "food", "region", "stage", "producer"))
    readings = Reading.objects.standing().filter(sample__dataset__slug=dataset)
    return sorted(readings.values_list(*sample, "hazard", "qualifier", "value", "verdict"))


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_again_to_the_same_readings(as_viewer, format, language):
    send(SURVEY)
    send(AWKWARD)
    exported = as_viewer.get(f"/samples/?export={format}", headers={"Accept-Language": language})
    send(exported.getvalue(), "again")
    assert stored("again") == stored("survey")
    assert len(stored("again")) == 12


def test_an_export_holds_the_filtered_view_without_superseded_values(as_viewer):
    send(SURVEY)
    send(HEADER + "A4,2024-02-15,wheat flour,,,,0.45,\n", correction="Typing error")
    rows = table(as_viewer.get("/samples/?verdict=fail&date_from=2024-02-01&export=csv"))
    assert sorted((row["sample_id"], row["hazard"], row["value"]) for row in rows) == [
        ("A4", "Cd", "0.15"),
        ("A4", "Pb", "0.45"),
    ]


@pytest.mark.parametrize("page", ["samples", "alerts", "producers"])
def test_a_formula_stays_text_in_every_export(as_viewer, page):
    send(AWKWARD)
    sheet = openpyxl.load_workbook(io.BytesIO(as_viewer.get(f"/{page}/?export=xlsx").getvalue())).active
    assert {cell.data_type for row in sheet.rows for cell in row if "1+1" in str(cell.value)} == {"s"}
    assert "'=1+1" in table(as_viewer.get(f"/{page}/?export=csv"))[0].values()


def test_alerts_and_producers_export_what_their_lists_show(as_viewer):
    send(SURVEY)
    assert [(row["Sample"], row["Hazards"]) for row in table(as_viewer.get("/alerts/?hazard=Cd&export=csv"))] == [
        ("A4", "Pb, Cd")
    ]
    producers = table(as_viewer.get("/producers/?export=csv"))
    assert [(row["Producer"], row["Failures"], row["Last failure"]) for row in producers] == [
        ("Mill A", "2", "2024-02-15"),
        ("Mill B", "0", ""),
    ]


def test_an_export_of_simulated_data_says_so_in_its_name(as_viewer):
    send(SURVEY)
    Dataset.objects.update(simulated=True)
    assert "(simulated)" in as_viewer.get("/samples/?export=csv")["Content-Disposition"]


def test_too_large_a_workbook_is_refused_with_the_way_out(as_viewer, monkeypatch):
    send(SURVEY)
    monkeypatch.setattr(samples, "MOST_IN_A_WORKBOOK", 9)
    assert "export CSV, which has no limit" in words(as_viewer.get("/samples/?export=xlsx", follow=True))


def test_only_its_sender_and_admins_get_an_original_or_its_rejected_rows(inspector, as_inspector, as_admin, as_viewer):
    content = SURVEY + "A6,soon,rice,,,,0.1,0.1\n"
    upload = send(content, actor=inspector, name='抽检\n"1".html')
    colleague = Client()
    colleague.force_login(User.objects.create_user("colleague", role="inspector"))
    for part in ("original", "rejected"):
        statuses = [
            c.get(f"/uploads/{upload.pk}/{part}/").status_code for c in (as_inspector, as_admin, colleague, as_viewer)
        ]
        assert statuses == [200, 200, 403, 403]
    assert AuditEntry.objects.filter(action="upload.downloaded").count() == 2
    original = as_admin.get(f"/uploads/{upload.pk}/original/")
    assert (original.getvalue(), original["Content-Type"]) == (content.encode(), "application/octet-stream")
    assert [row["sample_id"] for row in table(as_admin.get(f"/uploads/{upload.pk}/rejected/"))] == ["A6"]


def test_rejected_rows_include_those_that_contradict_a_stored_sample(as_admin):
    send(SURVEY)
    upload = send(HEADER + "A1,2024-01-10,rice,,,,0.1,0.1\nB1,2024-01-10,rice,,,,0.1,0.1\n")
    assert [row["sample_id"] for row in table(as_admin.get(f"/uploads/{upload.pk}/rejected/"))] == ["A1"]


@pytest.mark.parametrize(("language", "heading"), [("en", "Pb"), ("zh", "铅")])
def test_there_is_a_template_in_each_language(as_viewer, language, heading):
    sheet = openpyxl.load_workbook(io.BytesIO(as_viewer.get(f"/uploads/template/{language}/").getvalue())).active
    assert any(heading in str(cell.value) for cell in sheet[1])
