"""From uploads to scores and statistical alerts, with real models."""

from datetime import date, timedelta

import pytest
from django.db.models import F

from foodrisk.actions.jobs import cancel_job
from foodrisk.actions.monitors import activate_model, change_monitor, request_job, retrain_due_monitors
from foodrisk.actions.uploads import withdraw_upload
from foodrisk.models import Job, Monitor, TrainedModel
from foodrisk.pipeline import training, tuning
from foodrisk.pipeline.coupling import graph_on, pair_history
from foodrisk.pipeline.outlook import outlook
from tests.support import as_csv, flour_table, run_jobs, send

pytestmark = pytest.mark.django_db

TABLE = flour_table(760, shift=range(700, 725))
EVENT = [date(2024, 1, 1) + timedelta(days=day) for day in (700, 724)]


@pytest.fixture
def monitor():
    send(as_csv(TABLE[:600]))
    run_jobs()
    return Monitor.objects.get()


def add(rows):
    upload = send(as_csv(rows))
    run_jobs()
    return upload


def state(monitor):
    scores = list(monitor.scores.order_by("date").values_list("value", flat=True))
    return scores, list(
        monitor.alerts.filter(standing=True).order_by("start").values_list("kind", "start", "end", "hazards")
    )


def event_alert(monitor):
    return monitor.alerts.filter(standing=True, start__lte=EVENT[1], end__gte=EVENT[0]).earliest("start")


def test_a_monitor_appears_with_the_two_hundredth_sample():
    add(TABLE[:199])
    assert not Monitor.objects.exists()
    add(TABLE[199:200])
    monitor = Monitor.objects.get()
    assert (monitor.food, monitor.active_model.hazards) == ("wheat_flour", ["Pb", "Cd", "Cr", "DON"])
    assert monitor.scores.count() == 200


def test_a_later_upload_is_scored_without_retraining_and_a_legal_shift_is_named(monitor):
    add(TABLE[600:])
    assert (TrainedModel.objects.count(), monitor.scores.count()) == (1, 760)
    alert = event_alert(monitor)
    assert (alert.hazards[0], alert.facts["direction"], alert.facts["exceeded"]) == ("Cd", 1, False)
    assert alert.facts["observed"] > alert.facts["high"]
    assert alert.evidence["traces"]["Cd"]["values"][alert.evidence["last"]] in TABLE["Cd (mg/kg)"].tolist()


def test_scores_and_alerts_do_not_depend_on_how_the_files_arrived(monitor):
    for first, end in [(600, 640), (705, 712), (640, 705), (712, 713), (713, 760)]:
        add(TABLE[first:end])
    scores, alerts = state(monitor)
    for rate in (6, 4):  # Each change scores the whole series again.
        change_monitor(actor=None, monitor=monitor, alerts_per_year=rate)
        run_jobs()
    assert state(monitor) == (pytest.approx(scores, rel=1e-3, abs=1e-3), alerts)


def test_scores_and_alerts_follow_a_withdrawal(monitor):
    before = state(monitor)
    withdraw_upload(actor=None, upload=add(TABLE[600:]), reason="Wrong file")
    run_jobs()
    assert state(monitor) == (pytest.approx(before[0]), before[1])


def test_a_decision_survives_retraining_and_rolling_back(monitor):
    first = monitor.active_model
    add(TABLE[600:])
    decided = event_alert(monitor).pk
    monitor.alerts.filter(pk=decided).update(status="closed", resolution="confirmed", reviewed=True)
    request_job(actor=None, monitor=monitor)
    run_jobs()
    monitor.refresh_from_db()
    assert monitor.active_model == first
    for model in (TrainedModel.objects.latest("id"), first):
        activate_model(actor=None, model=model)
        run_jobs()
        assert set(monitor.scores.values_list("model", flat=True)) == {model.pk}
        assert monitor.alerts.values_list("resolution", "standing").get(pk=decided) == ("confirmed", True)


def days_later(days):
    Job.objects.update(created_at=F("created_at") - timedelta(days=days))
    retrain_due_monitors()
    run_jobs()
    return list(TrainedModel.objects.values_list("samples", flat=True)), Monitor.objects.get().active_model.samples


def test_an_outgrown_model_is_replaced_a_day_later_until_somebody_chooses_one(admin):
    add(TABLE[:200])
    add(TABLE[200:399])
    assert days_later(0) == ([200], 200)
    add(TABLE[399:400])
    assert days_later(0) == ([200], 200)
    assert days_later(1) == ([400, 200], 400)
    add(TABLE[400:])
    assert days_later(30) == ([400, 200], 400)
    activate_model(actor=admin, model=TrainedModel.objects.get(samples=200))
    assert days_later(30) == ([400, 200], 200)


def test_a_schedule_waits_for_its_day_and_for_new_samples_and_makes_a_candidate(monitor):
    change_monitor(actor=None, monitor=monitor, retrain_days=30)
    add(TABLE[600:610])
    assert days_later(29) == ([600], 600)
    assert days_later(1) == ([610, 600], 600)
    assert days_later(30) == ([610, 600], 600)


def test_a_cancelled_training_stops_and_stores_no_model(monkeypatch):
    send(as_csv(TABLE[:200]))
    fit = training.fit

    def cancel_then_fit(*args):
        cancel_job(actor=None, job=Job.objects.get(kind="train"))
        return fit(*args)

    monkeypatch.setattr(training, "fit", cancel_then_fit)
    run_jobs()
    assert (Job.objects.get(kind="train").status, TrainedModel.objects.count()) == ("cancelled", 0)


def test_the_graph_shows_the_planted_coupling_without_a_model():
    send(as_csv(TABLE[:300]))
    monitor = Monitor.objects.get()
    graph = graph_on(monitor, date(2024, 6, 30))
    assert (graph["samples"], graph["end"], len(graph["edges"])) == (60, "2024-06-30", 6)
    assert [(e["source"], e["target"], e["correlation"] > 0) for e in graph["edges"] if e["significant"]] == [
        ("Cr", "DON", True)
    ]
    pair = pair_history(monitor, "Cr", "DON")
    assert pair["points"][-1]["values"] == TABLE.loc[299, ["Cr (mg/kg)", "DON (ug/kg)"]].tolist()
    assert all(edge["significant"] for edge in pair["history"])


def test_the_outlook_of_the_chosen_rate_is_what_was_raised(monitor):
    add(TABLE[600:])
    rates = {each.alerts_per_year: each for each in outlook(monitor)}
    assert rates[4].episodes == [(start, end) for _, start, end, _ in state(monitor)[1]]
    assert rates[1].days_in_alert <= rates[4].days_in_alert < rates[24].days_in_alert


def test_a_damaged_model_file_scores_nothing_and_says_so(monitor):
    TrainedModel.objects.update(sha256="0" * 64)
    add(TABLE[600:])
    assert monitor.scores.count() == 600
    assert "damaged" in monitor.jobs.latest("id").message


def test_a_candidate_is_compared_on_samples_that_neither_model_was_fitted_to():
    send(as_csv(TABLE[:400]))
    run_jobs()
    add(TABLE[400:])
    monitor = Monitor.objects.get()
    monitor.alerts.filter(pk=event_alert(monitor).pk).update(status="closed", resolution="confirmed", reviewed=True)
    request_job(actor=None, monitor=monitor)
    run_jobs()
    comparison = TrainedModel.objects.latest("id").comparison
    assert (comparison["samples"], comparison["seen_by_active"], comparison["confirmed"]) == (190, 0, 1)
    assert [(row["name"], row["confirmed_caught"]) for row in comparison["rows"]] == [
        ("candidate", 1),
        ("active", 1),
        ("baseline", 1),
    ]
    assert 0 < comparison["rows"][0]["planted_caught"] <= comparison["planted"]


def test_a_search_leaves_a_candidate_with_its_settings_and_the_active_model_in_place(monitor, monkeypatch):
    monkeypatch.setattr(tuning, "TRIALS", 2)
    first = monitor.active_model
    job = request_job(actor=None, monitor=monitor, kind=Job.Kind.TUNE)
    run_jobs()
    job.refresh_from_db()
    monitor.refresh_from_db()
    assert (len(job.result["trials"]), monitor.settings, monitor.active_model) == (2, job.result["settings"], first)
    assert job.result["best"] >= job.result["default"]
    candidate = TrainedModel.objects.exclude(pk=first.pk).get()
    assert monitor.settings.items() <= candidate.settings.items()


@pytest.mark.parametrize("detector", ["msdg", "mstuad-paper"])
def test_a_monitor_can_use_another_detector(detector):
    table = TABLE[:260].copy()
    table.loc[250, "Pb (mg/kg)"] = 0.9
    send(as_csv(table[:200]))
    change_monitor(actor=None, monitor=Monitor.objects.get(), detector=detector)
    Monitor.objects.update(settings={"steps": 30, "batch": 32})
    run_jobs()
    add(table[200:])
    monitor = Monitor.objects.get()
    assert (monitor.active_model.detector, monitor.scores.count()) == (detector, 260)
    assert monitor.scores.latest("value").date >= date.fromisoformat(table["date"][250])
