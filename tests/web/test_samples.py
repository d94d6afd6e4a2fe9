import pytest

from foodrisk.models import Sample
from tests.support import VERDICT_JOBS, run_jobs, send
from tests.web.reading import HEADER, SURVEY, words


@pytest.fixture
def failing(db):
    send(SURVEY)
    return Sample.objects.get(code="A2")


def codes(response):
    return [sample.code for sample in response.context["page"]]


def correct(client, sample, **fields):
    response = client.post(f"/samples/{sample.pk}/", {"hazard": "Pb", "reason": "Retest, report 77"} | fields)
    run_jobs(*VERDICT_JOBS)
    sample.refresh_from_db()
    return client.get(response.url) if response.status_code == 302 else response


def test_samples_are_searched_and_sorted(as_viewer, failing):
    assert codes(as_viewer.get("/samples/")) == ["A5", "A4", "A3", "A2", "A1"]
    assert codes(as_viewer.get("/samples/?q=mill+b&sort=code")) == ["A3", "A5"]
    assert codes(as_viewer.get("/samples/?sort=-peak_ratio")) == ["A4", "A2", "A3", "A1", "A5"]
    assert codes(as_viewer.get("/samples/?sort=dataset__name&page=99")) == ["A5", "A4", "A3", "A2", "A1"]


@pytest.mark.parametrize("typed", ["(示例)面粉", "（示例）面粉", "ÉCOLE", "dc24", "ＤＣ２４", "100%"])
def test_a_search_ignores_case_and_width_and_takes_no_wildcards(as_viewer, typed):
    rows = "DC24,2024-01-01,rice,école（示例）面粉100%,0.1\nB,2024-01-01,rice,100,0.1\n"
    send("sample_id,date,food,producer,Pb (mg/kg)\n" + rows)
    assert codes(as_viewer.get("/samples/", {"q": typed})) == ["DC24"]
    producers = as_viewer.get("/producers/", {"q": typed}).context["rows"]
    assert len(producers) == (0 if "24" in typed or "２４" in typed else 1)


def test_a_reading_leads_back_to_its_text_row_edition_and_governing_date(as_viewer):
    send(
        "sample_id,date,production_date,food,BaP (mg/kg)\nB1,2023-08-01,2023-06-29,wheat flour,0.0030\n", name="lab.csv"
    )
    text = words(as_viewer.get(f"/samples/{Sample.objects.get().pk}/"))
    assert "3 μg/kg BaP (mg/kg): 0.0030 · lab.csv · row 2 5 μg/kg GB 2762-2017 60% Pass" in text
    assert "in force on the production date, 2023-06-29" in text
    assert "Not tested: Hg, As, Pb" in text


def test_a_typed_retest_supersedes_and_keeps_the_old_value_and_the_details(as_inspector, failing):
    text = words(correct(as_inspector, failing, result="0.1"))
    assert (failing.verdict, failing.producer, failing.region) == ("pass", "Mill A", "North")
    assert "0.30 · file.csv · row 3 0.2 mg/kg GB 2762-2022 150% Superseded" in text
    assert "Sample verdict: Fail → Pass. Retest, report 77 inspector" in text


@pytest.mark.parametrize("fields", [{"result": "0.o5"}, {"result": "/"}, {"result": "0.1", "reason": " "}])
def test_a_retest_that_cannot_be_read_or_has_no_reason_changes_nothing(as_inspector, failing, fields):
    assert correct(as_inspector, failing, **fields).status_code == 400
    assert (failing.verdict, failing.readings.count()) == ("fail", 2)


@pytest.mark.parametrize(("other", "verdict"), [("0.04", "pass"), ("<0.01", "pass"), ("ND", "pass"), (">0.5", "fail")])
def test_either_side_of_a_conflict_can_be_made_to_stand(as_inspector, failing, other, verdict):
    send(f"{HEADER}A2,2024-01-20,wheat flour,,,,{other},\n")
    ((_hazard, rivals),) = as_inspector.get(f"/samples/{failing.pk}/").context["conflicts"]
    chosen, text = rivals[0]
    correct(as_inspector, failing, result=text)
    standing = failing.readings.standing().get(hazard="Pb")
    assert (standing.qualifier, standing.value) == (chosen.qualifier, chosen.value)
    assert (failing.verdict, failing.in_conflict) == (verdict, False)


def test_a_withdrawn_upload_stops_counting_and_stays_in_the_record(as_inspector, failing):
    address = f"/uploads/{failing.readings.first().upload_id}/withdraw/"
    assert "This field is required" in words(as_inspector.post(address, {"reason": ""}, follow=True))
    as_inspector.post(address, {"reason": "Wrong file"})
    run_jobs(*VERDICT_JOBS)
    assert codes(as_inspector.get("/samples/")) == []
    text = words(as_inspector.get(f"/samples/{failing.pk}/"))
    assert "is kept as history" in text
    assert "Wrong file inspector" in text


def test_a_producer_who_fails_twice_leads_the_list(as_viewer, failing):
    assert "Mill A 3 Repeated 2 66.7%" in words(as_viewer.get("/producers/"))
    text = words(as_viewer.get("/producers/record/?producer=Mill+A"))
    assert "Repeat failures: Pb × 2 Failing samples" in text
    assert as_viewer.get("/producers/record/?producer=Nobody").status_code == 404
