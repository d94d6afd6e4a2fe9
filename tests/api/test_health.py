from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from foodrisk.actions.keys import create_key, revoke_key
from foodrisk.models import Job, Worker
from foodrisk.queries import readiness
from tests.support import send

pytestmark = pytest.mark.django_db


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.fixture
def staffed():
    Worker.objects.create(name="1:all@here", queues=list(Job.QUEUES))
    Worker.objects.create(name="2:scheduler@here", queues=["scheduler"])


def test_healthz_answers_a_stranger_without_touching_the_database(client, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert client.get("/healthz").content == b"ok"


@pytest.mark.parametrize("path", ["/readyz", "/metrics"])
def test_the_state_is_told_only_to_users_and_unlimited_keys(client, viewer, staffed, path):
    key, secret = create_key(actor=None, name="monitoring", scope="read")
    limited = create_key(actor=None, name="one dataset", scope="write", datasets=["survey"])[1]
    assert client.get(path).status_code == 401
    assert client.get(path, headers=bearer("frk_wrong")).status_code == 401
    assert client.get(path, headers=bearer(limited)).status_code == 403
    assert client.get(path, headers=bearer(secret)).status_code == 200
    revoke_key(actor=None, key=key)
    assert client.get(path, headers=bearer(secret)).status_code == 401
    client.force_login(viewer)
    assert client.get(path).status_code == 200


def test_readiness_names_a_silent_worker_and_an_absent_broker(api, staffed, monkeypatch):
    def failing():
        response = api.get("/readyz")
        assert response.status_code == 503
        return [name for name, passed in response.json()["checks"].items() if not passed]

    Worker.objects.filter(name__contains="scheduler").update(seen_at=timezone.now() - timedelta(seconds=31))
    assert failing() == ["scheduler"]
    monkeypatch.setattr(readiness, "broker_answers", lambda: False)
    assert failing() == ["broker", "scheduler"]


def test_metrics_count_what_is_stored_and_waiting(api, staffed):
    send("sample_id,date,food,Cd (mg/kg)\nA,2024-03-01,wheat,0.5\nB,2024-03-01,wheat,0.01\n")
    Job.objects.create(kind="train", created_at=timezone.now() - timedelta(minutes=10))
    api.get("/api/v1/uploads/123456/")
    families = text_string_to_metric_families(api.get("/metrics").text)
    values = {(sample.name, *sample.labels.values()): sample.value for each in families for sample in each.samples}
    assert values["foodrisk_samples",] == 2
    assert values["foodrisk_open_alerts", "exceedance"] == 1
    assert values["foodrisk_jobs", "import", "done"] == 1
    assert 600 <= values["foodrisk_queue_wait_seconds", "training"] < 900
    assert values["foodrisk_queue_wait_seconds", "verdicts"] == 0
    routes = [key[1] for key in values if key[0] == "foodrisk_request_seconds_count"]
    assert any(route.startswith("/api/v1/uploads/") for route in routes)
    assert not any("123456" in route for route in routes)
