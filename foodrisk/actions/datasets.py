"""Renaming and removing datasets."""

from django.core.files.storage import default_storage
from django.db import connection
from django.utils.translation import gettext as _

from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.models import Actor, Alert, AuditEntry, Dataset, Mention, Reading, Sample, TrainedModel, Upload


def change_dataset(*, actor: Actor, dataset: Dataset, name: str) -> None:
    with writing():
        Dataset.objects.filter(pk=dataset.pk).update(name=name)
        record(actor, AuditEntry.Action.DATASET_CHANGED, dataset_slug=dataset.slug, details={"name": name})


def remove_dataset(*, actor: Actor, dataset: Dataset) -> None:
    """Delete a simulated or empty dataset. Real records are never deleted: their uploads are withdrawn instead."""
    with writing():
        samples = Sample.objects.filter(dataset=dataset)
        if not dataset.simulated and samples.exists():
            raise ActionError(_("Real records cannot be deleted. Withdraw the uploads that are wrong instead."))
        files = [
            *Upload.objects.filter(dataset=dataset).exclude(file="").values_list("file", flat=True),
            *TrainedModel.objects.filter(monitor__dataset=dataset).values_list("file", flat=True),
        ]
        record(actor, AuditEntry.Action.DATASET_REMOVED, dataset_slug=dataset.slug, details={"name": dataset.name})
        Alert.objects.filter(dataset=dataset).delete()
        AuditEntry.objects.filter(sample__in=samples).update(sample=None)
        Mention.objects.filter(sample__in=samples).delete()
        Reading.objects.filter(sample__in=samples).delete()
        with connection.cursor() as cursor:
            # Django's own delete would first load every sample.
            cursor.execute(f"DELETE FROM {Sample._meta.db_table} WHERE dataset_id = %s", [dataset.pk])
        dataset.delete()
    for name in files:
        default_storage.delete(name)
