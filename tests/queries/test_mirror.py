"""The samples kept in memory answer every filter as the database does."""

from random import Random

import pytest
from django.db import connection
from django.db.models import F, Q
from django.test.utils import CaptureQueriesContext

from foodrisk.actions.datasets import remove_dataset
from foodrisk.actions.uploads import withdraw_upload
from foodrisk.models import Dataset, Sample
from foodrisk.queries.filters import SampleFilter
from foodrisk.queries.mirror import table_of
from tests.support import VERDICT_JOBS, run_jobs, send

CHOICES = {
    "dataset": ["one", "two", "demo", "absent"],
    "food": ["rice", "wheat", "maize"],
    "hazard": ["Pb", "Cd", "DON"],
    "verdict": ["pass", "fail", "indeterminate", "no_limit"],
    "date_from": ["0001-01-01", "2024-01-10", "2024-01-29"],
    "date_to": ["2024-01-01", "2024-01-20", "9999-12-31"],
    "region": ["North", "north", "南部", "Nowhere"],
    "producer": ["A", "B"],
    "laboratory": ["Central"],
    "notice": ["true", "false"],
    "min_ratio": ["0", "0.25", "1", "1e40"],
    "q": ["S1", "a"],
}


def survey(seed):
    draw, results = Random(seed), ["0.05", "0.2", "0.4", "ND", "<0.5", ""]
    columns = [["rice", "wheat"], ["North", "南部", ""], ["A", "B", ""], ["Central", ""], results, results[:-1]]
    lines = (f"S{n},2024-01-{draw.randint(1, 28):02},{','.join(map(draw.choice, columns))}\n" for n in range(150))
    return "sample_id,date,food,region,producer,laboratory,Pb (mg/kg),Cd (mg/kg)\n" + "".join(lines)


@pytest.fixture
def uploads(db):
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    return [send(survey(seed), slug) for seed, slug in enumerate(("one", "two", "demo"))]


def assert_agrees(samples):
    table = table_of(samples)
    assert sorted(table["id"]) == sorted(samples.values_list("id", flat=True)), samples.query
    assert table["date"].is_monotonic_increasing
    return len(table)


def test_any_filters_find_what_the_database_finds(uploads):
    draw, sizes = Random(0), set()
    for _ in range(400):
        chosen = {name: draw.choice(CHOICES[name]) for name in draw.sample(list(CHOICES), draw.randint(0, 4))}
        filters = SampleFilter(chosen)
        assert filters.is_valid()
        sizes.add(assert_agrees(filters.qs))
    assert len(sizes) > 30


@pytest.mark.parametrize(
    "condition",
    [
        Q(food="rice") | Q(region="North"),
        ~Q(peak_ratio__gte=1),
        ~Q(food="rice", region="North"),
        Q(peak_ratio=None),
        Q(peak_ratio__gt=F("ratio_pb")),
        Q(readings__verdict="fail", readings__hazard="Cd"),
        Q(date__range=("2024-01-05", "2024-01-06")),
        Q(date__day=5),
        Q(pk__in=Sample.objects.filter(food="rice")),
    ],
)
def test_other_conditions_do_too(uploads, condition):
    assert assert_agrees(Sample.objects.filter(condition))


def test_plain_filters_do_not_read_the_samples_again(uploads):
    samples = SampleFilter({"hazard": "Pb", "verdict": "pass", "region": "North", "date_from": "2024-01-10"}).qs
    table_of(samples)
    with CaptureQueriesContext(connection) as queries:
        assert len(table_of(samples))
    assert not [query for query in queries if Sample._meta.db_table in query["sql"]]


def test_it_follows_withdrawals_and_removed_datasets(uploads):
    assert assert_agrees(Sample.objects.standing()) == 450
    withdraw_upload(actor=None, upload=uploads[0], reason="Wrong file")
    run_jobs(*VERDICT_JOBS)
    assert assert_agrees(Sample.objects.standing()) == 300
    remove_dataset(actor=None, dataset=uploads[2].dataset)
    assert assert_agrees(Sample.objects.standing()) == 150
