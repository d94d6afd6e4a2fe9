import pytest
from playwright.sync_api import expect

from tests.journeys.steps import assert_accessible, press

PHONE = {"width": 375, "height": 740}


@pytest.mark.parametrize("window", [{}, {"viewport": PHONE, "locale": "zh-CN"}], ids=["desktop", "Chinese phone"])
def test_every_page_is_accessible_and_fits_its_window(visit, server, window):
    server.wait_until_scored("demo")
    exceedance, episode = (
        server.get("alerts/", dataset="demo", kind=kind)["results"][0]["id"]
        for kind in ("exceedance", "coupling_break")
    )
    failing = server.get("samples/", dataset="demo", verdict="fail")["results"][0]
    monitor = server.get("monitors/", dataset="demo")["results"][0]["id"]
    page = visit(**window)
    for address in (
        *(f"{name}?dataset=demo" for name in ("/", "/alerts/", "/samples/", "/producers/")),
        f"/alerts/{exceedance}/",
        f"/alerts/{episode}/",
        f"/samples/{failing['id']}/",
        f"/producers/record/?dataset=demo&producer={failing['producer']}",
        f"/coupling/?monitor={monitor}&view=matrix&pair=Cr-DON",
        "/samples/?q=nothing+has+this+name",
        *("/uploads/", "/uploads/1/", "/password/", "/login/"),
    ):
        assert page.goto(address).ok
        assert_accessible(page)


def test_the_language_switch_outranks_the_browser_and_keeps_the_page(visit):
    page = visit(locale="zh-CN")
    page.goto("/samples/?food=rice")
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.get_by_role("heading", level=1)).to_have_text("样品")
    press(page, "English")
    expect(page.get_by_role("heading", level=1)).to_have_text("Samples")
    assert page.url.endswith("/samples/?food=rice")


def test_on_a_phone_the_menu_and_filters_open(visit, server):
    server.wait_until_scored("demo")
    page = visit(viewport=PHONE)
    press(page, "Menu")
    page.get_by_role("navigation").get_by_role("link", name="Samples").click()
    press(page, "Filters")
    page.get_by_label("Verdict").select_option("fail")
    press(page, "Apply")
    page.wait_for_url("/samples/?verdict=fail")
