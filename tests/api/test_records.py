import hashlib

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foodrisk.models import Dataset
from tests.api.calls import FILE, download, error, get, rows, table
from tests.support import as_csv, flour_table, send

pytestmark = pytest.mark.django_db

LISTS = ("datasets", "uploads", "samples", "readings", "alerts", "jobs", "rates", "levels", "producers", "limits")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("verdict=fail", "AB"),
        ("hazard=Pb", "ABC"),
        ("hazard=Pb&verdict=fail", "B"),
        ("hazard=Pb&verdict=pass", "A"),
        ("hazard=Pb&verdict=indeterminate", "C"),
        ("food=rice&region=Henan&date_to=2024-03-03", "C"),
        ("notice=false&food=", "ABCD"),
        ("dataset=other", ""),
    ],
)
def test_samples_and_their_summary_share_filters(api, query, expected):
    send(FILE)
    assert "".join(row["sample_id"] for row in rows(api, f"samples/?{query}")) == expected
    assert get(api, f"summary/?{query}")["samples"] == len(expected)


@pytest.mark.parametrize(
    "query",
    [
        *("verdikt=fail", "verdict=failed", "hazard=Cd&hazard=Pb", "notice=maybe", "date_from=03/04/2024"),
        *("cursor=1", "page_size=0", "format=xml", "sort=lot", "upload=x", "region=%00"),
    ],
)
def test_a_filter_that_is_not_understood_is_refused_and_never_ignored(api, query):
    send(FILE)
    assert error(api.get(f"/api/v1/samples/?{query}")) == (400, "invalid", query.partition("=")[0])


def test_the_rate_counts_samples_and_leaves_out_those_not_judged(api):
    send(FILE)
    summary = get(api, "summary/")
    assert [summary[name] for name in ("samples", "readings", "failed", "indeterminate")] == [4, 7, 2, 1]
    assert summary["rate"]["value"] == pytest.approx(2 / 3)


def test_rates_levels_and_producers_add_up_the_filtered_samples(api):
    send(FILE)

    def counts(path, name, **params):
        return {row[name]: (row["rate"]["failed"], row["rate"]["judged"]) for row in rows(api, path, **params)}

    assert counts("rates/", "name") == {"Pb": (1, 2), "Cd": (1, 4)}
    assert counts("rates/", "name", by="region", page_size=1) == {"Hebei": (1, 1), "Henan": (1, 2)}
    assert counts("rates/", "name", by="food", region="Henan") == {"wheat_flour": (1, 1), "rice": (0, 1)}
    assert counts("producers/", "producer") == {"Mill 1": (2, 2), "Mill 2": (0, 1)}
    assert [row["last_failure"] for row in rows(api, "producers/")] == ["2024-03-02", None]
    march, april = (row for row in rows(api, "levels/") if row["hazard"] == "Cd")
    assert (march["start"], march["end"], march["highest_ratio"]) == ("2024-03-01", "2024-03-31", pytest.approx(1.35))
    assert april["mean_ratio"] == pytest.approx(0.05)


def test_the_bulletin_compares_a_period_with_the_one_before(api):
    send(FILE)
    april = get(api, "bulletin/", date_from="2024-04-01", date_to="2024-04-30")
    assert (april["overall"]["rate"]["judged"], april["overall"]["before"]["failed"]) == (1, 2)
    assert [suggestion["producer"] for suggestion in april["whom"]] == ["Mill 1"]
    [failure] = get(api, "bulletin/", date_from="2024-03-01", date_to="2024-03-31", region="Hebei")["failures"]
    assert (failure["sample_id"], failure["readings"][0]["value"]) == ("B", "0.3")
    assert get(api, "bulletin/")["period"] == {"start": "2024-04-01", "end": "2024-06-30"}
    assert error(api.get("/api/v1/bulletin/?date_from=2024-03-01")) == (400, "invalid", "date_from")
    assert error(api.get("/api/v1/bulletin/?verdict=fail")) == (400, "invalid", "verdict")


def test_limits_are_those_in_force_on_the_date(api):
    def edition(day):
        [limit] = rows(api, "limits/", date=day, food="wheat_flour", hazard="Cd")
        return limit["limit"], limit["unit"], limit["standard"]

    assert edition("2023-06-29") == ("0.1", "mg/kg", "GB 2762-2017")
    assert edition("2023-06-30") == ("0.1", "mg/kg", "GB 2762-2022")


def test_a_reading_leads_back_to_its_cell_and_says_what_chose_its_limit(api):
    content = (
        "sample_id,date,production date,food,Cd (ug/kg)\nA,2023-08-01,2023-05-01,wheat flour,100.00000000000000001\n"
    )
    send(content, name="lab.csv")
    [reading] = rows(api, "readings/")
    expected = {"value": "0.10000000000000000001", "limit": "0.1", "verdict": "fail", "standard": "GB 2762-2017"}
    expected |= {"edition_date": "2023-05-01", "file": "lab.csv", "row": 2, "column": "Cd (ug/kg)"}
    expected |= {"reported": "100.00000000000000001", "sha256": hashlib.sha256(content.encode()).hexdigest()}
    assert {name: reading[name] for name in expected} == expected
    assert get(api, f"readings/{reading['id']}/") == reading


def test_a_sample_shows_its_old_values_and_why_they_changed(api):
    send(FILE)
    send("sample_id,date,food,Cd (mg/kg)\nA,2024-03-01,wheat flour,0.035\n", correction="Typing error")
    sample = get(api, f"samples/{rows(api, 'samples/', sample_id='A')[0]['id']}/")
    cadmium = [(r["value"], r["state"]) for r in sample["readings"] if r["hazard"] == "Cd"]
    assert cadmium == [("0.035", "current"), ("0.135", "superseded")]
    [change] = sample["history"]
    assert (change["reason"], change["details"]["fields"]["verdict"]) == ("Typing error", ["fail", "pass"])


@pytest.mark.parametrize("sort", ["id", "-id", "date", "-date"])
def test_pages_hold_every_row_once_though_rows_arrive_meanwhile(api, sort):
    samples = flour_table(25)
    samples["date"] = samples["date"].to_numpy()[[place * 7 % 3 for place in range(25)]]
    send(as_csv(samples))
    page = get(api, "samples/", sort=sort, page_size=4)
    send(as_csv(samples.assign(sample_id="late" + samples["sample_id"])))
    found = page["results"] + rows(api, page["next"].partition("/api/v1/")[2])
    ids = [row["sample_id"] for row in found]
    assert len(ids) == len(set(ids)) and set(samples["sample_id"]) <= set(ids)
    order = [(row[sort.lstrip("-")], row["id"]) for row in found]
    assert order == sorted(order, reverse=sort.startswith("-"))
    assert error(api.get(page["next"].replace("samples/", "alerts/").replace(f"sort={sort}", "")))[2] == "cursor"


@pytest.mark.parametrize("name", [*LISTS, "changes"])
def test_a_list_takes_the_same_number_of_queries_however_long_it_is(api, name):
    def queries():
        get(api, f"{name}/")
        with CaptureQueriesContext(connection) as captured:
            get(api, f"{name}/")
        return len(captured)

    send(FILE)
    few = queries()
    for number in range(3):
        send(FILE.replace("Mill", f"Works {number}"), f"more-{number}")
    assert queries() == few


@pytest.mark.parametrize("name", LISTS)
def test_any_list_comes_whole_as_csv(api, name, monkeypatch):
    monkeypatch.setattr("foodrisk.api.paging.MAX_PAGE_SIZE", 3)
    send(FILE)
    assert len(table(download(api, f"{name}/", format="csv"))) == len(rows(api, f"{name}/")) > 0


def test_csv_keeps_a_formula_as_text_and_can_be_asked_for_by_header(api):
    send(FILE.replace("Mill 1", "=1+1"))
    response = api.get("/api/v1/producers/", headers={"Accept": "text/csv"})
    first = table(b"".join(response.streaming_content))[0]
    assert (first["producer"], first["rate.failed"]) == ("'=1+1", "2")


def test_the_csv_of_readings_imports_again_to_the_same_readings(api):
    send(FILE.replace("Mill 1", "=1+1").replace("\nA,", "\n0071,"), "first")
    send(download(api, "readings/", format="csv", dataset="first"), "second")

    def held(dataset):
        fields = ("sample_id", "date", "food", "hazard", "qualifier", "value", "verdict")
        readings = sorted([row[name] for name in fields] for row in rows(api, "readings/", dataset=dataset))
        return readings, sorted(row["producer"] for row in rows(api, "samples/", dataset=dataset))

    assert held("second") == held("first") and len(held("first")[0]) == 7
    assert len(table(download(api, "readings/", format="csv", dataset="first", verdict="fail"))) == 2


def test_simulated_data_are_left_out_once_there_are_real_ones_unless_asked_for(api):
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    send(FILE, "demo")
    assert {alert["simulated"] for alert in rows(api, "alerts/")} == {True}
    send(FILE, "real")
    assert {alert["dataset"] for alert in rows(api, "alerts/")} == {"real"}
    names = [api.get(f"/api/v1/readings/?format=csv&dataset={slug}")["Content-Disposition"] for slug in ("demo", "")]
    assert ["simulated" in name for name in names] == [True, False]
    assert get(api, "summary/", dataset="demo")["samples"] == 4
    assert [(row["slug"], row["samples"]) for row in rows(api, "datasets/")] == [("demo", 4), ("real", 4)]
