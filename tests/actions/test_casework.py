from datetime import date

import pytest

from foodrisk.actions.casework import review_alerts
from foodrisk.actions.ledger import ActionError
from foodrisk.models import Alert, AuditEntry, Revision
from tests.support import send


@pytest.fixture
def alerts(db):
    send("sample_id,date,food,Pb (mg/kg)\nA,2024-01-01,rice,0.5\nB,2024-01-02,rice,0.6\n")
    return list(Alert.objects.order_by("end"))


def seen(*alerts):
    return {alert.pk: alert.version for alert in alerts}


def test_each_step_is_recorded_and_the_comment_goes_with_the_decision(inspector, alerts):
    review = {"assignee": inspector, "due": date(2024, 2, 1), "status": "closed", "resolution": "confirmed"}
    assert review_alerts(actor=inspector, seen=seen(alerts[0]), comment=" Recalled ", **review) == 1
    assert list(alerts[0].history.order_by("id").values_list("action", "details", "reason", "user")) == [
        ("alert.assigned", {"assignee": "inspector"}, "", inspector.pk),
        ("alert.due_set", {"due": "2024-02-01"}, "", inspector.pk),
        ("alert.closed", {"resolution": "confirmed"}, "Recalled", inspector.pk),
    ]
    alerts[0].refresh_from_db()
    assert (alerts[0].version, alerts[0].revision) == (1, Revision.latest())


def test_one_stale_alert_stops_a_whole_bulk_review(inspector, alerts):
    review_alerts(actor=inspector, seen=seen(alerts[1]), comment="Mine")
    with pytest.raises(ActionError, match="Someone else"):
        review_alerts(actor=inspector, seen=seen(*alerts), status="acknowledged")
    assert set(Alert.objects.values_list("status", flat=True)) == {"open"}


def test_an_exceedance_is_not_closed_from_a_page_that_lacks_its_newest_failure(inspector, alerts):
    send("sample_id,date,food,Cd (mg/kg)\nA,2024-01-01,rice,0.9\nB,2024-01-02,rice,0.01\n")
    dismissal = {"status": "closed", "resolution": "data_error", "comment": "Pb was mistyped"}
    with pytest.raises(ActionError, match="Someone else"):
        review_alerts(actor=inspector, seen=seen(alerts[0]), **dismissal)
    assert Alert.objects.values_list("status", "reviewed").get(pk=alerts[0].pk) == ("open", False)
    assert review_alerts(actor=inspector, seen=seen(alerts[1]), **dismissal) == 1


def test_a_decision_changes_only_by_reopening(inspector, alerts):
    pk = alerts[0].pk
    review_alerts(actor=inspector, seen={pk: 0}, status="closed", resolution="confirmed")
    review_alerts(actor=inspector, seen={pk: 1}, status="closed", resolution="data_error", comment="No")
    assert Alert.objects.get(pk=pk).resolution == "confirmed"
    review_alerts(actor=inspector, seen={pk: 2}, status="open")
    assert Alert.objects.values_list("status", "resolution").get(pk=pk) == ("open", "")


def test_a_review_that_changes_nothing_leaves_no_trace(inspector, alerts):
    assert review_alerts(actor=inspector, seen=seen(*alerts), assignee=None, due=None) == 0
    assert not AuditEntry.objects.filter(alert__isnull=False).exists()


def test_dismissing_an_exceedance_needs_a_reason(inspector, alerts):
    with pytest.raises(ActionError, match="why the exceedance is not confirmed"):
        review_alerts(actor=inspector, seen=seen(*alerts), status="closed", resolution="false_alarm")


def test_a_viewer_cannot_be_given_a_case(inspector, viewer, alerts):
    with pytest.raises(ActionError, match="only to an active inspector"):
        review_alerts(actor=inspector, seen=seen(*alerts), assignee=viewer)
