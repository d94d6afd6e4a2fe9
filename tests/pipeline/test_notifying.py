import json
import logging
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.utils import timezone

from foodrisk.actions.casework import review_alerts
from foodrisk.actions.notifications import queue_notifications
from foodrisk.models import Alert, AuditEntry, Dataset, Job, Upload
from foodrisk.pipeline import notifying
from foodrisk.pipeline.duty import DUTY
from tests.support import send

pytestmark = pytest.mark.django_db

SECRET = "s3cr3t-t0ken"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.awake.wait()
        self.server.calls += 1
        if self.server.status == 200:
            self.server.taken.append(message)
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hooks(settings, monkeypatch):
    """Two webhooks on this machine, which are the only targets."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Hook) for _ in range(2)]
    for server in servers:
        server.status, server.taken, server.calls, server.awake = 200, [], 0, threading.Event()
        server.awake.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    settings.NOTIFY_URLS = [f"json://user:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}" for server in servers]
    settings.PUBLIC_URL = "https://foodrisk.example"
    yield servers
    for server in servers:
        server.awake.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def wait(monkeypatch):
    """Let some minutes pass, with the scheduler and a worker doing what is due every half minute."""
    now, passed = timezone.now, [timedelta()]
    monkeypatch.setattr(timezone, "now", lambda: now() + passed[0])

    def wait(minutes):
        for _ in range(int(2 * minutes)):
            passed[0] += timedelta(seconds=30)
            queue_notifications()
            for job in Job.objects.filter(kind="notify", status="queued", wake_at__lte=timezone.now()):
                DUTY.run(job.pk)

    return wait


def fail(*codes, dataset="survey", days_ago=1):
    day = timezone.localdate() - timedelta(days=days_ago)
    send("\n".join(["sample_id,date,food,Cd (mg/kg)", *(f"{code},{day},rice,0.9" for code in codes)]), dataset)


def test_new_alerts_reach_each_target_once_in_one_message_with_links(hooks, wait):
    fail("first-lot")
    queue_notifications()
    fail("second-lot")
    wait(3)
    for hook in hooks:
        [message] = hook.taken
        assert "Exceedances: 2" in message["title"] and "first-lot" in message["message"]
        assert all(f"https://foodrisk.example/alerts/{a.pk}/" in message["message"] for a in Alert.objects.all())


def test_history_simulated_data_and_closed_alerts_are_not_announced(hooks, wait):
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    fail("simulated", dataset="demo")
    fail("old", days_ago=400)
    fail("settled")
    settled = Alert.objects.get(sample__code="settled")
    review_alerts(actor=None, seen={settled.pk: 0}, status="closed", resolution="confirmed")
    wait(10)
    assert Alert.objects.count() == 3 and [hook.calls for hook in hooks] == [0, 0]


def test_an_outage_of_two_hours_loses_nothing_and_repeats_nothing(hooks, wait, caplog):
    caplog.set_level(logging.INFO)
    down, up = hooks
    down.status = 503
    fail("first-lot")
    wait(60)
    fail("second-lot")
    wait(60)
    waiting = Job.objects.get(kind="notify", status="queued")
    assert "json 1" in waiting.message and down.calls < 20
    down.status = 200
    wait(30)
    [message] = down.taken
    assert "first-lot" in message["message"] and "second-lot" in message["message"]
    assert [("first-lot" in m["message"], "second-lot" in m["message"]) for m in up.taken] == [
        (True, False),
        (False, True),
    ]
    assert "json 1" in caplog.text
    assert SECRET not in caplog.text + str([list(model.objects.values()) for model in (Job, AuditEntry)])


def test_what_waited_for_a_mistyped_address_arrives_once_it_is_mended(hooks, wait, settings, caplog):
    right = settings.NOTIFY_URLS[:1]
    settings.NOTIFY_URLS = [f"{right[0]}?method=NONSENSE"]
    fail("first-lot")
    wait(2)
    assert "invalid address" in caplog.text and SECRET not in caplog.text
    settings.NOTIFY_URLS = right
    wait(10)
    assert len(hooks[0].taken) == 1


def test_a_target_that_hangs_is_given_up_for_now_and_the_other_is_told(hooks, wait, monkeypatch):
    monkeypatch.setattr(notifying, "TIMEOUT_SECONDS", 2)
    hooks[0].awake.clear()
    fail("first-lot")
    wait(1)
    assert sorted(Job.objects.filter(kind="notify").values_list("status", flat=True)) == ["done", "queued"]
    assert len(hooks[1].taken) == 1


def test_a_running_import_is_waited_for_but_not_for_ever(hooks, wait):
    fail("first-lot")
    Upload.objects.update(status="running")
    wait(4)
    assert hooks[0].calls == 0
    wait(3)
    assert hooks[0].calls == 1


def test_a_flood_is_one_message_that_fits_the_service_and_counts_the_rest(hooks, wait, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 2048)
    fail(*(f"样品-{number}" for number in range(300)))
    wait(2)
    [message] = hooks[0].taken
    listed = message["message"].count("样品")
    assert 5 < listed < 20 and f"More alerts: {300 - listed}." in message["message"]
    assert len((message["title"] + message["message"]).encode()) <= 2048
