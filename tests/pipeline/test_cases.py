"""The upload path gives each case the result that `label` must."""

import csv
from decimal import Decimal
from pathlib import Path

import pytest

from foodrisk.ingest import Problem
from foodrisk.models import Alert, Reading, Sample
from tests.support import send

pytestmark = pytest.mark.django_db

CASES = Path(__file__).parent.parent / "cases"
COLUMNS = ("sample_id", "date", "food", "hazard", "qualifier", "value", "verdict")


def content_for(answer):
    name = answer.name.split(".")[0]
    [source] = [path for path in CASES.glob(f"{name}.*") if path.name.count(".") == 1]
    return source.read_bytes()


def comparable(rows):
    return sorted((*map(str, row[:5]), Decimal(row[5] or -1), row[6]) for row in rows)


@pytest.mark.parametrize("answer", sorted(CASES.glob("*.expected.csv")), ids=lambda path: path.name)
def test_the_stored_readings_are_the_expected_ones_however_often_the_file_is_sent(answer):
    expected = [[row[name] for name in COLUMNS] for row in csv.DictReader(answer.read_text("utf-8").splitlines())]
    for extra in ({}, {}, {"food": "barley"}):
        send(content_for(answer), **extra)
        stored = Reading.objects.standing().values_list("sample__code", "sample__date", "sample__food", *COLUMNS[3:])
        assert comparable(stored) == comparable(expected)
        assert {alert.sample.code for alert in Alert.objects.all()} == {row[0] for row in expected if row[6] == "fail"}


@pytest.mark.parametrize("answer", sorted(CASES.glob("*.refusal.txt")), ids=lambda path: path.name)
def test_a_refused_file_names_its_option_and_stores_nothing(answer):
    upload = send(content_for(answer))
    assert answer.read_text("utf-8").strip() in str(Problem.from_json(upload.problems[0]))
    assert (upload.status, Sample.objects.count()) == ("failed", 0)
