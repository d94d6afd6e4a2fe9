import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.journeys.steps import assert_accessible, charts_drawn, figure, follow, press
from tests.support import as_csv, flour_table
from tests.web.reading import SURVEY

PHONE = {"width": 375, "height": 740}


def test_retrain_compare_activate_and_roll_back(page, server):
    server.finished(server.post_file(as_csv(flour_table(400, shift=range(340, 365))), "retraining"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/monitors/")
    follow(page, "Wheat flour · retraining")
    expect(page.get_by_role("link", name="Try 12 a year")).to_be_visible()
    assert charts_drawn(page) == 1
    in_use = page.locator("#models tr:has(.tag.done) th")
    first = re.search(r"Model \d+", in_use.inner_text())[0]

    press(page, "Train a model")
    expect(page.locator("#comparison")).to_contain_text("Baseline (Mahalanobis distance)")
    expect(in_use).to_contain_text(first)
    assert_accessible(page)
    page.locator("#comparison").get_by_role("button", name="Activate").click()
    expect(in_use).not_to_contain_text(first)
    expect(page.locator("#rates")).to_be_visible()

    press(page, "Roll back")
    expect(in_use).to_contain_text(first)
    follow(page, "Try 12 a year")
    press(page, "Use 12 a year")
    expect(page.get_by_text("Set to 12 a year")).to_be_visible()
    expect(page.locator("#work")).to_have_count(0)


def test_produce_a_report(page, server):
    server.finished(server.post_file(SURVEY, "reporting"))
    page.get_by_role("navigation").get_by_role("link", name="Reports").click()
    page.get_by_label("Dataset").select_option("reporting")
    page.get_by_label("From", exact=True).fill("2024-01-01")
    page.get_by_label("To", exact=True).fill("2024-01-31")
    press(page, "Apply")
    expect(page.get_by_role("heading", name="2024-01", exact=True)).to_be_visible()
    page.get_by_label("The period after").click()
    expect(page.get_by_role("row", name="A4")).to_contain_text("Lead ‖ 0.5 mg/kg ‖ ≤0.2 mg/kg")
    expect(figure(page, "Failure rate")).to_have_text("50.0%")
    expect(page.get_by_role("group", name="Whom to sample next")).to_contain_text("2 samples failed")

    with page.expect_download() as saving:
        follow(page, "Download as XLSX")
    assert saving.value.suggested_filename == "bulletin-2024-02-01-2024-02-29.xlsx"
    with saving.value.path().open("rb") as file:
        assert openpyxl.load_workbook(file)["Samples that failed"]["A2"].value == "A4"

    page.emulate_media(media="print")
    expect(page.get_by_role("search")).to_be_hidden()
    expect(page.get_by_role("heading", name="Samples that failed")).to_be_visible()


def test_preview_an_edition_and_discard_it(page):
    page.goto("/limits/")
    follow(page, "Add an edition")
    page.get_by_label("Edition", exact=True).fill("GB 2762-2099")
    page.get_by_label("In force from").fill("2099-01-01")
    page.get_by_label("Source").fill("A made-up announcement")
    changes = {
        "name": "changes.csv",
        "mimeType": "text/csv",
        "buffer": "食品,项目,限量,单位\n小麦粉,铅,0.1,mg/kg\n".encode(),
    }
    page.locator("[name=file]").set_input_files(changes)
    press(page, "Preview")
    expect(page.get_by_role("row", name="Wheat flour")).to_contain_text("Stricter")
    expect(page.get_by_role("button", name="Apply the edition")).to_be_visible()
    assert_accessible(page)
    press(page, "Discard the draft")
    expect(page.get_by_text("The draft was discarded.")).to_be_visible()


@pytest.mark.parametrize("window", [{}, {"viewport": PHONE, "locale": "zh-CN"}], ids=["desktop", "Chinese phone"])
def test_these_pages_are_accessible_and_fit_their_window(visit, server, window):
    server.wait_until_scored("demo")
    monitor = server.get("monitors/", dataset="demo")["results"][0]["id"]
    page = visit(**window)
    for address in (
        *("/monitors/", f"/monitors/{monitor}/?rate=12", "/monitors/new/?dataset=demo", "/reports/?dataset=demo"),
        *("/limits/?food=rice", "/limits/editions/new/"),
        *(f"/admin/{name}/" for name in ("users", "users/1", "keys", "datasets", "jobs", "audit")),
    ):
        assert page.goto(address).ok
        assert_accessible(page)
