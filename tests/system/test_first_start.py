"""A first start with real workers, over HTTP. CI runs this against the installed wheel too."""

import re

import requests

from tests.support import as_csv, flour_table


def test_the_demo_arrives_marked_as_simulated_with_both_kinds_of_alert(server):
    server.wait_until_scored("demo")
    alerts = server.results("alerts/", dataset="demo")
    assert {"exceedance", "spike", "coupling_break"} <= {alert["kind"] for alert in alerts}
    assert all(alert["simulated"] for alert in alerts)


def test_a_file_sent_over_rest_is_judged_learned_and_scored(server):
    table = flour_table(500, seed=1, shift=range(440, 460))
    table.loc[10, "DON (ug/kg)"] = 1000.4
    assert server.finished(server.post_file(as_csv(table), "over-rest"))["status"] == "done"
    summary = server.get("summary/", dataset="over-rest")
    assert (summary["samples"], summary["readings"], summary["failed"]) == (500, 2000, 1)
    server.wait_until_scored("over-rest")
    assert len(server.results("scores/", dataset="over-rest")) == 500
    days = {"date_from": table["date"][440], "date_to": table["date"][459]}
    assert "Cd" in [alert["hazards"][0] for alert in server.results("alerts/", dataset="over-rest", **days)]
    strongest = max(server.get("coupling/", dataset="over-rest")["edges"], key=lambda edge: edge["mic"])
    assert {strongest["source"], strongest["target"]} == {"Cr", "DON"}


def test_the_printed_password_opens_the_dashboard_with_all_its_files(server):
    with requests.Session() as browser:
        browser.trust_env = False
        assert "/login/" in browser.get(server.url).url
        form = {"username": "admin", "password": server.password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        page = browser.post(f"{server.url}/login/", form)
        assert page.url == f"{server.url}/"
        files = re.findall(r'"(/static/[^"]+)"', page.text)
        assert files
        assert [path for path in files if not browser.get(server.url + path).ok] == []
