import plotly.graph_objects as go
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foodrisk.models import Dataset, Sample
from tests.support import as_csv, flour_table, send
from tests.web.reading import HEADER, SURVEY, figures, links, words


def test_a_stranger_is_sent_to_sign_in(client, db):
    assert client.get("/samples/?food=rice").url == "/login/?next=/samples/%3Ffood%3Drice"


def test_with_no_data_every_page_says_what_to_do(as_inspector):
    for address in ("/", "/alerts/", "/samples/", "/coupling/"):
        assert "Upload a file" in words(as_inspector.get(address))


def test_the_rate_counts_judged_samples_and_shows_its_interval(as_viewer):
    send(SURVEY)
    text = words(as_viewer.get("/"))
    assert "Samples 5 2 fail, 1 indeterminate" in text
    # Wilson's interval for 2 of 4 is 0.150 to 0.850.
    assert "Failure rate 50.0% 2 of 4 judged; 95% interval 15.0% – 85.0%" in text
    assert "North 2 / 3 66.7%" in text
    assert "Cd 1 / 4 25.0%" in text
    assert "A3 2024-02-05 Pb 90%" in text


def test_filters_in_the_address_narrow_figures_and_alerts(as_viewer):
    send(SURVEY)
    text = words(as_viewer.get("/?date_to=2024-01-31"))
    assert "1 of 2 judged" in text
    assert "Sample A2" in text
    assert "Sample A4" not in text


def test_a_filter_that_cannot_be_read_matches_nothing_and_says_so(as_viewer):
    send(SURVEY)
    text = words(as_viewer.get("/?date_from=yesterday"))
    assert "Enter a valid date" in text
    assert "Nothing matches these filters" in text


def test_a_failure_count_leads_to_exactly_its_samples(as_viewer):
    send(SURVEY)
    address = next(link for link in links(as_viewer.get("/")) if "hazard=Cd&verdict=fail" in link)
    assert [sample.code for sample in as_viewer.get(address).context["page"]] == ["A4"]


def test_figures_follow_a_correction(as_viewer):
    send(SURVEY)
    assert "2 of 4 judged" in words(as_viewer.get("/"))
    send(HEADER + "A2,2024-01-20,wheat flour,North,retail,Mill A,0.03,0.02\n", correction="Typing error")
    assert "1 of 4 judged" in words(as_viewer.get("/"))


def test_a_long_series_keeps_its_one_exceedance(as_viewer):
    table = flour_table(2000, start="2019-01-01")
    table.loc[777, "Pb (mg/kg)"] = 0.5
    send(as_csv(table))
    levels, _failures = figures(as_viewer.get("/"))
    marked = [trace for trace in go.Figure(levels).data if trace.marker.symbol == "triangle-up" and trace.y]
    assert [(trace.x, trace.y) for trace in marked] == [(("2021-02-01",), (2.5,))]
    assert max(len(trace["x"]) for trace in levels["data"]) < 130


def test_simulated_data_are_marked_and_never_mix_with_real(as_viewer):
    send(SURVEY, "demo")
    Dataset.objects.update(simulated=True)
    assert "Simulated data." in words(as_viewer.get("/"))
    send(HEADER + "R1,2024-01-10,rice,East,retail,Mill C,0.01,0.01\n", "real")
    text = words(as_viewer.get("/"))
    assert "Samples 1 " in text
    assert "Simulated data." not in text
    assert "Simulated data." in words(as_viewer.get("/samples/?dataset=demo"))


def test_only_an_admin_removes_the_demo_and_never_real_data(as_inspector, as_admin):
    demo, real = send(SURVEY, "demo").dataset, send(SURVEY, "real").dataset
    Dataset.objects.filter(pk=demo.pk).update(simulated=True)
    assert as_inspector.post(f"/demo/{demo.pk}/remove/").status_code == 403
    assert as_admin.post(f"/demo/{real.pk}/remove/").status_code == 404
    assert "The simulated data were removed." in words(as_admin.post(f"/demo/{demo.pk}/remove/", follow=True))
    assert set(Sample.objects.values_list("dataset__slug", flat=True)) == {"real"}


def test_more_data_need_no_more_queries(as_inspector):
    def queries():
        counts = {}
        for address in ("/", "/samples/", "/alerts/", "/producers/", "/producers/record/?producer=Mill+A", "/uploads/"):
            as_inspector.get(address)
            with CaptureQueriesContext(connection) as captured:
                assert as_inspector.get(address).status_code == 200
            counts[address] = len(captured)
        return counts

    send(SURVEY)
    few = queries()
    send(HEADER + "".join(f"B{n},2024-04-01,rice,R{n},retail,Mill {'AB'[n % 2]},0.9,0.01\n" for n in range(70)), "more")
    assert queries() == few


def test_each_language_gets_its_own_charts(as_viewer):
    send(SURVEY)
    for language, name in (("en", "Lead"), ("zh-hans", "铅")):
        levels, _failures = figures(as_viewer.get("/", headers={"Accept-Language": language}))
        assert levels["layout"]["annotations"][0]["text"] == f"<b>Pb</b> {name}"
