import json
from decimal import Decimal

import pytest
from django.core.files.storage import default_storage
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foodrisk.models import AuditEntry, Dataset, Job, Reading, Revision, Sample, Upload
from tests.api.calls import FILE, client_with, download, error, get, post, post_file, rows, table
from tests.support import run_jobs

pytestmark = pytest.mark.django_db

FLAWED = FILE + "E,someday,rice,Henan,Mill 2,0.01,0.01\n"


def finished(api, response):
    assert response.status_code == 202, response.content
    run_jobs()
    return api.get(response["Location"]).json()


def sample(*readings, **fields):
    readings = readings or [{"hazard": "Cd", "value": "0.135", "unit": "mg/kg"}]
    return {"sample_id": "A", "date": "2024-03-01", "food": "wheat_flour", "readings": list(readings), **fields}


@pytest.mark.parametrize("spelling", ["date_order", "date-order"])
def test_an_upload_with_file_options_is_queued_and_then_done(api, spelling):
    content = "Ref,When,What,M\nA,03/04/2024,Item 7,0.5\n"
    options = {"column": ["Ref=sample_id", "When=date", "What=food", "M=Cd"], "food_name": "Item 7=wheat"}
    queued = post_file(api, content, unit="mg/kg", **options, **{spelling: "dmy"})
    assert queued.json()["status"] == "queued"
    assert finished(api, queued)["status"] == "done"
    [reading] = rows(api, "readings/")
    assert [reading[name] for name in ("date", "food", "value", "verdict")] == ["2024-04-03", "wheat", "0.5", "fail"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"dryrun": "true"}, ["dryrun"]),
        ({"dry_run": "perhaps"}, ["dry_run"]),
        ({"date_order": "dmy", "date-order": "mdy"}, ["date_order"]),
        ({"unit": "stones"}, []),
        ({"dataset": "two words"}, []),
    ],
)
def test_a_form_that_is_not_understood_stores_nothing(api, fields, named):
    assert error(post_file(api, **fields)) == (400, "invalid", *named)
    assert not Upload.objects.exists()


def test_a_dry_run_gives_the_report_of_the_import_and_stores_nothing(api, settings, tmp_path):
    settings.MEDIA_ROOT, revision = tmp_path, Revision.latest()
    dry = post_file(api, FLAWED, dry_run="true")
    assert (dry.status_code, dry.json()["id"], dry.json()["status"]) == (200, None, "preview")
    assert not any(model.objects.exists() for model in (Upload, Dataset, Sample, Job))
    assert Revision.latest() == revision and not list(tmp_path.iterdir())
    real = finished(api, post_file(api, FLAWED))
    assert all(dry.json()[name] == real[name] for name in ("counts", "problems", "sha256"))
    [problem] = real["problems"]
    assert (problem["code"], problem["row"], problem["rejects"]) == ("unreadable_date", 6, True)
    assert "someday" in problem["message"] and "YYYY-MM-DD" in problem["remedy"]


def test_a_refused_file_says_why_in_a_dry_run_and_in_its_status(api):
    content = "sample_id,date,food,Cd\nA,2024-03-01,rice,0.1\n"
    for report in (post_file(api, content, dry_run="1").json(), finished(api, post_file(api, content))):
        assert (report["status"], report["problems"][0]["code"]) == ("failed", "no_unit")
        assert "No unit" in report["failure"]


def test_only_the_key_that_sent_a_file_gets_its_rows_back(api):
    pk = finished(api, post_file(api, FLAWED))["id"]
    assert download(api, f"uploads/{pk}/original/") == FLAWED.encode()
    assert AuditEntry.objects.first().action == "upload.downloaded"
    rejected = download(api, f"uploads/{pk}/rejected/")
    assert [row["sample_id"] for row in table(rejected)] == ["E"]
    mended = finished(api, post_file(api, rejected.replace(b",someday,", b",2024-05-01,")))
    assert mended["counts"]["new_samples"] == 1
    other = client_with()
    assert {error(other.get(f"/api/v1/uploads/{pk}/{part}/")) for part in ("original", "rejected")} == {
        (403, "forbidden")
    }


def test_a_new_value_conflicts_unless_it_is_sent_as_a_correction(api):
    finished(api, post_file(api))
    assert post_file(api, FILE.replace("0.3", "0.03"), dry_run="true").json()["counts"]["conflicting"] == 1
    report = finished(api, post_file(api, FILE.replace("0.3", "0.03"), correction="Decimal slip"))
    assert (report["counts"]["superseding"], get(api, "summary/")["failed"]) == (1, 1)


def test_an_upload_is_withdrawn_once_and_only_with_a_reason(api):
    path = f"uploads/{finished(api, post_file(api))['id']}/withdraw/"
    assert error(post(api, path, {"reason": " "})) == (400, "invalid", "reason")
    report = post(api, path, {"reason": "Wrong year"}).json()
    assert (report["status"], report["history"][-1]["reason"]) == ("withdrawn", "Wrong year")
    run_jobs()
    assert get(api, "summary/")["samples"] == 0
    assert error(post(api, path, {"reason": "Again"})) == (409, "conflict")


def test_a_retry_with_the_same_idempotency_key_adds_nothing(api):
    batch, header = {"dataset": "d", "samples": [sample()]}, {"Idempotency-Key": "batch-1"}
    first = finished(api, post(api, "uploads/", batch, **header))
    assert post(api, "uploads/", batch, **header).json() == first
    assert error(post_file(api, headers=header)) == (409, "idempotency_key_reused")
    assert Upload.objects.count() == 1
    assert post(client_with(), "uploads/", batch, **header).json()["id"] != first["id"]


def test_an_idempotency_key_does_not_hide_that_the_options_have_changed(api):
    header = {"Idempotency-Key": "file-1"}
    first = finished(api, post_file(api, headers=header, column="region=ignore"))
    assert post_file(api, headers=header, column="region=ignore").json()["id"] == first["id"]
    assert error(post_file(api, headers=header, unit="mg/kg")) == (409, "idempotency_key_reused")


def test_a_batch_keeps_every_digit_and_every_value_as_it_was_sent(api):
    details = {
        "sample_id": "0071",
        "producer": 'Mill "7"; north, 河南',
        "temperature": 21,
        "production_date": "2023-01-05",
    }
    readings = [
        {"hazard": "Cd", "value": "NUMBER", "unit": "mg/kg"},
        {"hazard": "DON", "value": 1.234, "unit": "mg/kg"},
        {"hazard": "DON", "value": 900, "unit": "ug/kg", "retest": True},
        {"hazard": "Pb", "value": "<0.020", "unit": "mg/kg"},
        {"hazard": "Hg", "value": None, "qualifier": "not_detected", "lod": 3e-05, "unit": "mg/kg"},
        {"hazard": "Cr", "value": 2, "qualifier": "above", "unit": "mg/kg"},
    ]
    body = json.dumps({"dataset": "d", "samples": [sample(*readings, **details)]})
    report = finished(api, post(api, "uploads/", body.replace('"NUMBER"', "0.100000000000000000010")))
    assert (report["status"], report["problems"]) == ("done", [])
    assert list(Reading.objects.order_by("row").values_list("row", "qualifier", "value", "verdict", "state")) == [
        (2, "measured", "0.10000000000000000001", "fail", "current"),
        (3, "measured", "1234", "fail", "superseded"),
        (4, "measured", "900", "pass", "current"),
        (5, "below", "0.02", "pass", "current"),
        (6, "not_detected", "0.00003", "pass", "current"),
        (7, "above", "2", "fail", "current"),
    ]
    [stored] = rows(api, "samples/")
    assert {name: stored[name] for name in details} == details | {"temperature": "21"}
    original = table(download(api, f"uploads/{report['id']}/original/"))
    assert [row["value"] for row in original] == ["0.100000000000000000010", "1.234", "900", "<0.020", "", "2"]


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        (sample({"hazard": "Cd", "value": 1}), "samples[1].readings[0].unit"),
        (sample({"hazard": "Zn", "value": 1, "unit": "mg/kg"}), "samples[1].readings[0].hazard"),
        (sample({"hazard": "Cd", "value": "1,234", "unit": "ug/kg"}), "samples[1].readings[0].value"),
        (sample({"hazard": "Cd", "value": None, "unit": "ug/kg"}), "samples[1].readings[0].value"),
        (sample(date="03/04/2024"), "samples[1].date"),
        (sample(date=None), "samples[1].date"),
        (sample(produser="Mill"), "samples[1].produser"),
        ("A", "samples[1]"),
    ],
)
def test_a_malformed_batch_is_refused_with_the_path_to_its_fault(api, sent, named):
    assert error(post(api, "uploads/", {"dataset": "d", "samples": [sample(), sent]})) == (400, "invalid", named)


@pytest.mark.parametrize("body", ["{", '{"samples": NaN}', "[" * 100_000])
def test_a_body_that_is_not_json_is_refused(api, body):
    assert error(post(api, "uploads/", body)) == (400, "malformed")


def test_a_body_past_the_limits_is_refused_before_it_is_read(api):
    for content_type, megabytes in (("application/json", 17), ("multipart/form-data; boundary=x", 257)):
        response = api.generic("POST", "/api/v1/uploads/", "x", content_type, CONTENT_LENGTH=str(megabytes * 2**20))
        assert error(response) == (413, "too_large")
    assert error(post(api, "uploads/", {"dataset": "d", "samples": [{}] * 10_001})) == (413, "too_large")


def test_a_failing_store_is_a_503(api, monkeypatch):
    def full(*arguments, **options):
        raise OSError("No space left")

    monkeypatch.setattr(default_storage, "save", full)
    assert error(post_file(api)) == (503, "storage_unavailable")


def test_a_read_key_gets_an_assessment_and_nothing_is_stored():
    reader, revision = client_with("read"), Revision.latest()
    lead = {"hazard": "Pb", "value": "ND", "unit": "mg/kg"}
    sent = sample({"hazard": "Cd", "value": 135, "unit": "μg/kg"}, lead, food="小麦粉")
    found = post(reader, "assessments/", sent).json()
    assert (found["food"], found["verdict"], found["failed_hazards"]) == ("wheat_flour", "fail", ["Cd"])
    assert [(r["value"], r["limit"], r["verdict"]) for r in found["readings"]] == [
        ("0.135", "0.1", "fail"),
        (None, "0.2", "pass"),
    ]
    earlier = post(reader, "assessments/", sent | {"as_of": "2020-01-01"}).json()
    assert earlier["readings"][0]["standard"] == "GB 2762-2017"
    unreadable = sample(lead, {"hazard": "Cd", "value": "plenty", "unit": "mg/kg"})
    assert error(post(reader, "assessments/", unreadable)) == (400, "invalid", "readings[1]")
    assert Revision.latest() == revision and not Upload.objects.exists()


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(places=st.integers(1, 19), step=st.integers(-9, 9), notation=st.sampled_from("fe"))
def test_a_json_number_at_the_limit_is_judged_by_its_exact_digits(api, places, step, notation):
    value = Decimal(100) + Decimal(step).scaleb(-places)
    body = json.dumps(sample({"hazard": "Cd", "value": "NUMBER", "unit": "ug/kg"}))
    [reading] = post(api, "assessments/", body.replace('"NUMBER"', format(value, notation))).json()["readings"]
    assert (Decimal(reading["value"]), reading["verdict"]) == (value / 1000, "fail" if step > 0 else "pass")
