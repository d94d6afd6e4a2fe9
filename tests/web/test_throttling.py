from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.test import Client
from django.utils import timezone

from foodrisk.models import User

RIGHT, WRONG = "the right password", "a wrong password"


@pytest.fixture(autouse=True)
def _users(db):
    for name in ("first", "second"):
        User.objects.create_user(name, password=RIGHT)


def sign_in(name, password, address="127.0.0.1", **headers):
    return Client().post("/login/", {"username": name, "password": password}, REMOTE_ADDR=address, headers=headers)


def test_five_wrong_passwords_lock_one_name_at_one_address_for_a_quarter_of_an_hour():
    assert [sign_in("first", WRONG).status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    locked = sign_in("first", RIGHT, **{"User-Agent": "another browser"})
    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "Try again in 15 minutes" in locked.text
    assert WRONG not in str(list(AccessAttempt.objects.values()))

    assert sign_in("second", RIGHT).status_code == 302
    assert sign_in("first", RIGHT, address="127.0.0.2").status_code == 302
    assert sign_in("first", RIGHT).status_code == 429
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in("first", RIGHT).status_code == 302


def test_signing_in_forgives_earlier_slips():
    for _ in range(2):
        assert [sign_in("first", password).status_code for password in [WRONG] * 4 + [RIGHT]] == [200] * 4 + [302]


def test_a_form_without_its_token_is_refused_and_pages_carry_the_policy():
    client = Client(enforce_csrf_checks=True)
    assert "default-src 'self'" in client.get("/login/")["Content-Security-Policy"]
    assert client.post("/login/", {"username": "first", "password": RIGHT}).status_code == 403
    assert client.login(username="first", password=RIGHT)
