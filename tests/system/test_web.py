"""`foodrisk web` as a proxy that ends TLS sees it, and what it does with mistaken settings."""

import errno
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests

from foodrisk.ingest import MAX_BYTES
from tests.server import Server, wait_for

PUBLIC = "https://foodrisk.example"
THROUGH_PROXY = {"Host": "foodrisk.example", "X-Forwarded-Proto": "https"}


class Web(Server):
    def start(self):
        self.process = self.launch("web", "--port", str(self.port))
        wait_for(self._answers)


@pytest.fixture(scope="module")
def behind_tls(tmp_path_factory):
    with Web(tmp_path_factory.mktemp("tls"), FOODRISK_PUBLIC_URL=PUBLIC) as running:
        yield running


def ask(server, path, headers, form=None):
    with requests.Session() as session:
        session.trust_env = False
        method = "POST" if form else "GET"
        return session.request(method, server.url + path, headers=headers, data=form, allow_redirects=False)


def sign_in(server, password, forwarded_for):
    token = ask(server, "/login/", THROUGH_PROXY).cookies["csrftoken"]
    headers = THROUGH_PROXY | {"Cookie": f"csrftoken={token}", "Origin": PUBLIC, "X-Forwarded-For": forwarded_for}
    return ask(server, "/login/", headers, {"username": "admin", "password": password, "csrfmiddlewaretoken": token})


def test_djangos_deployment_check_is_clean(behind_tls):
    assert "no issues (0 silenced)" in behind_tls.run("check", "--deploy", "--fail-level", "WARNING")


def test_cookies_are_secure_and_browsers_are_told_to_keep_to_tls(behind_tls):
    response = sign_in(behind_tls, behind_tls.password, "127.0.0.2")
    assert response.status_code == 302
    assert {cookie.name: cookie.secure for cookie in response.cookies} == {"csrftoken": True, "sessionid": True}
    assert "max-age=31536000" in response.headers["Strict-Transport-Security"]


def test_plain_http_is_sent_to_the_public_address_and_other_hosts_are_refused(behind_tls):
    assert ask(behind_tls, "/alerts/", {}).headers["Location"] == f"{PUBLIC}/alerts/"
    assert ask(behind_tls, "/healthz", {}).text == "ok"
    assert ask(behind_tls, "/login/", THROUGH_PROXY | {"Host": "another.example"}).status_code == 400


def test_a_stranger_behind_the_proxy_locks_out_nobody_else(behind_tls):
    # The proxy adds the true address last; what comes before it is the client's own word.
    guesses = [sign_in(behind_tls, "wrong", f"127.0.1.{claimed}, 127.0.0.3").status_code for claimed in range(5)]
    assert guesses == [200, 200, 200, 200, 429]
    assert sign_in(behind_tls, behind_tls.password, "127.0.0.4").status_code == 302


def test_a_proxys_headers_count_for_nothing_from_another_address(behind_tls):
    try:
        with closing(HTTPConnection("127.0.0.1", behind_tls.port, source_address=("127.0.0.5", 0))) as direct:
            direct.request("GET", "/login/", headers=THROUGH_PROXY)
            assert direct.getresponse().status == 301
    except OSError as error:
        if error.errno != errno.EADDRNOTAVAIL:
            raise
        pytest.skip("needs a second loopback address")


@pytest.mark.parametrize("expect", ["", "Expect: 100-continue\r\n"])
@pytest.mark.parametrize(("path", "shape"), [("/api/v1/uploads/", '"code": "too_large"'), ("/uploads/", "text/plain")])
def test_a_body_past_the_limit_is_refused_before_any_of_it_is_sent(behind_tls, path, shape, expect):
    with socket.create_connection(("127.0.0.1", behind_tls.port), timeout=30) as client:
        client.sendall(f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {2 * MAX_BYTES}\r\n{expect}\r\n".encode())
        answer = client.makefile().read()
    assert answer.startswith("HTTP/1.1 413")
    assert "larger than 256 MB" in answer
    assert shape in answer


@pytest.mark.parametrize(
    "setting",
    [{"FOODRISK_PUBLIC_URL": "foodrisk.example"}, {"FOODRISK_STALL_SECONDS": "2"}, {"FOODRISK_LOG_FORMAT": "xml"}],
)
def test_a_mistaken_setting_is_named_at_once(tmp_path, setting):
    refusal = Server(tmp_path, **setting).attempt("web")
    assert refusal.returncode == 1
    assert refusal.stderr.startswith(*setting)


def test_serve_refuses_to_start_without_the_gpu_that_it_was_told_to_use(tmp_path):
    refusal = Server(tmp_path, FOODRISK_DEVICE="cuda", CUDA_VISIBLE_DEVICES="").attempt("serve")
    assert refusal.returncode == 1
    assert "no usable GPU" in refusal.stderr
