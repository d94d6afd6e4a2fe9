import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from foodrisk.actions.casework import review_alerts
from foodrisk.actions.monitors import change_monitor, create_monitor, request_job
from foodrisk.models import Alert, ApiKey, AuditEntry, Dataset, Job, Revision, User, Worker
from foodrisk.web.administration import urls
from tests.support import send
from tests.web.reading import SURVEY, words

PAGES = [f"/admin/{name}/" for name in ("users", "keys", "datasets", "jobs", "audit")]
SECRET = "plum-kettle-42"
KEY = {"name": "Lab system", "scope": "read", "requests_per_minute": 100}


def signs_in(username, password):
    return Client().post("/login/", {"username": username, "password": password}).status_code == 302


def ask(secret, path="summary/"):
    return Client().get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {secret}"})


def test_only_an_administrator_reaches_any_of_it(as_inspector, as_viewer):
    for address in [re.sub(r"<[^>]+>", "1", f"/{route.pattern}") for route in urls.urlpatterns]:
        for client in (as_inspector, as_viewer):
            assert {client.get(address).status_code, client.post(address, KEY).status_code} <= {403, 405}, address
    assert Revision.latest() == 0
    assert "/admin/" not in as_inspector.get("/").text


@pytest.mark.parametrize("address", ["/admin/", *PAGES])
def test_each_page_opens_on_an_empty_installation(as_admin, address):
    assert as_admin.get(address, follow=True).status_code == 200


def test_a_new_user_can_sign_in_until_deactivated(as_admin):
    as_admin.post("/admin/users/", {"username": "李明", "role": "inspector", "password1": SECRET, "password2": SECRET})
    user, session = User.objects.get(username="李明", role="inspector"), Client()
    session.post("/login/", {"username": "李明", "password": SECRET})
    assert session.get("/").status_code == 200
    as_admin.post(f"/admin/users/{user.pk}/access/", {"is_active": "false"})
    assert session.get("/").status_code == 302
    assert not signs_in("李明", SECRET)
    as_admin.post(f"/admin/users/{user.pk}/access/", {"is_active": "true"})
    assert signs_in("李明", SECRET)
    assert User.objects.get(pk=user.pk).role == "inspector"


def test_a_weak_password_is_refused(as_admin):
    form = {"username": "new", "role": "viewer", "password1": "12345678", "password2": "12345678"}
    assert "too common" in words(as_admin.post("/admin/users/", form))
    assert not User.objects.filter(username="new").exists()


def test_the_only_administrator_is_told_why_they_cannot_step_down(as_admin, admin):
    response = as_admin.post(f"/admin/users/{admin.pk}/access/", {"role": "viewer"}, follow=True)
    assert "only active administrator" in words(response)


def test_a_new_password_ends_the_users_sessions_and_lifts_a_lock(as_admin, admin, as_viewer, viewer):
    for _ in range(6):
        signs_in("viewer", "wrong")
    for user in (viewer, admin):
        as_admin.post(f"/admin/users/{user.pk}/", {"new_password1": SECRET, "new_password2": SECRET})
    assert (as_viewer.get("/").status_code, as_admin.get("/").status_code) == (302, 200)
    assert signs_in("viewer", SECRET)


def test_a_key_is_shown_once_reads_only_its_datasets_and_stops_when_revoked(as_admin):
    send(SURVEY)
    send(SURVEY, "other")
    today = timezone.localdate()
    made = as_admin.post("/admin/keys/", KEY | {"datasets": ["other"], "expires_at": today.isoformat()})
    secret, key = re.search(r"frk_\w{64}", made.text)[0], ApiKey.objects.get()
    assert "no-store" in made["Cache-Control"]
    assert not any(secret in as_admin.get(address).text for address in PAGES)
    assert ask(secret).json()["samples"] == 5
    assert (timezone.localdate(key.expires_at), key.requests_per_minute) == (today, 100)
    as_admin.post(f"/admin/keys/{key.pk}/revoke/")
    assert ask(secret).status_code == 401


@pytest.mark.parametrize("wrong", [{"expires_at": "2020-01-01"}, {"datasets": ["gone"]}, {"requests_per_minute": 0}])
def test_a_key_with_a_wrong_limit_is_not_made(as_admin, wrong):
    assert "field-error" in as_admin.post("/admin/keys/", KEY | wrong).text
    assert not ApiKey.objects.exists()


def test_a_real_dataset_can_be_renamed_but_only_a_simulated_one_removed(as_admin):
    real, demo = send(SURVEY).dataset, send(SURVEY, "demo").dataset
    Dataset.objects.filter(pk=demo.pk).update(simulated=True)
    assert "5 1 2024-01-10 – 2024-03-01" in words(as_admin.get("/admin/datasets/"))
    as_admin.post(f"/admin/datasets/{real.pk}/rename/", {"name": "Spring survey"})
    assert "cannot be deleted" in words(as_admin.post(f"/admin/datasets/{real.pk}/remove/", follow=True))
    as_admin.post(f"/admin/datasets/{demo.pk}/remove/")
    assert list(Dataset.objects.values_list("slug", "name")) == [("survey", "Spring survey")]


def test_a_failed_job_shows_its_cause_and_can_be_tried_again_then_cancelled(as_admin, admin):
    job = request_job(actor=admin, monitor=create_monitor(actor=admin, dataset=send(SURVEY).dataset, food="rice"))
    Job.objects.filter(pk=job.pk).update(status="failed", failure={"code": "out_of_memory"})
    assert "ran out of memory" in words(as_admin.get("/admin/jobs/", {"status": "failed"}))
    assert "ran out of memory" not in words(as_admin.get("/admin/jobs/", {"kind": "import"}))
    as_admin.post(f"/admin/jobs/{job.pk}/retry/")
    again = Job.objects.get(kind="train", status="queued")
    as_admin.post(f"/admin/jobs/{again.pk}/cancel/")
    assert Job.objects.get(pk=again.pk).status == "cancelled"


def test_a_queue_whose_worker_has_gone_silent_says_so(as_admin):
    Worker.objects.create(name="alive", queues=["verdicts", "scoring"])
    Worker.objects.create(name="gone", queues=["training"], seen_at=timezone.now() - timedelta(minutes=10))
    text = words(as_admin.get("/admin/jobs/"))
    for said in ("Scoring 1 worker", "Training No worker", "alive Answering", "gone Silent", "No scheduler is running"):
        assert said in text


def test_the_audit_log_reads_as_words_and_can_be_filtered(as_admin, admin, inspector):
    monitor = create_monitor(actor=admin, dataset=send(SURVEY, name="spring.csv").dataset, food="rice", stage="retail")
    change_monitor(actor=admin, monitor=monitor, alerts_per_year=12, retrain_days=30)
    alert = Alert.objects.get(sample__code="A2")
    review_alerts(actor=inspector, seen={alert.pk: 0}, comment="Rang the mill")
    as_admin.post("/admin/keys/", KEY)

    def found(**query):
        return [entry.action for entry in as_admin.get("/admin/audit/", query).context["page"]]

    text = words(as_admin.get("/admin/audit/"))
    for said in (
        "Rice · Retail",
        "Alerts a year: 12 · Days between trainings: 30",
        "spring.csv",
        "Read · All datasets",
    ):
        assert said in text
    assert found(who=f"user-{inspector.pk}") == found(q="A2") == found(q="rang") == ["alert.commented"]
    assert found(who="system") == found(q="spring") == ["upload.sent"]
    assert found(action="monitor.changed", dataset="survey") == ["monitor.changed"]
    today = timezone.localdate()
    assert len(found(date_from=today, date_to=today)) == AuditEntry.objects.count()
    assert found(date_to=today - timedelta(days=1)) == found(who="user-x") == found(date_from="0001-01-01") == []


def test_a_longer_audit_log_is_paged_and_takes_no_more_queries(as_admin, admin, django_assert_max_num_queries):
    dataset = send(SURVEY).dataset
    for number in range(60):
        create_monitor(actor=admin, dataset=dataset, food="rice", region=f"Region {number}")
    with django_assert_max_num_queries(12):
        assert "1–50 of 61" in words(as_admin.get("/admin/audit/"))


def test_markup_that_users_typed_stays_text(as_admin, admin):
    markup = "<img src=x onerror=alert(1)>"
    dataset = send(SURVEY.replace("Mill A", markup).replace("North", markup), name=markup).dataset
    monitor = create_monitor(actor=admin, dataset=dataset, food="wheat_flour", producer=markup)
    as_admin.post(f"/admin/datasets/{dataset.pk}/rename/", {"name": markup})
    as_admin.post("/admin/keys/", KEY | {"name": markup})
    for address in (*PAGES[1:], "/reports/", "/monitors/", "/monitors/new/", f"/monitors/{monitor.pk}/"):
        text = as_admin.get(address).text
        assert "&lt;img src=x" in text, address
        assert "<img src=x" not in text, address
