"""Real processes are broken in the middle of their work, on both set-ups, and nothing is lost or doubled."""

import signal
from contextlib import contextmanager
from functools import cache

import kombu

from foodrisk.celery import RUN_JOB, app
from tests.server import wait_for
from tests.system.outcomes import findings, records, records_of_first, survey
from tests.system.traps import PART_SAMPLES

MID_WORK = {"import": "import-committing", "train": "train-reporting", "score": "score-committing"}


@cache
def undisturbed(deployment):
    deployment.post_file(survey(), "undisturbed")
    deployment.wait_until_idle()
    return findings(deployment, "undisturbed")


def assert_whole(deployment, dataset):
    deployment.wait_until_idle()
    assert records(deployment, dataset) == records_of_first(300)
    assert findings(deployment, dataset) == undisturbed(deployment)


def latest_job(deployment, kind, columns="status, attempts"):
    return deployment.query(f"SELECT {columns} FROM foodrisk_job WHERE kind = '{kind}' ORDER BY id DESC LIMIT 1")[0]


def held_mid_work(deployment, kind, dataset):
    """The worker, once the committed rows prove that it has begun this job and not finished it."""
    held = deployment.held_at(MID_WORK[kind])
    assert latest_job(deployment, kind) == ("running", 1)
    if kind == "import":
        assert records(deployment, dataset) == records_of_first(PART_SAMPLES)
    elif kind == "train":
        assert 0 < latest_job(deployment, kind, "progress")[0] < 1
    else:
        assert findings(deployment, dataset) == {"models": 1, "scores": [], "alerts": []}
    return held


def test_an_upload_becomes_verdicts_scores_and_alerts(deployment):
    found = undisturbed(deployment)
    assert records(deployment, "undisturbed") == records_of_first(300)
    assert (found["models"], len(found["scores"])) == (1, 300)
    alerts = deployment.results("alerts/", dataset="undisturbed", date_from="2024-09-22", date_to="2024-10-06")
    assert "Cd" in [alert["hazards"][0] for alert in alerts]


def test_a_worker_is_killed_while_importing_then_training_then_scoring(deployment):
    deployment.set_traps(*MID_WORK.values())
    upload = deployment.post_file(survey(), "worker-killed")
    for kind in MID_WORK:
        held = held_mid_work(deployment, kind, "worker-killed")
        deployment.signal_worker(held, signal.SIGKILL)
        held.release()
    deployment.wait_until_idle()
    assert [latest_job(deployment, kind) for kind in MID_WORK] == [("done", 2)] * 3
    assert deployment.finished(upload)["counts"]["new"] == 1200
    assert_whole(deployment, "worker-killed")


def test_the_whole_server_is_killed_while_importing_then_training_then_scoring(deployment):
    deployment.set_traps(*MID_WORK.values())
    deployment.post_file(survey(), "server-killed")
    for kind in MID_WORK:
        held = held_mid_work(deployment, kind, "server-killed")
        deployment.kill_all()
        held.release()
        deployment.start()
    deployment.wait_until_idle()
    assert [latest_job(deployment, kind) for kind in MID_WORK] == [("done", 2)] * 3
    assert_whole(deployment, "server-killed")


def test_training_delays_no_verdict_and_a_stopped_worker_hands_its_job_back(deployment):
    deployment.set_traps("train-reporting")
    deployment.post_file(survey(), "stopped")
    held = held_mid_work(deployment, "train", "stopped")
    assert deployment.finished(deployment.post_file(survey(slice(20)), "beside-training"))["status"] == "done"
    assert latest_job(deployment, "train") == ("running", 1)

    deployment.signal_worker(held, signal.SIGTERM)
    deployment.wait_until_idle()
    # A job that had waited out the stall time would be on its second attempt.
    assert latest_job(deployment, "train") == ("done", 1)
    assert_whole(deployment, "stopped")


def test_a_file_sent_while_the_broker_is_away_is_imported_when_it_returns(deployment):
    deployment.wait_until_ready()
    with deployment.broker_away():
        deployment.post_file(survey(), "broker-away")
        assert latest_job(deployment, "import") == ("queued", 0)
    assert_whole(deployment, "broker-away")


def test_a_damaged_embedded_broker_is_replaced_and_its_waiting_job_is_done(embedded):
    embedded.set_traps("import-reporting")
    embedded.post_file(survey(slice(150)), "broker-damaged")
    held = embedded.held_at("import-reporting")
    embedded.stop()
    held.release()
    assert latest_job(embedded, "import") == ("queued", 0)
    for file in embedded.folder.glob("data/broker.sqlite3*"):
        file.write_bytes(b"not a database" * 1000)
    embedded.start()
    embedded.wait_until_idle()
    assert records(embedded, "broker-damaged") == records_of_first(150)


def test_a_task_delivered_again_during_and_after_its_run_is_done_once(deployment):
    def deliver_again():
        with kombu.Connection(deployment.broker_url) as broker:
            app.send_task(RUN_JOB, [job], queue="verdicts", connection=broker)
        # The queue is in order, so once this file is done, the message before it has been dealt with.
        assert deployment.finished(deployment.post_file(survey(slice(5)), "marker"))["status"] == "done"

    deployment.set_traps("import-reporting")
    upload = deployment.post_file(survey(slice(150)), "delivered-twice")
    held = deployment.held_at("import-reporting")
    [job] = latest_job(deployment, "import", "id")
    with deployment.second_verdicts_worker():
        deliver_again()
        assert records(deployment, "delivered-twice") == records_of_first(PART_SAMPLES)
    held.release()
    deployment.finished(upload)
    deliver_again()
    assert deployment.query(f"SELECT status, attempts FROM foodrisk_job WHERE id = {job}") == [("done", 1)]
    assert records(deployment, "delivered-twice") == records_of_first(150)


def test_two_overlapping_files_imported_at_once_store_each_sample_once(deployment):
    with deployment.second_verdicts_worker():
        deployment.set_traps("import-reporting")
        uploads = [deployment.post_file(survey(slice(170)), "overlapping")]
        first = deployment.held_at("import-reporting")
        deployment.set_traps("import-reporting")
        uploads.append(deployment.post_file(survey(slice(10, 190)), "overlapping"))
        second = deployment.held_at("import-reporting", besides=first.file)
        first.release()
        second.release()
        counts = [deployment.finished(upload)["counts"] for upload in uploads]
    assert records(deployment, "overlapping") == records_of_first(190)
    assert [sum(count[name] for count in counts) for name in ("new", "unchanged")] == [190 * 4, 160 * 4]


@contextmanager
def unwritable(folder):
    """A file in the folder's place stops even root."""
    folder.mkdir(parents=True, exist_ok=True)
    aside = folder.rename(folder.with_suffix(".aside"))
    folder.touch()
    try:
        yield
    finally:
        folder.unlink()
        aside.rename(folder)


def test_a_failed_write_to_storage_refuses_an_upload_and_only_delays_a_model(deployment):
    uploads = deployment.query("SELECT id FROM foodrisk_upload")
    with unwritable(deployment.files / "uploads"):
        form = {"data": {"dataset": "storage-failed"}, "files": {"file": ("file.csv", survey())}}
        refusal = deployment.api.post(f"{deployment.url}/api/v1/uploads/", **form)
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "storage_unavailable")
    assert deployment.query("SELECT id FROM foodrisk_upload") == uploads

    with unwritable(deployment.files / "models"):
        deployment.finished(deployment.post_file(survey(), "storage-failed"))
        wait_for(lambda: "crashed" in str(latest_job(deployment, "train", "failure")))
        assert findings(deployment, "storage-failed")["models"] == 0
    assert_whole(deployment, "storage-failed")


def test_a_database_restart_in_the_middle_of_an_import_loses_nothing(services):
    services.set_traps("import-committing")
    services.post_file(survey(slice(150)), "database-restarted")
    held = held_mid_work(services, "import", "database-restarted")
    services.postgres.stop()
    try:
        held.release()
        assert services.readiness() == {"ready": False, "checks": {"database": False}}
    finally:
        services.postgres.start()
    services.wait_until_idle()
    services.wait_until_ready()
    assert records(services, "database-restarted") == records_of_first(150)
