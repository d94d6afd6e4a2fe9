from playwright.sync_api import expect

from tests.journeys.steps import charts_drawn, confirm, figure, follow, press, preview
from tests.support import as_csv, flour_table


def test_a_file_with_its_own_headers_becomes_verdicts_a_model_a_graph_and_alerts(page):
    table = flour_table(400, shift=range(340, 365))
    table.loc[120, "Pb (mg/kg)"] = 0.31
    table = table.rename(columns={"Pb (mg/kg)": "Assay 7", "Cd (mg/kg)": "Cd"})

    preview(page, as_csv(table), "First file")
    expect(page.get_by_role("alert")).to_contain_text("No unit is stated for “Cd”")
    page.get_by_label("Unit", exact=True).select_option("mg/kg")
    page.get_by_label("Assay 7").select_option("Pb")
    press(page, "Update the preview")
    expect(figure(page, "Samples")).to_have_text("400")
    expect(figure(page, "Failures")).to_have_text("1")
    confirm(page)
    expect(page.get_by_text("Scored", exact=True)).to_be_visible()

    follow(page, "Overview")
    expect(figure(page, "Open exceedances")).to_have_text("1")
    assert charts_drawn(page) == 2
    follow(page, "Sample S00120")
    expect(page.locator(".story")).to_contain_text("Pb is 0.31 mg/kg against a limit of 0.2")

    page.goto("/alerts/?dataset=first-file&legal=false&hazard=Cd")
    follow(page, "Cd")
    expect(page.locator(".story")).to_contain_text("proves no violation")
    assert charts_drawn(page) == 4

    follow(page, "Explore the coupling")
    assert charts_drawn(page) == 2
    page.get_by_text("Show as a table").last.click()
    expect(page.get_by_role("row", name="Cr – DON").last).to_contain_text("Rise together")
