"""A real browser, signed in to a real server. Every journey fails on a console error or a request to another host."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.services import program

# Workers train while a journey waits, and two cores may be all there is.
PATIENCE_MS = 120_000


@pytest.fixture(scope="package")
def browser():
    executable = program("chromium")
    # Not for the whole session: Playwright keeps an event loop running, in which Django refuses database access.
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        expect.set_options(timeout=PATIENCE_MS)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, server):
    """Opens a window of its own, signed in as the first admin unless told otherwise."""
    windows, complaints = [], []

    def note_request(request):
        if not request.url.startswith((server.url, "data:", "blob:")):
            complaints.append(f"A request left the server: {request.url}")

    def open_window(username="admin", password=None, **settings):
        window = browser.new_context(base_url=server.url, **{"viewport": {"width": 1366, "height": 900}} | settings)
        window.set_default_timeout(PATIENCE_MS)
        window.on("request", note_request)
        window.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        window.on("weberror", lambda error: complaints.append(str(error.error)))
        windows.append(window)
        page = window.new_page()
        page.goto("/")
        page.locator("[name=username]").fill(username)
        page.locator("[name=password]").fill(password or server.password)
        page.locator("[name=password]").press("Enter")
        page.wait_for_url("/")
        return page

    yield open_window
    for window in windows:
        window.close()
    assert not complaints


@pytest.fixture
def page(visit):
    return visit()
