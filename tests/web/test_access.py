import re

from django.urls import URLResolver

from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions
from foodrisk.models import Alert, Revision, Sample
from foodrisk.web import urls
from tests.support import send
from tests.web.reading import HEADER, SURVEY

ABOUT_ONESELF = {"/login/", "/logout/", "/password/", "/language/"}
MARKUP = "<img src=x onerror=alert(1)>"


def addresses(patterns=urls.urlpatterns, prefix="/"):
    for pattern in patterns:
        route = prefix + re.sub(r"<[^>]+>", "1", str(pattern.pattern))
        yield from addresses(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def test_a_stranger_sees_no_page(client, db):
    for address in set(addresses()) - {"/login/", "/logout/", "/language/"}:
        assert client.get(address).get("Location", "").startswith("/login/"), address


def test_a_viewer_can_change_nothing_by_a_direct_request(as_viewer, viewer):
    send(SURVEY)
    # Someone made a viewer after sending a file cannot confirm it either.
    own = receive_upload(actor=viewer, dataset_slug="x", name="x", data=b"x", options=FileOptions(), preview=True)
    real = [
        f"/alerts/{Alert.objects.first().pk}/",
        f"/samples/{Sample.objects.first().pk}/",
        f"/uploads/{own.pk}/review/",
    ]
    revision = Revision.latest()
    for address in {*addresses(), *real} - ABOUT_ONESELF:
        assert as_viewer.post(address, {"version": 0, "comment": "x", "reason": "x"}).status_code in (403, 405), address
    assert Revision.latest() == revision


def test_a_viewer_is_offered_no_form_that_writes(as_viewer):
    upload = send(SURVEY)
    pages = ("/", "/alerts/", f"/alerts/{Alert.objects.first().pk}/", f"/samples/{Sample.objects.first().pk}/")
    for address in (*pages, "/uploads/", f"/uploads/{upload.pk}/"):
        main = as_viewer.get(address).text.partition("<main")[2]
        assert "csrfmiddlewaretoken" not in main, address


def test_markup_in_a_file_stays_text_on_every_page(as_admin):
    upload = send(f"{HEADER}{MARKUP},2024-01-10,wheat flour,{MARKUP},{MARKUP},{MARKUP},0.9,{MARKUP}\n", name=MARKUP)
    alert = Alert.objects.get()
    as_admin.post(f"/alerts/{alert.pk}/", {"version": 0, "comment": MARKUP})
    pages = ("/", "/alerts/", f"/alerts/{alert.pk}/", "/samples/", f"/samples/{alert.sample_id}/", "/producers/")
    for address in (*pages, f"/producers/record/?producer={MARKUP}", "/uploads/", f"/uploads/{upload.pk}/"):
        text = as_admin.get(address).text
        assert "&lt;img src=x" in text, address
        assert "<img src=x" not in text, address
