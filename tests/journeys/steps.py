"""Steps that journeys share."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def preview(page, text, dataset, name="file.csv"):
    page.goto("/uploads/")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )
    page.get_by_label("Dataset").fill(dataset)
    press(page, "Preview")


def confirm(page):
    press(page, "Confirm and import")
    expect(page.get_by_text("Stored and judged.", exact=True)).to_be_visible()


def figure(page, label):
    """The value of one of the figures at the top of a page."""
    return page.locator(f".stat:has(.stat-label:text-is('{label}')) .stat-value")


def charts_drawn(page):
    page.wait_for_load_state()
    expect(page.locator(".chart-plot:not([data-drawn])")).to_have_count(0)
    return page.locator(".chart-plot[data-drawn]").count()


def assert_accessible(page):
    """axe finds nothing serious, and nothing makes the page scroll sideways."""
    charts_drawn(page)
    violations = Axe().run(page).response["violations"]
    serious = [
        (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]
    assert not serious, page.url
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth"), page.url
