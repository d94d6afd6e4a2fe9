import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from foodrisk.models import Dataset, Reading, Sample, Upload, User
from tests.support import VERDICT_JOBS, run_jobs, send
from tests.web.reading import SURVEY, words

OWN_HEADERS = "Ref no,When,Goods,Assay 7,Phone\nX1,03/04/2024,Golden Mix,250,555-0100\n"


def preview(client, content, **fields):
    file = SimpleUploadedFile("file.csv", content.encode() if isinstance(content, str) else content)
    return client.post("/uploads/", {"file": file, "dataset": "survey"} | fields, follow=True)


def review(client, page, picks=None, **fields):
    """Send a preview's form back, with `picks` chosen for some columns or food names."""
    form = page.context["form"]
    chosen = {choice.name: (picks or {}).get(choice.source, choice.chosen) for choice in form.columns + form.foods}
    shown = {name: form[name].value() or "" for name in form.fields}
    return client.post(f"/uploads/{page.context['upload'].pk}/review/", shown | chosen | fields, follow=True)


def confirm(client, page):
    review(client, page, confirm="")
    run_jobs(*VERDICT_JOBS)
    return client.get(f"/uploads/{page.context['upload'].pk}/")


def mapped(client):
    picks = {"Ref no": "sample_id", "When": "date", "Goods": "food", "Assay 7": "Pb"}
    page = review(client, preview(client, OWN_HEADERS), picks, unit="ug/kg", date_order="mdy")
    return review(client, page, {"Golden Mix": "wheat_flour"})


def test_a_preview_stores_nothing_until_it_is_confirmed(as_inspector):
    page = preview(as_inspector, SURVEY)
    assert "Samples 5 5 new Failures 2" in words(page)
    assert not Sample.objects.exists()
    assert not Dataset.objects.exists()
    assert "Stored and judged." in words(confirm(as_inspector, page))
    assert Sample.objects.count() == 5


def test_a_refused_file_is_mended_in_its_preview(as_inspector):
    confirm(as_inspector, mapped(as_inspector))
    reading = Reading.objects.get()
    assert (reading.sample.code, str(reading.sample.date), reading.sample.food) == ("X1", "2024-03-04", "wheat_flour")
    assert (reading.hazard, reading.value, reading.verdict) == ("Pb", "0.25", "fail")


def test_a_mapping_is_remembered_for_the_same_headers(as_inspector):
    confirm(as_inspector, mapped(as_inspector))
    text = words(preview(as_inspector, OWN_HEADERS.replace("X1", "X2")))
    assert "have been filled in" in text
    assert "Samples 1 1 new Failures 1" in text


def test_a_remedy_names_the_control_and_not_a_command_line_option(as_inspector):
    text = words(preview(as_inspector, "sample_id,date,food,Pb\nA,2024-01-01,rice,1\n"))
    assert "set this in the preview: Unit." in text
    assert "--unit" not in text


def test_changes_that_were_never_previewed_are_shown_before_they_are_imported(as_inspector):
    page = review(as_inspector, preview(as_inspector, SURVEY), {"noodles": "wheat_flour"}, confirm="")
    assert "Check it, then confirm" in words(page)
    assert "Failures 3" in words(page)
    assert Upload.objects.get().status == "preview"


def test_a_preview_changed_in_another_window_is_not_confirmed(as_inspector):
    stale = preview(as_inspector, SURVEY)
    review(as_inspector, stale, {"noodles": "wheat_flour"})
    assert "changed in another window" in words(review(as_inspector, stale, confirm=""))
    assert Upload.objects.get().status == "preview"


def test_a_misspelt_column_name_does_not_trap_the_preview(as_inspector):
    page = preview(as_inspector, SURVEY, columns="Led=Pb")
    assert "no column named “Led”" in words(page)
    assert "Samples 5" in words(review(as_inspector, page))


@pytest.mark.parametrize(("content", "cause"), [(b"", "holds no rows"), (b"%PDF-1.7\n\0\1\2" * 50, "not a table")])
def test_a_file_that_is_no_table_names_the_cause_and_leaves_nothing(as_inspector, content, cause):
    assert cause in words(preview(as_inspector, content))
    assert not Upload.objects.exists()


def test_discarding_a_preview_removes_its_file(as_inspector):
    upload = preview(as_inspector, SURVEY).context["upload"]
    as_inspector.post(f"/uploads/{upload.pk}/discard/")
    assert not Upload.objects.exists()
    assert not default_storage.exists(upload.file.name)


def test_real_records_cannot_join_a_simulated_dataset(as_inspector):
    send(SURVEY, "demo")
    Dataset.objects.update(simulated=True)
    assert "That dataset is simulated" in words(preview(as_inspector, SURVEY, dataset="Demo"))


def test_columns_that_are_not_read_are_shown_only_to_the_sender_and_admins(as_inspector, as_admin):
    page = mapped(as_inspector)
    address = f"/uploads/{page.context['upload'].pk}/"
    colleague = Client()
    colleague.force_login(User.objects.create_user("colleague", role="inspector"))
    assert "555-0100" in words(as_admin.get(address))
    assert colleague.get(address).status_code == 403
    confirm(as_inspector, page)
    assert "555-0100" not in colleague.get(address).text


def test_the_preview_points_out_a_likely_slip_of_a_thousand(as_inspector):
    rows = "".join(f"S{n},2024-01-01,wheat flour,{150 + n}\n" for n in range(10))
    assert "Check the unit." in words(preview(as_inspector, "sample_id,date,food,DON (mg/kg)\n" + rows))
    assert "Check the unit." not in words(preview(as_inspector, "sample_id,date,food,DON (ug/kg)\n" + rows))


def test_a_reason_turns_conflicts_into_corrections(as_inspector):
    send(SURVEY)
    page = preview(as_inspector, SURVEY.replace("0.30", "0.03"))
    assert "Unchanged 9 readings already stored Conflicting 1" in words(page)
    page = review(as_inspector, page, correction="Typing error")
    assert "Superseding 1" in words(page)
    confirm(as_inspector, page)
    assert Sample.objects.get(code="A2").verdict == "pass"
