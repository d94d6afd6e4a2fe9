import io
import time
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from foodrisk.actions.keys import revoke_key
from foodrisk.api.urls import urlpatterns
from foodrisk.models import Alert, ApiKey, Dataset, Monitor, Reading, Sample, Upload
from tests.api.calls import FILE, client_with, download, error, get, post, post_file, rows
from tests.support import send

pytestmark = pytest.mark.django_db

MODELS = {"uploads": Upload, "samples": Sample, "readings": Reading, "alerts": Alert, "monitors": Monitor}


def test_a_missing_wrong_expired_or_revoked_key_gets_401():
    wrong, revoked, expired = APIClient(), client_with(), client_with(expires_at=timezone.now())
    wrong.credentials(HTTP_AUTHORIZATION="Bearer frk_wrong")
    assert revoked.get("/api/v1/samples/").status_code == 200
    revoke_key(actor=None, key=revoked.key)
    for client in (APIClient(), wrong, revoked, expired):
        response = client.get("/api/v1/samples/")
        assert (error(response), response["WWW-Authenticate"]) == ((401, "unauthenticated"), "Bearer")
    assert revoked.secret not in str(list(ApiKey.objects.values()))


def test_a_key_over_its_rate_is_told_when_to_return_and_others_go_on(api, monkeypatch):
    slow, start = client_with(requests_per_minute=3), time.time()
    assert [slow.get("/api/v1/limits/").status_code for _ in range(3)] == [200] * 3
    refused = slow.get("/api/v1/limits/")
    assert error(refused) == (429, "rate_limited") and 1 <= int(refused["Retry-After"]) <= 60
    assert api.get("/api/v1/limits/").status_code == 200
    monkeypatch.setattr(time, "time", lambda: start + 90)
    assert slow.get("/api/v1/limits/").status_code == 200


def test_a_key_limited_to_a_dataset_learns_nothing_of_another_from_any_endpoint(api, scored):
    """Every answer must be what it is once the other dataset is gone, unless it is a refusal both times."""
    theirs = {name: model.objects.first().pk for name, model in MODELS.items()}
    send(FILE, "mine")
    limited = client_with(datasets=["mine"])
    routes = [str(pattern.pattern) for pattern in urlpatterns if not pattern.name]

    for route in (route for route in routes if "<" in route):
        path = "/api/v1/" + route.replace("<int:pk>", str(theirs[route.partition("/")[0]]))
        answers = {error(method(path)) for method in (limited.get, limited.post)}
        assert answers == {(404, "not_found"), (405, "method_not_allowed")}, route
    for route in (route for route in routes if "<" not in route):
        response = limited.get(f"/api/v1/{route}?dataset=flour")
        assert response.status_code in (400, 403, 405), route
    assert error(post_file(limited, dataset="flour")) == error(post_file(limited, dataset="new")) == (403, "forbidden")
    assert error(post_file(limited, dataset="flour", dry_run="true")) == (403, "forbidden")
    review = {"alerts": [{"id": theirs["alerts"], "version": 0}], "status": "acknowledged"}
    assert error(post(limited, "alerts/review/", review)) == (404, "not_found")

    def answers():
        paths = [route for route in routes if "<" not in route and route != "changes/"]
        paths += ["coupling/pair/?source=Cd&target=Pb", f"scores/?monitor={theirs['monitors']}"]
        paths += ["bulletin/?date_from=2024-01-01&date_to=2024-12-31", f"samples/?upload={theirs['uploads']}"]
        found = {path: limited.get(f"/api/v1/{path}").content for path in paths}
        return found, rows(limited, "changes/"), download(limited, "readings/", format="csv")

    beside_it = answers()
    scored.delete()
    assert beside_it == answers() and get(limited, "summary/")["samples"] == 4


def test_a_key_limited_to_the_demo_sees_it_without_asking():
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    send(FILE, "demo")
    send(FILE, "real")
    assert {row["dataset"] for row in rows(client_with("read", datasets=["demo"]), "samples/")} == {"demo"}


def test_errors_that_no_view_makes_have_the_same_shape(api, monkeypatch, caplog):
    assert error(api.get("/api/v1/nothing/")) == error(APIClient().get("/api/v2/")) == (404, "not_found")
    assert error(api.get(f"/api/v1/samples/{10**30}/")) == (404, "not_found")
    assert error(api.delete("/api/v1/samples/")) == (405, "method_not_allowed")
    assert error(api.post("/api/v1/uploads/", "a,b", content_type="text/csv")) == (415, "unsupported_media_type")
    assert error(api.get("/api/v1/samples/", headers={"Host": "elsewhere.invalid"})) == (400, "malformed")
    assert error(post(api, "assessments/", '{"\\ud800": 1}'))[:2] == (400, "invalid")
    monkeypatch.setattr("foodrisk.api.figures.totals_of", lambda samples: {}["private detail"])
    api.raise_request_exception = False
    crash = api.get("/api/v1/summary/")
    assert error(crash) == (500, "server_error")
    assert b"private detail" not in crash.content and "private detail" in caplog.text


def test_a_post_without_the_last_slash_is_redirected_as_a_post(api):
    response = api.post("/api/v1/uploads")
    assert (response.status_code, response["Location"]) == (308, "/api/v1/uploads/")


def test_the_commands_make_list_and_revoke_a_limited_key(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(f"foodrisk.management.commands.{arguments[0]}.migrate", lambda: None)
        call_command(*arguments, stdout=(output := io.StringIO()))
        return output.getvalue()

    today = timezone.localdate()
    secret = run("createkey", "lims", "--dataset", "b", "--dataset", "a", "--rate", "9", "--expires", str(today))
    key = ApiKey.objects.get(digest=ApiKey.digest_of(secret.split()[-1]))
    assert (key.scope, key.datasets, key.requests_per_minute, key.is_active) == ("read", ["a", "b"], 9, True)
    assert timezone.localdate(key.expires_at) == today + timedelta(days=1)
    for wrong in (["--rate", "0"], ["--expires", "2020-01-01"], ["--dataset", "two words"]):
        with pytest.raises(CommandError):
            run("createkey", "other", *wrong)
    run("createkey", "lims")
    with pytest.raises(CommandError, match="Several"):
        run("revokekey", "lims")
    assert key.prefix in run("revokekey")
    run("revokekey", key.prefix)
    assert key.prefix not in run("revokekey") and "lims" in run("revokekey")
