"""`backup` and `restore`, as an operator runs them."""

import json
from zipfile import ZipFile

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.services import Redis
from tests.system.deployments import Deployment
from tests.system.outcomes import findings, records, records_of_first, survey
from tests.system.traps import PART_SAMPLES

CHINESE = (
    '抽样编号,抽样日期,食品名称,生产企业,镉 (mg/kg)\nXC1,2024-03-01,小麦粉,"面粉\\厂\t""一""",0.10000000000000001\n'
)


@pytest.fixture(scope="module")
def backup(embedded, tmp_path_factory):
    """Taken while a worker is inside the transaction that stores the second part of the dataset `half`."""
    embedded.post_file(CHINESE.encode(), "中文")
    embedded.post_file(survey(slice(260)), "moved")
    embedded.wait_until_idle()
    embedded.set_traps("import-committing")
    embedded.post_file(survey(slice(150)), "half")
    held = embedded.held_at("import-committing")
    folder = tmp_path_factory.mktemp("backups")
    try:
        embedded.run("backup", str(folder))
    finally:
        held.release()
    embedded.wait_until_idle()
    [file] = folder.iterdir()
    return file


@pytest.fixture
def s3():
    """The settings for a bucket in a local mock."""
    mock = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    mock.start()
    endpoint = f"http://127.0.0.1:{mock.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "tests", "aws_secret_access_key": "tests"}
    client = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **keys)
    client.create_bucket(Bucket="foodrisk")
    settings = {name.upper(): value for name, value in keys.items()} | {
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "FOODRISK_S3_BUCKET": "foodrisk",
        "FOODRISK_S3_ENDPOINT": endpoint,
    }
    yield client, settings
    mock.stop()


def contents(path):
    """Each table's rows and each file's bytes. JSON is parsed, since PostgreSQL writes it in its own way."""

    def parsed(cell):
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("{", "[")) else cell

    with ZipFile(path) as archive:
        found = {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}
    for name in found:
        if name.startswith("tables/"):
            found[name] = [list(map(parsed, row)) for line in found[name].splitlines() for row in json.loads(line)]
    return found


def rewritten(backup, target, change):
    with ZipFile(backup) as source, ZipFile(target, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, change(name, source.read(name)))
    return str(target)


def test_an_embedded_installation_moves_to_postgresql_and_s3_and_carries_on(embedded, backup, postgres, s3, tmp_path):
    bucket, storage = s3
    with Redis() as redis:
        moved = Deployment(
            tmp_path / "moved", DATABASE_URL=postgres.new_database(), CELERY_BROKER_URL=redis.url, **storage
        )
        moved.run("restore", str(backup))
        assert records(moved, "half") == records_of_first(PART_SAMPLES)
        assert findings(moved, "moved") == findings(embedded, "moved")
        moved.run("backup", str(tmp_path / "again.zip"))
        assert contents(tmp_path / "again.zip") == contents(backup)

        with moved:
            assert moved.password is None
            # The old installation's key, and its answers.
            moved.api.headers = embedded.api.headers
            for dataset in ("中文", "moved"):
                for path in ("samples/", "readings/", "alerts/"):
                    assert moved.results(path, dataset=dataset) == embedded.results(path, dataset=dataset)

            for deployment in (moved, embedded):
                deployment.post_file(survey(slice(260, 300)), "moved")
                deployment.wait_until_idle()
            assert records(moved, "half") == records_of_first(150)
            assert records(moved, "moved") == records_of_first(300)
            assert len(findings(moved, "moved")["scores"]) == 300
            assert findings(moved, "moved") == findings(embedded, "moved")

    stored = {item["Key"] for item in bucket.list_objects_v2(Bucket="foodrisk")["Contents"]}
    named = moved.query("SELECT file FROM foodrisk_upload UNION SELECT file FROM foodrisk_trainedmodel")
    assert stored == {name for (name,) in named if name}
    assert not moved.files.exists()

    back = Deployment(tmp_path / "back")
    back.run("restore", str(tmp_path / "again.zip"))
    back.run("backup", str(tmp_path / "back.zip"))
    assert contents(tmp_path / "back.zip") == contents(backup)


def test_nothing_is_overwritten_by_a_restore_or_a_backup(embedded, backup):
    before = backup.read_bytes(), records(embedded, "half")
    assert "never overwrites" in embedded.attempt("restore", str(backup)).stderr
    assert "exists already" in embedded.attempt("backup", str(backup)).stderr
    assert (backup.read_bytes(), records(embedded, "half")) == before
    assert backup.stat().st_mode & 0o077 == 0


def test_a_damaged_or_later_backup_is_refused_before_anything_is_written(backup, tmp_path):
    def other_verdict(name, data):
        return data.replace(b'"fail"', b'"pass"') if name == "tables/foodrisk_reading.jsonl" else data

    def later_release(name, data):
        return data.replace(b'"migration": "', b'"migration": "9') if name == "manifest.json" else data

    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-1000])
    new = Deployment(tmp_path / "new")
    for file, reason in [
        (rewritten(backup, tmp_path / "changed.zip", other_verdict), "does not match its hash"),
        (rewritten(backup, tmp_path / "later.zip", later_release), "or a later one"),
        (str(tmp_path / "cut.zip"), "only part of one"),
    ]:
        refusal = new.attempt("restore", file)
        assert refusal.returncode == 1
        assert reason in refusal.stderr
    assert not new.files.exists()
    assert not new.query("SELECT name FROM sqlite_master")


def test_a_restore_that_fails_leaves_nothing_and_a_backup_names_lost_files(backup, tmp_path):
    new = Deployment(tmp_path / "new")
    with ZipFile(backup) as archive:
        last = list(json.loads(archive.read("manifest.json"))["files"])[-1]
    (new.files / last).parent.mkdir(parents=True)
    (new.files / last).write_text("another installation's")
    assert "already has another file" in new.attempt("restore", str(backup)).stderr
    assert [file for file in new.files.rglob("*") if file.is_file()] == [new.files / last]

    (new.files / last).unlink()
    new.run("restore", str(backup))
    (new.files / last).unlink()
    done = new.attempt("backup", str(tmp_path / "short.zip"))
    assert done.returncode == 1
    assert f"{last} is missing" in done.stderr
    assert contents(tmp_path / "short.zip") == {
        name: data for name, data in contents(backup).items() if last not in name
    }
