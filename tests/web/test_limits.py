import csv
import io
import re
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from foodrisk.models import AuditEntry, Edition, Sample
from tests.support import run_jobs, send
from tests.web.reading import SURVEY, words

STRICTER = b"food,hazard,limit,unit\nwheat_flour,Pb,0.1,mg/kg\nwheat_flour,Cr,remove,\n"
LATER = SURVEY.replace("2024-", "2026-").replace("-01-", "-10-").replace("-02-", "-11-").replace("-03-", "-12-")


def draft(client, changes=STRICTER, **fields):
    facts = {"standard": "GB 2762-2026", "in_force_from": "2026-11-01", "source": "Announcement 7"} | fields
    return client.post("/limits/editions/new/", facts | {"file": SimpleUploadedFile("changes.csv", changes)})


def verdict(code):
    return Sample.objects.get(code=code).verdict


@pytest.mark.parametrize(("day", "edition", "limit"), [("2023-06-29", "2017", "5.0"), ("2023-06-30", "2022", "2.0")])
def test_the_page_shows_the_limits_of_the_chosen_day(as_viewer, day, edition, limit):
    response = as_viewer.get("/limits/", {"date": day, "food": "wheat_flour"})
    assert f"Maximum levels on {day} GB 2762-{edition} GB 2761-2017" in words(response)
    assert f"Wheat flour 0.02 0.5 0.2 0.1 1.0 {limit} " in words(response)


def test_each_edition_has_its_dates_and_says_where_it_was_read(as_viewer):
    text = words(as_viewer.get("/limits/", {"date": "2020-01-01"}))
    assert "GB 2762-2017 In force 2017-09-17 2023-06-29 Second-hand" in text
    assert "GB 2762-2025 2026-09-02 – Read in the text of the standard" in text


def test_a_day_before_every_edition_and_a_wrong_day_are_both_explained(as_viewer):
    assert "No edition before GB 2762-2012" in words(as_viewer.get("/limits/", {"date": "2010-01-01"}))
    assert "Enter a valid date" in words(as_viewer.get("/limits/", {"date": "soon"}))


def test_an_edition_changes_nothing_until_it_is_applied_and_then_what_it_showed(as_admin, as_viewer):
    send(LATER)
    address = draft(as_admin).url
    limits, effect = words(as_admin.get(address)), as_admin.get(f"{address}effect/").text
    assert "Wheat flour Pb mg/kg 0.2 0.1 Stricter" in limits
    assert "Wheat flour Cr mg/kg 1.0 – No limit Removed" in limits
    assert "Samples whose verdict changes: 1." in effect
    assert re.findall(r">(A\d)</a>", effect) == ["A3"]
    assert verdict("A3") == "pass"
    assert as_viewer.get(address).status_code == 403
    assert "GB 2762-2026" not in words(as_viewer.get("/limits/", {"date": "2026-11-01"}))

    as_admin.post(f"{address}apply/")
    assert "being judged again" in words(as_viewer.get(address))
    run_jobs("rejudge")
    assert (verdict("A1"), verdict("A3")) == ("pass", "fail")
    assert "have been judged again" in words(as_viewer.get(address))
    assert "Announcement 7" in words(as_viewer.get("/limits/", {"date": "2026-11-01"}))
    assert AuditEntry.objects.get(action="edition.applied").user.username == "admin"
    assert "applied already" in words(as_admin.post(f"{address}discard/", follow=True))


def test_the_label_command_judges_by_a_downloaded_edition(as_admin, tmp_path):
    address = draft(as_admin).url
    as_admin.post(f"{address}apply/")
    (tmp_path / "edition.csv").write_bytes(as_admin.get(f"{address}file/").getvalue())
    (tmp_path / "survey.csv").write_text(LATER)
    command = [
        sys.executable,
        "-m",
        "foodrisk",
        "label",
        tmp_path / "survey.csv",
        "--edition",
        tmp_path / "edition.csv",
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lead = next(r for r in csv.DictReader(io.StringIO(printed)) if (r["sample_id"], r["hazard"]) == ("A3", "Pb"))
    assert (lead["standard"], lead["limit"], lead["verdict"]) == ("GB 2762-2026", "0.1", "fail")


def test_the_example_file_is_accepted_and_its_draft_can_be_discarded(as_admin):
    address = draft(as_admin, as_admin.get("/limits/example-changes.csv").getvalue()).url
    assert "GB 2762-2026 is drafted" in words(as_admin.get("/limits/"))
    as_admin.post(f"{address}discard/")
    assert not Edition.objects.exists()


def test_a_limit_in_the_wrong_unit_is_pointed_out(as_admin):
    assert "Check the unit" in words(as_admin.get(draft(as_admin, STRICTER.replace(b"mg/kg", b"ug/kg")).url))


@pytest.mark.parametrize(
    ("changes", "fields", "said"),
    [
        (STRICTER.replace(b"wheat_flour,Pb", b"cheese,Pb"), {}, "cheese"),
        (STRICTER, {"in_force_from": "2020-01-01"}, "2026-09-02"),
        (STRICTER, {"standard": "GB 2762-2022"}, "GB 2762-2022"),
        (b"", {}, "empty"),
        (b"x" * (2**20 + 1), {}, "at most 1 MB"),
    ],
    ids=["food", "date", "name", "empty", "large"],
)
def test_a_wrong_edition_is_refused_with_its_cause(as_admin, changes, fields, said):
    assert said in words(draft(as_admin, changes, **fields))
    assert not Edition.objects.exists()


def test_an_inspector_cannot_draft_apply_or_discard(as_admin, as_inspector):
    address = draft(as_admin).url
    assert "Add an edition" not in words(as_inspector.get("/limits/"))
    assert draft(as_inspector).status_code == 403
    assert {as_inspector.post(f"{address}{action}/").status_code for action in ("apply", "discard")} == {403}
    assert {as_inspector.get(f"{address}{part}/").status_code for part in ("effect", "file")} == {403}
