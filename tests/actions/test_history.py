"""What a second file does to what the first one stored."""

import pytest

from foodrisk.actions.ledger import ActionError
from foodrisk.actions.uploads import correct_reading, withdraw_upload
from foodrisk.models import Alert, AuditEntry, Reading, Sample
from tests.support import run_jobs, send

pytestmark = pytest.mark.django_db


def one(cd="", pb="", *, day="2024-03-01", food="wheat flour", region="", made=""):
    header = "sample_id,date,production_date,food,region,Cd (mg/kg),Pb (mg/kg)"
    return f"{header}\nA,{day},{made},{food},{region},{cd},{pb}\n"


def history():
    return list(Reading.objects.order_by("id").values_list("hazard", "value", "state"))


def counted(upload):
    return {
        name: n for name in ("new", "unchanged", "conflicting", "superseding", "rejected") if (n := upload.counts[name])
    }


def withdraw(upload, actor=None):
    withdraw_upload(actor=actor, upload=upload, reason="Wrong file")
    run_jobs()


def test_the_same_file_twice_adds_nothing():
    send(one("0.2", "0.01"))
    assert counted(send(one("0.2", "0.01"))) == {"unchanged": 2}
    assert history() == [("Cd", "0.2", "current"), ("Pb", "0.01", "current")]
    assert Alert.objects.count() == 1


def test_further_hazards_join_the_sample_and_its_one_alert():
    send(one(cd="0.2"))
    assert counted(send(one(cd="0.20", pb="0.9", region="Henan"))) == {"new": 1, "unchanged": 1}
    sample = Sample.objects.get()
    assert (sample.verdict, sample.judged, sample.reading_count, sample.region) == ("fail", 2, 2, "Henan")
    assert Alert.objects.get().hazards == ["Pb", "Cd"]


def test_a_different_value_is_a_conflict_and_the_sample_stops_passing():
    send(one("0.05"))
    assert counted(send(one("0.06"))) == {"conflicting": 1}
    assert history() == [("Cd", "0.05", "conflict"), ("Cd", "0.06", "conflict")]
    assert (Sample.objects.get().verdict, Alert.objects.count()) == ("indeterminate", 0)


@pytest.mark.parametrize("values", [("0.05", "0.5"), ("0.5", "0.05")])
def test_a_conflict_raises_the_alert_whichever_value_fails(values):
    for value in values:
        send(one(value))
    assert (Sample.objects.get().verdict, Alert.objects.get().status) == ("fail", "open")


def test_a_correction_supersedes_and_records_who_and_why(inspector):
    send(one("0.5", "0.01"))
    correction = send(one("0.05", "0.01"), actor=inspector, correction="Decimal point slipped")
    assert counted(correction) == {"superseding": 1, "unchanged": 1}
    assert [row for row in history() if row[0] == "Cd"] == [("Cd", "0.5", "superseded"), ("Cd", "0.05", "current")]
    assert (Sample.objects.get().verdict, Alert.objects.get().status) == ("pass", "lapsed")
    change = Sample.objects.get().history.get()
    assert (change.user, change.reason) == (inspector, "Decimal point slipped")
    assert change.details["fields"] == {"verdict": ["fail", "pass"]}


def test_an_unreadable_correction_does_not_wipe_out_a_failure():
    send(one("0.5"))
    assert counted(send(one("0.o5"), correction="Retest")) == {"conflicting": 1}
    assert (Sample.objects.get().verdict, Alert.objects.get().status) == ("fail", "open")


def test_a_correction_can_be_corrected_back():
    send(one("0.5"))
    for value in ("0.05", "0.5", "0.05"):
        send(one(value), correction="Checked again")
        assert Reading.objects.standing().get().value == value


def test_a_typed_value_settles_a_conflict(inspector):
    send(one("0.05"))
    send(one("0.5"))
    correct_reading(actor=inspector, sample=Sample.objects.get(), hazard="Cd", result="0.05", reason="Report seen")
    run_jobs()
    assert [state for *_, state in history()] == ["superseded", "superseded", "current"]
    assert (Sample.objects.get().verdict, Sample.objects.get().food_name) == ("pass", "wheat flour")


def test_an_old_file_sent_again_does_not_undo_a_correction():
    send(one("0.5"))
    send(one("0.05"), correction="Retest")
    assert counted(send(one("0.5", region="Henan"))) == {"unchanged": 1}
    assert Sample.objects.get().verdict == "pass"


@pytest.mark.parametrize("other", [{"day": "2024-04-09"}, {"food": "rice"}])
def test_a_reused_id_is_rejected_instead_of_joined(other):
    send(one("0.05"))
    upload = send(one(pb="0.9", **other))
    assert counted(upload) == {"rejected": 1}
    assert (upload.problems[0]["code"], upload.problems[0]["row"]) == ("sample_clash", 2)
    assert history() == [("Cd", "0.05", "current")]


def test_a_production_date_that_arrives_later_chooses_the_edition_until_it_is_withdrawn():
    rows = "sample_id,date,production_date,food,BaP (ug/kg)\nA,2023-08-10,{},wheat flour,3.1\n"
    send(rows.format(""))
    assert Sample.objects.get().verdict == "fail"
    dated = send(rows.format("2023-05-02"))
    assert (Reading.objects.standing().get().standard, Alert.objects.get().status) == ("GB 2762-2017", "lapsed")
    withdraw(dated)
    assert (Sample.objects.get().production_date, Alert.objects.get().status) == (None, "open")


def test_withdrawing_keeps_the_history_and_lapses_the_alert(inspector):
    withdraw(send(one("0.5")), inspector)
    assert history() == [("Cd", "0.5", "withdrawn")]
    assert (Sample.objects.standing().count(), Alert.objects.get().status) == (0, "lapsed")
    entry = AuditEntry.objects.get(action="upload.withdrawn")
    assert (entry.user, entry.reason) == (inspector, "Wrong file")


def test_a_reading_that_another_file_also_reported_survives_a_withdrawal():
    first = send(one("0.5", "0.01"))
    send(one("0.5"))
    withdraw(first)
    assert list(Reading.objects.standing().values_list("hazard", "value")) == [("Cd", "0.5")]
    assert Alert.objects.get().status == "open"


def test_withdrawing_a_correction_restores_the_value_before_it():
    send(one("0.5"))
    withdraw(send(one("0.05", food="wheat"), correction="Retest"))
    sample = Sample.objects.get()
    assert (sample.verdict, sample.food, Alert.objects.get().status) == ("fail", "wheat_flour", "open")


def test_a_file_sent_twice_is_withdrawn_together_and_can_be_sent_again():
    first, second = send(one("0.5")), send(one("0.5"))
    withdraw(second)
    first.refresh_from_db()
    assert (first.status, Sample.objects.standing().count()) == ("withdrawn", 0)
    assert counted(send(one("0.5"))) == {"new": 1}
    assert Alert.objects.get().status == "open"


def test_a_withdrawn_id_is_free_for_the_right_details():
    withdraw(send(one("0.15", region="Henan")))
    send(one("0.15", day="2024-04-09", food="rice"))
    sample = Sample.objects.standing().get()
    assert (sample.food, str(sample.date), sample.region, sample.verdict) == ("rice", "2024-04-09", "", "pass")


def test_a_decision_survives_a_withdrawal_and_the_same_failure_again():
    upload = send(one("0.5"))
    Alert.objects.update(status="closed", resolution="confirmed", reviewed=True)
    withdraw(upload)
    assert Alert.objects.values_list("status", "resolution", "standing").get() == ("closed", "confirmed", False)
    send(one("0.5"))
    assert Alert.objects.values_list("status", "resolution", "standing").get() == ("closed", "confirmed", True)


def test_a_closed_alert_reopens_when_another_hazard_fails():
    send(one("0.5"))
    Alert.objects.update(status="closed", resolution="data_error", reviewed=True)
    send(one(pb="0.9"))
    assert Alert.objects.get().status == "open"


def test_a_withdrawal_needs_a_reason():
    with pytest.raises(ActionError, match="reason"):
        withdraw_upload(actor=None, upload=send(one("0.5")), reason=" ")
