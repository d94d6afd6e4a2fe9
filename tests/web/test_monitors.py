from datetime import timedelta

import plotly.graph_objects as go
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from foodrisk.actions.casework import review_alerts
from foodrisk.actions.monitors import create_monitor
from foodrisk.charts.monitoring import scores_chart
from foodrisk.models import Job, Monitor, Worker
from tests.support import as_csv, flour_table, run_jobs, send
from tests.web.reading import SURVEY, figures, words

NEW = {"food": "wheat_flour", "detector": "mstuad"}


@pytest.fixture
def monitor(db):
    """Trained on an ordinary year, after which Cd stepped up."""
    table = flour_table(400, shift=range(340, 365))
    send(as_csv(table[:300]))
    run_jobs()
    send(as_csv(table[300:]))
    run_jobs()
    return Monitor.objects.get()


def test_an_inspector_narrows_a_monitor_and_is_told_that_it_lacks_history(as_inspector):
    send(SURVEY)
    made = as_inspector.post(
        "/monitors/new/?dataset=survey", NEW | {"region": "North", "detector": "msdg"}, follow=True
    )
    assert "Wheat flour · North · survey Too little history" in words(made)
    assert "at 200 samples, and this series has 3" in words(made)
    assert Monitor.objects.get().detector == "msdg"


@pytest.mark.parametrize(
    ("wrong", "said"),
    [({"producer": "Mill Z"}, "No market sample"), ({"food": "unlisted"}, "valid choice"), ({}, "already a monitor")],
)
def test_a_monitor_of_nothing_or_of_a_watched_series_is_refused(as_inspector, wrong, said):
    create_monitor(actor=None, dataset=send(SURVEY).dataset, food="wheat_flour")
    assert said in words(as_inspector.post("/monitors/new/?dataset=survey", NEW | wrong))
    assert Monitor.objects.count() == 1


def test_with_no_data_the_pages_say_what_to_do(as_inspector):
    assert "Upload a file" in words(as_inspector.get("/monitors/"))
    assert "Upload a file first" in words(as_inspector.get("/monitors/new/", follow=True))


def test_training_shows_its_progress_and_can_be_cancelled(as_inspector):
    send(as_csv(flour_table(220)))
    job = Job.objects.get(kind="train")
    address = f"/monitors/{job.monitor_id}/"
    assert "No worker is answering" in words(as_inspector.get(address))
    Worker.objects.create(name="worker", queues=["training"])
    Job.objects.filter(pk=job.pk).update(status="running", progress=0.4)
    assert 'aria-valuenow="40"' in as_inspector.get(f"{address}work/").text
    assert "already being trained" in words(as_inspector.post(f"{address}search/", follow=True))
    assert "has no model" in words(as_inspector.post(f"{address}jobs/{job.pk}/cancel/", follow=True))
    assert as_inspector.get(f"{address}work/")["HX-Refresh"] == "true"
    as_inspector.post(f"{address}search/")
    assert Job.objects.get(status="queued").kind == "tune"


def test_a_failed_training_gives_its_cause(as_inspector):
    monitor = create_monitor(actor=None, dataset=send(SURVEY).dataset, food="wheat_flour")
    as_inspector.post(f"/monitors/{monitor.pk}/train/")
    run_jobs()
    for address in ("/monitors/", f"/monitors/{monitor.pk}/"):
        assert "samples with results, and this series has 4" in words(as_inspector.get(address))


def test_a_previewed_setting_changes_nothing_and_then_raises_what_it_showed(as_inspector, monitor):
    address = f"/monitors/{monitor.pk}/"
    preview = as_inspector.get(address, {"rate": 24})
    shaded = [s for s in go.Figure(figures(preview)[0]).layout.shapes if s.type == "rect"]
    assert Monitor.objects.get().alerts_per_year == 4
    as_inspector.post(f"{address}settings/", {"alerts_per_year": 24})
    run_jobs()
    assert monitor.alerts.filter(standing=True).count() == len(shaded) > 0
    assert "valid choice" in words(as_inspector.post(f"{address}settings/", {"alerts_per_year": 5}, follow=True))


def test_a_candidate_is_compared_activated_and_rolled_back_and_decisions_stay(as_inspector, inspector, monitor):
    address, first = f"/monitors/{monitor.pk}/", monitor.active_model_id
    shift = monitor.alerts.filter(start__lte="2024-12-20", end__gte="2024-12-20").get()
    review_alerts(actor=inspector, seen={shift.pk: 0}, status="closed", resolution="confirmed")
    as_inspector.post(f"{address}train/")
    run_jobs()
    second, text = monitor.trained_models.first().pk, words(as_inspector.get(address))
    for said in (f"Candidate (model {second})", f"Active at the time (model {first})", "Baseline", "1 confirmed of 1"):
        assert said in text
    assert "A newer model is ready" in words(as_inspector.get("/monitors/"))

    for model in (second, first):
        waiting = as_inspector.post(f"{address}models/{model}/activate/", follow=True)
        assert not figures(waiting), "One model's scores must not be drawn against another's threshold"
        run_jobs()
        assert set(monitor.scores.values_list("model", flat=True)) == {model}
    assert monitor.alerts.get(pk=shift.pk).resolution == "confirmed"


def test_a_monitor_says_what_it_cannot_see(as_inspector, as_viewer, monitor):
    address = f"/monitors/{monitor.pk}/"
    assert "No recent data. The newest sample is from 2025-02-03" in words(as_viewer.get(address))
    start = timezone.localdate() - timedelta(days=40)
    later = flour_table(40, start=start).assign(**{"sample_id": [f"L{n}" for n in range(40)], "Hg (mg/kg)": 0.004})
    later.loc[0, "OTA (ug/kg)"] = 1.0
    send(as_csv(later))
    Job.objects.filter(status="queued").update(status="failed", failure={"code": "out_of_memory"})
    text = words(as_viewer.get(address))
    assert "No recent data" not in text
    for said in ("cannot score", "ran out of memory", "never saw Hg,", "does not watch OTA:"):
        assert said in text
    assert "csrfmiddlewaretoken" not in as_viewer.get(address, {"rate": 1}).text.partition("<main")[2]
    as_inspector.post(f"{address}jobs/{Job.objects.get(status='failed').pk}/retry/")
    run_jobs()
    assert "Watching" in words(as_viewer.get("/monitors/"))


def test_the_schedule_and_the_detector_are_saved_and_recorded(as_inspector):
    monitor = create_monitor(actor=None, dataset=send(SURVEY).dataset, food="wheat_flour")
    address = f"/monitors/{monitor.pk}/settings/"
    saved = as_inspector.post(address, {"detector": "mstuad-paper", "retrain_days": 30}, follow=True)
    assert "Detector: MSTUAD as published · Days between trainings: 30" in words(saved)
    as_inspector.post(address, {"detector": "mstuad-paper", "retrain_days": ""})
    assert Monitor.objects.values_list("detector", "retrain_days").get() == ("mstuad-paper", None)


def test_more_monitors_take_no_more_queries(as_viewer):
    dataset, counts = send(SURVEY).dataset, []
    for region in ("North", "South", "East"):
        create_monitor(actor=None, dataset=dataset, food="wheat_flour", region=region)
        as_viewer.get("/monitors/")
        with CaptureQueriesContext(connection) as captured:
            as_viewer.get("/monitors/")
        counts.append(len(captured))
    assert len(set(counts)) == 1


@pytest.mark.parametrize("values", [[-9, -8, -7], [-9, -8, 4000], [-2, -2, -2]])
def test_the_chart_keeps_a_negative_threshold_in_view_and_the_true_scores_in_its_table(values):
    days = [timezone.localdate() + timedelta(days=n) for n in range(3)]
    chart = scores_chart(list(zip(days, values, strict=True)), -2, [], str)
    low, high = go.Figure(chart.figure).layout.yaxis.range
    assert low < min(values) <= -2 < high < 100
    assert float(chart.rows[0][1]) == values[-1]


def test_the_line_of_scores_stops_where_there_were_no_samples():
    days = [timezone.localdate() + timedelta(days=n) for n in (0, 1, 200, 201)]
    chart = scores_chart([(day, 1.0) for day in days], 2, [], str)
    assert go.Figure(chart.figure).data[0].y == (1, 1, None, 1, 1)
