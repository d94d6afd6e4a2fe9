import random

import pytest

from foodrisk.actions.datasets import remove_dataset
from foodrisk.actions.uploads import withdraw_upload
from foodrisk.models import Alert, Dataset, Reading, Sample, Upload
from foodrisk.queries import changes
from tests.api.calls import FILE, client_with, error, get, post, rows
from tests.support import VERDICT_JOBS, run_jobs, send

pytestmark = pytest.mark.django_db

SAMPLE = ("date", "food", "region", "verdict", "withdrawn", "in_conflict")
READING = ("id", "hazard", "value", "verdict", "state")
ALERT = ("status", "standing", "hazards", "version")


class Mirror:
    """What an integrator would write."""

    def __init__(self, client):
        self.client, self.cursor, self.held = client, "", {}

    def follow(self, page_size):
        page = get(self.client, "changes/", cursor=self.cursor, page_size=page_size)
        for change in page["results"]:
            kind = change["type"]
            if kind == "dataset_removed":
                self.held = {key: row for key, row in self.held.items() if row["dataset"] != change["dataset"]}
            elif kind in ("sample", "alert"):
                self.held[kind, change[kind]["id"]] = change[kind]
        self.cursor = page["cursor"]
        return page["next"]

    def catch_up(self):
        while self.follow(7):
            pass
        state = {}
        for (kind, pk), row in self.held.items():
            state[kind, pk] = [row[name] for name in (SAMPLE if kind == "sample" else ALERT)]
            state[kind, pk] += [tuple(reading[name] for name in READING) for reading in row.get("readings", ())]
        return state


def database():
    state = {("alert", pk): row for pk, *row in Alert.objects.values_list("id", *ALERT)}
    for pk, day, *row in Sample.objects.values_list("id", *SAMPLE):
        readings = Reading.objects.filter(sample=pk).exclude(state="repeat").order_by("id")
        state["sample", pk] = [day.isoformat(), *row, *readings.values_list(*READING)]
    return state


def withdraw(upload):
    withdraw_upload(actor=None, upload=upload, reason="Wrong file")
    run_jobs(*VERDICT_JOBS)


@pytest.mark.parametrize("seed", range(3))
def test_a_mirror_that_lags_behind_all_kinds_of_writes_ends_equal_to_the_database(api, seed):
    chance, mirror = random.Random(seed), Mirror(api)
    Dataset.objects.create(slug="demo", name="Demo", simulated=True)
    send(FILE, "demo")
    for step in range(16):
        lines = [
            f"S{n},2024-03-{n + 1:02},rice,{chance.choice(['', 'Henan'])},{chance.choice([0.1, 0.3])},0.1"
            for n in chance.sample(range(9), 4)
        ]
        content = "\n".join(["sample_id,date,food,region,Cd (mg/kg),Pb (mg/kg)", *lines])
        send(content, chance.choice("ab"), correction=chance.choice(["", "", "Retyped"]))
        if chance.random() < 0.4:
            withdraw(chance.choice(Upload.objects.filter(status="done").order_by("id")))
        if alert := Alert.objects.order_by("id").last():
            post(api, f"alerts/{alert.pk}/review/", {"version": alert.version, "status": "acknowledged"})
        if step == 8:
            remove_dataset(actor=None, dataset=Dataset.objects.get(slug="demo"))
            send(FILE.replace("Henan", "Anhui"), "demo")
        mirror.follow(chance.randint(1, 6))
    assert mirror.catch_up() == database() == Mirror(api).catch_up()
    assert {"superseded", "conflict", "withdrawn"} <= set(Reading.objects.values_list("state", flat=True))
    assert get(api, "changes/", cursor=mirror.cursor)["results"] == []


def test_a_write_that_lands_between_the_queries_of_one_call_is_not_skipped(api, monkeypatch):
    send(FILE, "first")
    mirror, after = Mirror(api), changes._after

    def interrupted(rows, *arguments):
        if rows.model is Alert and not Dataset.objects.filter(slug="second").exists():
            send(FILE, "second")
        return after(rows, *arguments)

    monkeypatch.setattr(changes, "_after", interrupted)
    mirror.follow(100)
    assert mirror.catch_up() == database() and Sample.objects.count() == 8


def test_a_withdrawal_comes_with_its_reason_and_only_to_keys_of_its_dataset(api):
    upload = send(FILE, "mine")
    cursor = get(api, "changes/")["cursor"]
    withdraw(upload)
    first, *others = rows(client_with("read", datasets=["mine"]), "changes/", cursor=cursor)
    assert (first["upload_withdrawn"]["upload"], first["upload_withdrawn"]["reason"]) == (upload.pk, "Wrong file")
    assert [change["sample"]["withdrawn"] for change in others if "sample" in change] == [True] * 4
    assert [change["alert"]["status"] for change in others if "alert" in change] == ["lapsed"] * 2
    assert rows(client_with("read", datasets=["theirs"]), "changes/") == []


def test_a_cursor_from_beyond_the_last_write_is_refused(api):
    assert error(api.get("/api/v1/changes/?cursor=999.0.0")) == (409, "cursor_ahead")
    assert error(api.get("/api/v1/changes/?cursor=yesterday")) == (400, "invalid", "cursor")
