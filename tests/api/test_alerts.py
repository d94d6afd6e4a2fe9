import pytest

from foodrisk.models import Alert
from tests.api.calls import FILE, download, error, get, post, rows, table
from tests.support import send

pytestmark = pytest.mark.django_db


@pytest.fixture
def alerts(api):
    send(FILE, name="lab.csv")
    return [alert["id"] for alert in rows(api, "alerts/")]


def test_an_alert_is_worked_from_open_to_closed_and_tells_who_did_it(api, alerts, inspector):
    path = f"alerts/{alerts[0]}/"
    steps = {"status": "acknowledged", "assignee": "inspector", "due": "2024-04-01"}
    taken = post(api, f"{path}review/", {"version": 0, **steps}).json()
    assert {name: taken[name] for name in (*steps, "version")} == steps | {"version": 1}
    closing = {"version": 1, "status": "closed", "resolution": "confirmed", "comment": "Lot recalled"}
    assert post(api, f"{path}review/", closing).json()["assignee"] == "inspector"
    alert = get(api, path)
    last = alert["history"][-1]
    assert (last["action"], last["reason"], last["who"].split()[0]) == ("alert.closed", "Lot recalled", "tests")
    assert [(file["name"], file["rows"]) for file in alert["sources"]["files"]] == [("lab.csv", "2")]
    assert "0.135" in alert["explanation"][0]


def test_a_review_of_an_old_version_is_a_conflict(api, alerts):
    path = f"alerts/{alerts[0]}/review/"
    post(api, path, {"version": 0, "status": "acknowledged"})
    assert error(post(api, path, {"version": 0, "status": "closed", "resolution": "confirmed"})) == (409, "conflict")
    assert Alert.objects.get(pk=alerts[0]).status == "acknowledged"


@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"status": "closed"},
        {"resolution": "confirmed"},
        {"status": "closed", "resolution": "false_alarm"},
        {"assignee": "viewer"},
        {"state": "closed"},
    ],
)
def test_a_review_that_makes_no_sense_changes_nothing(api, alerts, viewer, steps):
    assert error(post(api, f"alerts/{alerts[0]}/review/", {"version": 0, **steps}))[:2] == (400, "invalid")
    assert not Alert.objects.exclude(version=0).exists()


def test_a_bulk_review_changes_all_or_none(api, alerts):
    def review(*versions, extra=()):
        seen = [{"id": pk, "version": n} for pk, n in zip([*alerts, *extra], versions, strict=True)]
        return post(api, "alerts/review/", {"alerts": seen, "status": "acknowledged"})

    assert error(review(0, 5)) == (409, "conflict")
    assert error(review(0, 0, 0, extra=[10**9])) == (404, "not_found")
    assert len(rows(api, "alerts/", status="open")) == 2
    assert review(0, 0).json() == {"changed": 2, "alerts": [{"id": pk, "version": 1} for pk in alerts]}


def test_a_monitor_shows_its_model_scores_graphs_and_evidence(api, scored):
    [monitor] = rows(api, "monitors/")
    assert get(api, f"monitors/{monitor['id']}/") == monitor
    assert (monitor["active_model"], monitor["health"]["samples"]) == (monitor["models"][0]["id"], 330)
    assert {job["kind"] for job in rows(api, "jobs/", monitor=monitor["id"], status="done")} == {"train", "score"}
    days = [score["date"] for score in rows(api, "scores/", monitor=monitor["id"], page_size=100)]
    assert days == sorted(set(days)) and len(days) == 330
    assert [len(table(download(api, f"{name}/", format="csv"))) for name in ("scores", "monitors")] == [330, 1]

    outlooks = {row["alerts_per_year"]: row for row in rows(api, f"monitors/{monitor['id']}/outlook/")}
    assert outlooks[monitor["alerts_per_year"]]["threshold"] == pytest.approx(monitor["threshold"])

    warning = get(api, f"alerts/{rows(api, 'alerts/', legal='false', hazard='Cd')[-1]['id']}/")
    assert "Cd" in warning["evidence"]["traces"] and "proves no violation" in warning["explanation"][-1]

    graph = get(api, "coupling/", date="2024-08-31", compare="true")
    strongest = max(graph["edges"], key=lambda edge: edge["mic"])
    assert ({strongest["source"], strongest["target"]}, graph["end"]) == ({"Cr", "DON"}, "2024-08-31")
    assert graph["usual"]["end"] < graph["start"]
    pair = get(api, "coupling/pair/", source="Cr", target="DON", window=40)
    assert len(pair["points"]) == 40 and all(edge["significant"] for edge in pair["history"])
    assert error(api.get("/api/v1/coupling/?food=rice")) == (404, "not_found")
