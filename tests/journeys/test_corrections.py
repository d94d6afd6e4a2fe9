from pathlib import Path

from playwright.sync_api import expect

from tests.journeys.steps import assert_accessible, confirm, figure, follow, press, preview

HEADER = "sample_id,date,food,Cd (mg/kg)\n"


def test_a_file_is_sent_mended_corrected_and_withdrawn(page):
    preview(page, HEADER + "K1,2025-03-01,wheat flour,0.5\nK2,soon,wheat flour,0.02\n", "corrections")
    expect(figure(page, "Rejected")).to_have_text("1")
    expect(page.locator("#problems")).to_contain_text("The date “soon” cannot be read.")
    assert_accessible(page)
    confirm(page)
    with page.expect_download() as download:
        follow(page, "Download the rejected rows")
    rejected = Path(download.value.path()).read_text(encoding="utf-8-sig")
    assert "K1" not in rejected

    preview(page, rejected.replace("soon", "2025-03-02"), "corrections")
    expect(figure(page, "New")).to_have_text("1")
    confirm(page)

    preview(page, HEADER + "K1,2025-03-01,wheat flour,0.05\n", "corrections", "corrected.csv")
    expect(figure(page, "Conflicting")).to_have_text("1")
    page.get_by_label("Reason, if this file is a correction").fill("The laboratory misplaced a decimal point")
    press(page, "Update the preview")
    expect(figure(page, "Superseding")).to_have_text("1")
    confirm(page)
    correction = page.url

    page.goto("/samples/?dataset=corrections")
    expect(page.get_by_text("2 samples: 0 fail")).to_be_visible()
    follow(page, "K1")
    expect(page.get_by_role("row", name="Superseded")).to_contain_text("0.5 mg/kg")
    expect(page.get_by_role("row", name="corrected.csv")).to_contain_text("misplaced a decimal point")

    page.goto(correction)
    page.get_by_label("Reason").fill("Sent for the wrong sample")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Withdraw")
    expect(page.get_by_text("Its readings no longer count")).to_be_visible()
    page.goto("/samples/?dataset=corrections")
    expect(page.get_by_text("2 samples: 1 fail")).to_be_visible()


def test_a_conflict_is_settled_on_its_samples_page(page):
    for result in ("0.5", "<0.01"):
        preview(page, f"{HEADER}C1,2025-03-01,rice,{result}\n", "conflicts")
        confirm(page)
    follow(page, "Conflicting")
    follow(page, "C1")
    assert_accessible(page)
    page.get_by_role("radio", name="<0.01 mg/kg").check()
    page.get_by_label("Why it stands").fill("Confirmed with the laboratory")
    press(page, "Settle the conflict")
    expect(page.get_by_text("The new result stands.")).to_be_visible()
    expect(page.locator(".lead-in")).to_contain_text("Pass")
