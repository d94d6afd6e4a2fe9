import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from foodrisk.actions.keys import create_key
from foodrisk.models import ApiKey, Dataset
from tests.support import run_jobs, send

pytestmark = pytest.mark.django_db

FILE = """\
sample_id,date,food,region,Cd (mg/kg),Pb (mg/kg)
A,2024-03-01,wheat flour,Henan,0.135,0.01
B,2024-03-02,wheat flour,Hebei,0.01,0.3
C,2024-03-03,rice,Henan,0.135,<0.5
D,2024-03-04,rice,Henan,0.01,
"""


def post(client, content=FILE, **fields):
    return client.post(
        "/api/v1/uploads/", {"file": SimpleUploadedFile("f.csv", content.encode()), "dataset": "d", **fields}
    )


def test_a_stranger_and_a_wrong_key_get_401_and_a_read_key_cannot_upload():
    client = APIClient()
    assert client.get("/api/v1/samples/").status_code == 401
    client.credentials(HTTP_AUTHORIZATION="Bearer frk_wrong")
    assert client.get("/api/v1/samples/").status_code == 401
    secret = create_key(actor=None, name="reader", scope="read")[1]
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert (client.get("/api/v1/samples/").status_code, post(client).status_code) == (200, 403)
    assert secret not in str(list(ApiKey.objects.values()))


def test_an_upload_with_file_options_is_queued_and_then_done(api):
    content = "Ref,When,M\nA,03/04/2024,0.5\n"
    columns = ["Ref=sample_id", "When=date", "M=Cd"]
    queued = post(api, content, column=columns, unit="mg/kg", food="wheat", date_order="dmy")
    assert (queued.status_code, queued.json()["status"]) == (202, "queued")
    run_jobs()
    assert api.get(f"/api/v1/uploads/{queued.json()['id']}/").json()["status"] == "done"
    [reading] = api.get("/api/v1/readings/").json()["results"]
    assert [reading[name] for name in ("date", "food", "value", "verdict")] == ["2024-04-03", "wheat", "0.5", "fail"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("verdict=fail", "AB"),
        ("hazard=Pb", "ABC"),
        ("hazard=Pb&verdict=fail", "B"),
        ("hazard=Pb&verdict=pass", "A"),
        ("hazard=Pb&verdict=indeterminate", "C"),
        ("food=rice&region=Henan&date_to=2024-03-03", "C"),
        ("dataset=other", ""),
    ],
)
def test_samples_and_their_summary_share_filters(api, query, expected):
    send(FILE)
    assert "".join(row["sample_id"] for row in api.get(f"/api/v1/samples/?{query}").json()["results"]) == expected
    assert api.get(f"/api/v1/summary/?{query}").json()["samples"] == len(expected)


def test_the_rate_counts_samples_and_leaves_out_those_not_judged(api):
    send(FILE)
    summary = api.get("/api/v1/summary/").json()
    assert [summary[name] for name in ("samples", "readings", "failed", "indeterminate")] == [4, 7, 2, 1]
    assert summary["rate"]["value"] == pytest.approx(2 / 3)


def test_simulated_data_are_left_out_once_there_are_real_ones_unless_asked_for(api):
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    send(FILE, "demo")
    assert {alert["simulated"] for alert in api.get("/api/v1/alerts/").json()["results"]} == {True}
    send(FILE, "real")
    assert {alert["dataset"] for alert in api.get("/api/v1/alerts/").json()["results"]} == {"real"}
    assert api.get("/api/v1/summary/?dataset=demo").json()["samples"] == 4
