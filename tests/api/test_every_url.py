"""Every address of the product, pages included, asked by everyone. The list comes from Django's own resolver, and
an address that no rule below names is held to the strictest: signed in to look, an inspector to post."""

import re
from contextlib import contextmanager
from copy import deepcopy

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from foodrisk.models import Alert, ApiKey, Dataset, Edition, Job, Monitor, Reading, Sample, TrainedModel, Upload, User
from tests.api.calls import FILE, client_with, post_file
from tests.support import run_jobs

pytestmark = pytest.mark.django_db

PUBLIC = "healthz|login/|language/"
OWN_ACCOUNT = "logout/|password/"
KEY_OR_SESSION = "readyz|metrics|api/v1/(schema|docs)/"
ADMINS = "admin/.*|limits/editions/.*|demo/.*"
INSPECTORS = "monitors/new/"
# A file's own rows, and a file that is not confirmed yet, are its sender's and an administrator's.
SENDERS = "(api/v1/)?uploads/<int:pk>/(original|rejected|review|discard)/"
STORES_NOTHING = "api/v1/assessments/"

# What stands for an address's parameter, by the word before it.
SUBJECTS = {
    **{"alerts": Alert, "samples": Sample, "readings": Reading, "uploads": Upload, "monitors": Monitor},
    **{"models": TrainedModel, "jobs": Job, "editions": Edition, "users": User, "keys": ApiKey},
    **{"datasets": Dataset, "demo": Dataset},
}
WORDS = {"template": "en"}
ROLES, KEYS = ("viewer", "inspector", "admin"), ("read key", "write key")
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def address(route):
    def filled(match):
        word = match[1]
        return f"{word}/{WORDS.get(word) or SUBJECTS[word].objects.order_by('id').last().pk}"

    return "/" + re.sub(r"(\w+)/<[^>]+>", filled, route)


def is_refused(who, method, route):
    def among(rule):
        return re.fullmatch(rule, route) is not None

    if among(PUBLIC) or who == "stranger":
        return not among(PUBLIC)
    if among(KEY_OR_SESSION):
        return False
    if route.startswith("api/") != (who in KEYS):
        return True
    if who == "admin" or among(OWN_ACCOUNT) or among(STORES_NOTHING):
        return False
    writes = method != "GET" or among(INSPECTORS)
    return among(ADMINS) or among(SENDERS) or (writes and who in ("viewer", "read key"))


def was_refused(response):
    return response.status_code in (401, 403) or response.get("Location", "").startswith("/login/?next=")


@contextmanager
def undone():
    """Collects the tables written to, and then takes the writes back."""
    written = set()

    def watch(execute, sql, *arguments):
        written.update(re.findall(r'^\s*(?:INSERT\b.*?INTO|UPDATE|DELETE FROM|COPY) "?(foodrisk_\w+)', sql))
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(watch):
        yield written
        transaction.set_rollback(True)


@pytest.fixture
def caller(scored, viewer, inspector, admin):
    """Makes a client for anyone. There is one of everything to ask about, and none of it is theirs."""
    post_file(client_with(), FILE, dataset="other")
    run_jobs()
    Job.objects.create(kind="train", monitor=Monitor.objects.get())
    limit = {"food": "rice", "hazard": "Cd", "value": "0.1", "unit": "mg/kg", "source": "Draft"}
    Edition.objects.create(standard="GB 2762-2099", in_force_from="2099-01-01", source="Draft", limits=[limit])
    keys = {who: client_with(who.split()[0]).secret for who in KEYS}
    users = {"viewer": viewer, "inspector": inspector, "admin": admin}
    User.objects.create_user("colleague")

    def caller(who):
        client = Client(headers={"Authorization": f"Bearer {keys[who]}"} if who in keys else None)
        if who in users:
            client.force_login(users[who])
        return client

    return caller


def test_each_address_refuses_whom_it_should_and_readers_change_nothing(caller, monkeypatch):
    monkeypatch.setattr("django.core.files.storage.default_storage.delete", lambda name: None)
    form = {"status": "acknowledged", "version": 0, "comment": "Seen", "reason": "Wrong", "name": "Renamed"}
    faults, writers, walked = [], set(), {route: address(route) for route in routes()}
    for who in ("stranger", *ROLES, *KEYS):
        client = caller(who)
        cookies = client.cookies
        for route, path in walked.items():
            for method in METHODS:
                client.cookies = deepcopy(cookies)  # Signing out is undone too.
                with undone() as written:
                    response = client.post(path, form) if method == "POST" else client.generic(method, path)
                status, expected = response.status_code, is_refused(who, method, route)
                reads_only = expected or who in ("stranger", "viewer", "read key")
                writers |= {who} if written else set()
                if written and reads_only:
                    faults.append(f"{who} {method} {route} wrote to {sorted(written)}")
                crashed = status >= 500 and route != "readyz"  # No worker runs here.
                if crashed or (status != 405 and was_refused(response) != expected):
                    faults.append(f"{who} {method} {route} answered {status}")
    assert not faults, "\n".join(faults)
    assert writers >= {"inspector", "admin"} and {"", "api/v1/samples/", "admin/keys/"} <= set(walked)
