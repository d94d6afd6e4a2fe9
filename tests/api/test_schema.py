"""FOODRISK_TEST_EXAMPLES=120 makes the run of Schemathesis a deep one."""

import os
import re

import pytest
import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connections
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.specs.openapi import checks

from foodrisk.api import examples
from foodrisk.api.urls import urlpatterns
from foodrisk.models import Alert, Monitor, Reading, Sample, Upload
from tests.api.calls import client_with, error, get, post, post_file, rows
from tests.support import run_jobs

pytestmark = pytest.mark.django_db

EXAMPLES = int(os.environ.get("FOODRISK_TEST_EXAMPLES", 6))
MODELS = {"uploads": Upload, "samples": Sample, "readings": Reading, "alerts": Alert, "monitors": Monitor}
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def test_the_schema_is_valid_and_has_every_endpoint(api, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    routes = {f"/api/v1/{pattern.pattern}".replace("<int:pk>", "{id}") for pattern in urlpatterns if not pattern.name}
    assert set(get(api, "schema/")["paths"]) == routes


def test_the_docs_need_a_key_or_a_session_and_load_only_our_own_files(client, viewer):
    assert error(client.get("/api/v1/schema/")) == error(client.get("/api/v1/docs/")) == (401, "unauthenticated")
    assert client.get("/api/v1/docs/", headers={"Accept": "text/html"})["Location"] == "/login/?next=/api/v1/docs/"
    client.force_login(viewer)
    page = client.get("/api/v1/docs/").text
    assert "<script>" not in page and client.get("/api/v1/schema/").status_code == 200
    for address in re.findall(r'(?:src|href)="([^"]+)"', page):
        assert address.startswith("/") and not address.startswith("//") and client.head(address).status_code == 200
    assert error(client.get("/api/v1/samples/")) == (401, "unauthenticated")


def test_the_examples_are_what_the_api_really_answers(api):
    assert post(api, "assessments/", examples.ASSESSED_SAMPLE.value).json() == examples.ASSESSMENT.value
    post(api, "uploads/", examples.BATCH.value)
    run_jobs()
    varying = dict.fromkeys(("id", "sample", "upload", "sha256", "created_at", "rate"))
    shown = {"samples/": examples.SAMPLE, "readings/": examples.READING, "alerts/": examples.ALERT}
    for found, example in [(rows(api, path)[0], example) for path, example in shown.items()] + [
        (get(api, "summary/"), examples.SUMMARY)
    ]:
        assert found.keys() == example.value.keys() and found | varying == example.value | varying
    assert post(api, f"alerts/{Alert.objects.get().pk}/review/", examples.REVIEW.value).json()["status"] == "closed"


@pytest.fixture
def application(monkeypatch):
    """As a server calls it, but keeping the connection that holds the test's transaction."""
    monkeypatch.setattr(connections["default"], "close_if_unusable_or_obsolete", lambda: None)
    return get_wsgi_application()


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(scored, application):
    client = client_with(requests_per_minute=10**6)
    post_file(client, "sample_id,date,food,Cd (mg/kg)\nA,2024-03-01,rice,0.9\nB,never,rice,?\n", dataset="flour")
    run_jobs("import")
    headers = {"Authorization": f"Bearer {client.secret}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=headers)
    answered = set()

    def check(operation, case):
        response = case.call(headers=headers)
        case.validate_response(response, checks=CHECKS)
        if response.status_code < 300:
            answered.add(operation.label)

    stored = {name: [row.pk for row in model.objects.order_by("-id")[:50]] for name, model in MODELS.items()}
    operations = [found.ok() for found in schema.get_all_operations()]
    for operation in operations:
        # Generated ids seldom exist, so stored ones stand in for them.
        ids = stored[operation.path.split("/")[3]] if "{id}" in operation.path else []
        if operation.method.upper() == "GET":
            query = {"source": "Cr", "target": "DON"} if "pair" in operation.path else {}
            for path_parameters in [{"id": pk} for pk in ids[:4]] or [None]:
                check(operation, operation.Case(path_parameters=path_parameters, query=query))

        for mode in schemathesis.GenerationMode:

            @seed(2762)
            @settings(
                max_examples=EXAMPLES,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(case=operation.as_strategy(generation_mode=mode))
            def fuzz(operation, ids, case):
                if ids and isinstance(pk := case.path_parameters["id"], int) and pk % 4 != 3:
                    case.path_parameters["id"] = ids[pk % len(ids)]
                check(operation, case)

            fuzz(operation, ids)
    assert answered >= {operation.label for operation in operations if operation.method.upper() == "GET"}
    run_jobs("import", "withdraw")
