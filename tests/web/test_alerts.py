from datetime import timedelta

import pytest
from django.utils import timezone

from foodrisk.models import Alert, Revision
from tests.support import send
from tests.web.reading import HEADER, SURVEY, words


@pytest.fixture
def alert(db):
    send(SURVEY)
    return Alert.objects.get(sample__code="A2")


def failing(count, day="2020-01-01", prefix="H"):
    return HEADER + "".join(f"{prefix}{n},{day},wheat flour,,,,0.9,0.01\n" for n in range(count))


def test_loaded_history_does_not_bury_this_weeks_alert(as_viewer):
    send(failing(1, timezone.localdate() - timedelta(days=2), "NEW"))
    send(failing(60))
    groups = as_viewer.get("/alerts/").context["groups"]
    assert [(title, alerts[0].facts["sample"][:1], len(alerts)) for title, alerts in groups] == [
        ("Exceedances: a legal limit was broken", "N", 1),
        ("Exceedances from loaded history", "H", 49),
    ]


def test_an_exceedance_cites_its_file_row_and_edition(as_viewer, alert):
    text = words(as_viewer.get(f"/alerts/{alert.pk}/"))
    assert "Pb is 0.3 mg/kg against a limit of 0.2 mg/kg (GB 2762-2022)" in text
    assert f"file.csv · Rows 3 SHA-256 {alert.sample.readings.first().upload.sha256}" in text
    assert "1 other sample from this producer fails." in text


def test_an_inspector_assigns_then_closes_an_alert(as_inspector, inspector, alert):
    address = f"/alerts/{alert.pk}/"
    as_inspector.post(address, {"version": 0, "status": "acknowledged", "assignee": inspector.pk, "due": "2024-02-01"})
    assert list(as_inspector.get("/alerts/?view=overdue").context["page"]) == [alert]
    text = words(
        as_inspector.post(address, {"version": 1, "resolution": "confirmed", "comment": "Recalled"}, follow=True)
    )
    assert "Closed Confirmed Recalled inspector" in text
    alert.refresh_from_db()
    assert (alert.status, alert.resolution, alert.assignee) == ("closed", "confirmed", inspector)


def test_the_second_of_two_reviewers_is_refused_and_keeps_their_words(as_inspector, as_admin, alert):
    address = f"/alerts/{alert.pk}/"
    as_admin.post(address, {"version": 0, "resolution": "confirmed"})
    second = as_inspector.post(address, {"version": 0, "resolution": "data_error", "comment": "Wrong unit, I think"})
    assert second.status_code == 409
    assert "Someone else changed this first" in words(second)
    assert "Wrong unit, I think" in words(second)
    assert Alert.objects.get(pk=alert.pk).resolution == "confirmed"


def test_a_comment_from_an_old_page_leaves_a_newer_assignment_alone(as_inspector, as_admin, admin, alert):
    address = f"/alerts/{alert.pk}/"
    as_admin.post(address, {"version": 0, "assignee": admin.pk})
    as_inspector.post(address, {"version": 0, "assignee": "", "initial-assignee": "", "comment": "Seen"})
    alert.refresh_from_db()
    assert (alert.assignee, alert.history.first().reason) == (admin, "Seen")


def test_reviewing_a_whole_list_spares_alerts_that_arrived_since_it_was_drawn(as_inspector):
    send(failing(60))
    revision = Revision.latest()
    send(failing(1, prefix="LATE"))
    review = {"everything": "on", "revision": revision, "resolution": "confirmed"}
    assert "60 alerts were updated." in words(as_inspector.post("/alerts/review/?legal=true", review, follow=True))
    assert Alert.objects.get(status="open").facts["sample"] == "LATE0"


def test_a_bulk_review_touches_only_the_ticked_alerts(as_inspector, alert):
    as_inspector.post("/alerts/review/", {"alerts": [f"{alert.pk}:0"], "revision": 0, "status": "acknowledged"})
    assert dict(Alert.objects.values_list("sample__code", "status")) == {"A2": "acknowledged", "A4": "open"}
