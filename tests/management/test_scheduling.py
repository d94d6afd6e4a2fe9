from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from foodrisk.actions.uploads import receive_upload
from foodrisk.ingest import FileOptions
from foodrisk.management import scheduling
from foodrisk.models import Upload


def test_only_previews_that_were_left_for_a_week_are_discarded(db):
    def upload(days_old, preview):
        made = receive_upload(actor=None, dataset_slug="d", name="f", data=b"x", options=FileOptions(), preview=preview)
        Upload.objects.filter(pk=made.pk).update(created_at=timezone.now() - timedelta(days=days_old))
        return made

    forgotten, *kept = upload(8, preview=True), upload(6, preview=True), upload(8, preview=False)
    scheduling.discard_old_previews()
    assert set(Upload.objects.all()) == set(kept)
    assert [default_storage.exists(each.file.name) for each in (forgotten, *kept)] == [False, True, True]


def test_a_chore_that_fails_is_logged_and_does_not_stop_the_scheduler(caplog, monkeypatch):
    def chore():
        raise OSError("disk full")

    monkeypatch.setattr(scheduling, "close_old_connections", lambda: None)
    scheduling.do(chore)
    assert "disk full" in caplog.text
