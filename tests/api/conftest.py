import pytest

from foodrisk.models import Dataset
from tests.support import as_csv, flour_table, run_jobs, send


@pytest.fixture
def scored(db):
    """A dataset "flour" with a trained monitor, an exceedance and a statistical alert."""
    table = flour_table(330, shift=range(290, 305)).assign(producer="Mill 1", region="Henan", stage="retail")
    table.loc[320, "Pb (mg/kg)"] = 0.9
    send(as_csv(table[:260]), "flour")
    run_jobs()
    send(as_csv(table[260:]), "flour")
    run_jobs()
    return Dataset.objects.get(slug="flour")
