import pytest

from foodrisk.actions.uploads import draft_upload
from foodrisk.ingest import FileOptions, Problem
from foodrisk.models import Alert, Dataset, Reading, Sample, Upload
from foodrisk.pipeline.preview import preview_upload
from tests.support import send

pytestmark = pytest.mark.django_db

FILE = """\
sample_id,date,food,Cd (mg/kg),Pb (ug/kg),DON (ug/kg)
0071,2024-03-01,wheat flour,0.135,400,<50
0072,2024-03-02,wheat flour,0.1,ND,
0073,not a day,wheat flour,0.01,,
"""
COLUMNS = {"Ref": "sample_id", "When": "date", "Kind": "food", "M1": "Cd"}


def test_readings_keep_their_source_and_their_exact_values():
    upload = send(FILE)
    lead = Reading.objects.get(sample__code="0071", hazard="Pb")
    assert (lead.upload, lead.row, lead.column, lead.reported) == (upload, 2, "Pb (ug/kg)", "400")
    assert (lead.value, lead.limit, lead.standard, lead.verdict, lead.ratio) == (
        "0.4",
        "0.2",
        "GB 2762-2022",
        "fail",
        2,
    )
    assert upload.read() == FILE.encode()


def test_a_sample_with_two_failures_raises_one_alert_that_names_the_worse_first():
    send(FILE)
    alert = Alert.objects.get()
    assert (alert.kind, alert.sample.code, alert.hazards, alert.severity) == ("exceedance", "0071", ["Pb", "Cd"], 2)
    assert "Cd is 0.135 mg/kg against a limit of 0.1 mg/kg (GB 2762-2022)" in alert.summary


def test_a_bad_row_is_rejected_by_number_and_the_rest_is_stored():
    upload = send(FILE)
    assert (upload.status, upload.counts["samples"], upload.counts["rejected"]) == ("done", 2, 1)
    assert [problem["row"] for problem in upload.problems] == [4]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no rows"), ("sample_id,date,food,Pb\nA,2024-03-01,wheat,0.1\n", "unit"), (b"%PDF-1.7\x00\x01\x02", "")],
)
def test_an_unreadable_file_names_the_cause_and_stores_nothing(content, cause):
    upload = send(content)
    assert (upload.status, upload.file.name) in (("failed", ""), ("failed", None))
    assert cause in Problem.from_json(upload.problems[0]).message(str).lower()
    assert not Dataset.objects.exists()
    assert not Sample.objects.exists()


def test_a_preview_counts_what_the_import_then_does():
    send(FILE)
    data = FILE.replace("0.135", "0.2").replace("0073,not a day", "0073,2024-03-03").encode()
    draft = draft_upload(actor=None, dataset_slug="survey", name="f.csv", data=data, options=FileOptions())
    preview_upload(draft, data=data)
    assert (Upload.objects.count(), Reading.objects.count()) == (1, 5)
    assert [draft.counts[name] for name in ("new", "unchanged", "conflicting")] == [1, 4, 1]
    assert send(data).counts == draft.counts


def test_mapped_columns_and_foods_are_remembered_but_a_unit_is_never_assumed_unseen():
    rows = "Ref,When,Kind,M1\n{},2024-03-01,House blend,0.5\n"
    send(rows.format("A"), columns=COLUMNS, foods={"House blend": "wheat_flour"}, unit="mg/kg")
    assert send(rows.format("B")).status == "failed"
    assert send(rows.format("B"), unit="ug/kg").status == "done"
    assert Sample.objects.values_list("food", "verdict").get(code="B") == ("wheat_flour", "pass")
    assert send(rows.format("C"), "elsewhere", unit="mg/kg").status == "failed"
