import pytest
from django.core.files.storage import default_storage

from foodrisk.actions.datasets import remove_dataset
from foodrisk.actions.ledger import ActionError
from foodrisk.models import Alert, Dataset, Reading, Sample
from tests.support import send

pytestmark = pytest.mark.django_db

FAILURE = "sample_id,date,food,Cd (mg/kg)\nA,2024-03-01,wheat,0.5\n"


def test_removing_the_demo_deletes_its_records_and_files_and_nothing_else():
    demo = Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    name = send(FAILURE, "demo").file.name
    send(FAILURE.replace("0.5", "0.6"), "demo", correction="Practice")
    send(FAILURE, "real")
    remove_dataset(actor=None, dataset=demo)
    assert [model.objects.count() for model in (Dataset, Sample, Reading, Alert)] == [1, 1, 1, 1]
    assert not default_storage.exists(name)


def test_real_files_are_kept_out_of_the_demo():
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    send(FAILURE, "demo")
    with pytest.raises(ActionError, match="simulated"):
        send(FAILURE.replace("A,", "B,"), "demo")


def test_real_records_cannot_be_deleted():
    with pytest.raises(ActionError, match="Withdraw"):
        remove_dataset(actor=None, dataset=send(FAILURE).dataset)
    assert Sample.objects.count() == 1
