from datetime import date

import pytest

from foodrisk.actions.editions import apply_edition, draft_edition
from foodrisk.actions.ledger import ActionError
from foodrisk.models import Alert, Reading, Sample
from foodrisk.pipeline.editions import preview_edition
from tests.support import run_jobs, send

pytestmark = pytest.mark.django_db

FILE = """\
sample_id,date,production_date,food,Cd (mg/kg),Pb (mg/kg)
made-before,2026-12-05,2026-11-30,wheat flour,0.08,0.3
made-after,2026-12-05,2026-12-01,wheat flour,0.08,0.1
eased,2026-12-06,,wheat flour,0.01,0.3
other-food,2026-12-06,,wheat,0.08,0.1
"""
CHANGES = b"food,hazard,limit,unit\nwheat_flour,Cd,0.05,mg/kg\nwheat_flour,Pb,500,ug/kg\n"


def draft(standard="GB 2762-2026", day=date(2026, 12, 1), data=CHANGES):
    return draft_edition(actor=None, data=data, standard=standard, in_force_from=day, source="An invented edition")


def verdicts():
    return dict(Sample.objects.values_list("code", "verdict"))


def test_the_preview_shows_what_applying_then_does(admin):
    send(FILE)
    before, edition = verdicts(), draft()
    preview = preview_edition(edition)
    assert [(c.hazard, str(c.before.value), str(c.after.value)) for c in preview.limits] == [
        ("Pb", "0.2", "0.5"),
        ("Cd", "0.1", "0.05"),
    ]
    assert preview.sample_verdicts == {("pass", "fail"): 1, ("fail", "pass"): 1}
    assert [(example["sample_id"], example["hazard"]) for example in preview.examples] == [
        ("made-after", "Cd"),
        ("eased", "Pb"),
    ]
    assert verdicts() == before

    apply_edition(actor=admin, edition=edition)
    run_jobs()
    assert verdicts() == {"made-before": "fail", "made-after": "fail", "eased": "pass", "other-food": "pass"}
    assert dict(Alert.objects.values_list("sample__code", "status")) == {
        "made-before": "open",
        "made-after": "open",
        "eased": "lapsed",
    }
    assert set(Reading.objects.filter(sample__code="other-food").values_list("standard", flat=True)) == {"GB 2762-2026"}
    change = Sample.objects.get(code="eased").history.get()
    assert (change.user, change.reason) == (admin, "GB 2762-2026")


def test_a_draft_judges_nothing_and_an_applied_edition_judges_later_uploads():
    edition = draft()
    send(FILE, "first")
    assert verdicts()["made-after"] == "pass"
    apply_edition(actor=None, edition=edition)
    send(FILE.replace("made-after", "later"), "second")
    assert verdicts()["later"] == "fail"


def test_a_draft_made_before_another_edition_was_applied_is_refused():
    stale = draft("GB 2762-2027", date(2027, 6, 1))
    apply_edition(actor=None, edition=draft())
    with pytest.raises(ActionError, match="Another edition"):
        apply_edition(actor=None, edition=stale)


def test_a_file_of_changes_that_cannot_be_read_names_the_cause():
    with pytest.raises(ActionError, match="Zn"):
        draft(data=b"food,hazard,limit,unit\nwheat_flour,Zn,1,mg/kg\n")
