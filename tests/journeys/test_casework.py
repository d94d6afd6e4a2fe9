from datetime import date

from playwright.sync_api import expect

from tests.journeys.steps import charts_drawn, follow, press


def failures(server, dataset, count):
    rows = "".join(f"W{n},{date.today()},wheat flour,Mill A,0.4\n" for n in range(count))
    server.finished(server.post_file("sample_id,date,food,producer,Pb (mg/kg)\n" + rows, dataset))


def test_an_exceedance_is_worked_through_a_retest(page, server):
    failures(server, "retests", 1)
    page.goto("/alerts/?dataset=retests")
    follow(page, "Sample W0")
    page.get_by_label("Assignee").select_option(label="admin")
    page.get_by_label("Due").fill("2031-01-15")
    press(page, "Acknowledge")
    expect(page.locator(".lead-in")).to_contain_text("Acknowledged")

    follow(page, "Record a retest")
    page.get_by_label("New result").fill("0.08")
    page.get_by_label("Reason").fill("Retest, report 77")
    press(page, "Record the result")
    expect(page.get_by_text("The new result stands.")).to_be_visible()
    expect(page.locator(".lead-in")).to_contain_text("Pass")

    follow(page, "Open its alert")
    expect(page.get_by_text("No longer raised by the data.")).to_be_visible()
    page.get_by_label("Close as").select_option(label="Data error")
    page.get_by_label("Comment").fill("The retest passes")
    press(page, "Save")
    expect(page.locator(".lead-in")).to_contain_text("Closed · Data error")
    page.goto("/alerts/?dataset=retests")
    expect(page.get_by_role("link", name="Sample W0")).to_have_count(0)


def test_alerts_are_closed_in_bulk_by_keyboard(page, server):
    failures(server, "bulk", 3)
    page.goto("/alerts/?dataset=bulk")
    page.get_by_label("Select all on this page").press("Space")
    page.get_by_role("checkbox", name="Sample W1").press("Space")
    page.get_by_label("Close as").press("C")
    page.get_by_label("Comment").press("Enter")
    expect(page.get_by_text("2 alerts were updated.")).to_be_visible()
    expect(page.get_by_role("link", name="Sample W")).to_have_count(1)


def test_a_coupling_break_is_understood_printed_and_closed(page, server):
    server.wait_until_scored("demo")
    page.goto("/alerts/?dataset=demo&kind=coupling_break&hazard=Cr")
    follow(page, "came apart")
    case = page.url
    expect(page.locator(".story")).to_contain_text("proves no violation")
    assert charts_drawn(page) == 5

    page.emulate_media(media="print")
    expect(page.get_by_text("against a threshold of")).to_be_visible()
    expect(page.get_by_text("SHA-256")).to_have_count(2)
    expect(page.get_by_role("button", name="Save")).to_be_hidden()
    page.emulate_media(media="screen")

    follow(page, "Explore the coupling")
    charts_drawn(page)
    # A point halfway along the strongest usual edge, which Plotly has drawn as a path.
    edge = page.locator(".chart-plot").first.locator("path.js-line").first
    x, y = edge.evaluate(
        "path => { const point = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM());"
        " return [point.x, point.y]; }"
    )
    page.mouse.move(x, y)
    expect(page.locator(".leads-on")).to_be_visible()
    page.mouse.click(x, y)
    expect(page.locator("#pair")).to_contain_text("Strength of the coupling over time")
    assert charts_drawn(page) == 4

    page.get_by_label("Move through time").press("Home")
    expect(page.get_by_text("Too little history")).to_be_visible()
    expect(page.get_by_label("Move through time")).to_be_focused()
    assert charts_drawn(page) == 3

    page.goto(case)
    page.get_by_label("Close as").select_option(label="Confirmed")
    press(page, "Save")
    expect(page.locator(".lead-in")).to_contain_text("Closed · Confirmed")
