"""compose.yaml: that it is valid and safe, and that its commands work as plain processes."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.server import ROOT, wait_for
from tests.services import program
from tests.system.deployments import COMPOSE
from tests.system.outcomes import survey


def compose_config(folder, settings):
    (folder / "compose.yaml").write_text((ROOT / "compose.yaml").read_text())
    (folder / ".env").write_text(settings)
    command = [program("docker-compose"), "--profile", "gpu", "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_compose_has_no_default_secrets(tmp_path):
    refusal = compose_config(tmp_path, (ROOT / ".env.example").read_text())
    assert refusal.returncode != 0
    assert "_PASSWORD" in refusal.stderr


def test_compose_is_valid_passes_settings_on_and_publishes_only_the_web_on_loopback(tmp_path):
    done = compose_config(tmp_path, "POSTGRES_PASSWORD=one\nREDIS_PASSWORD=two\nFOODRISK_TIME_ZONE=UTC\n")
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("web", "127.0.0.1")]
    assert all(service["healthcheck"]["test"] for service in services.values())
    gpu = services["training-gpu"]["environment"]
    assert (gpu["FOODRISK_DEVICE"], gpu["FOODRISK_TIME_ZONE"]) == ("cuda", "UTC")
    assert gpu["DATABASE_URL"] == "postgres://foodrisk:one@postgres:5432/foodrisk"


def test_services_started_together_migrate_once_and_make_one_admin(services):
    services.wait_until_ready()
    migrations = services.query("SELECT app, name FROM django_migrations")
    assert len(migrations) == len(set(migrations))
    assert services.query("SELECT username FROM foodrisk_user") == [("admin",)]
    assert services.log.read_text().count("password: ") == 1


def test_each_health_check_passes_and_a_stopped_worker_fails_its_own_and_readiness(services):
    def is_healthy(name):
        return services.attempt(*services.here(COMPOSE[name]["healthcheck"]["test"][1:])).returncode == 0

    services.wait_until_ready()
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(is_healthy, services.NAMES))

    services.processes["verdicts"].terminate()
    try:
        assert services.processes["verdicts"].wait(60) == 0
        wait_for(lambda: not services.readiness()["ready"])
        assert [name for name, passed in services.readiness()["checks"].items() if not passed] == ["verdicts"]
        assert not is_healthy("verdicts")
    finally:
        services.start_service("verdicts")


def test_metrics_and_readiness_show_the_running_parts(deployment):
    deployment.wait_until_ready()
    families = text_string_to_metric_families(deployment.api.get(f"{deployment.url}/metrics").text)
    up = {
        sample.labels["part"]: sample.value
        for family in families
        if family.name == "foodrisk_up"
        for sample in family.samples
    }
    assert up == dict.fromkeys(["database", "broker", "verdicts", "scoring", "training", "scheduler"], 1)


def test_logs_are_json_with_a_line_for_each_request_and_no_secrets(services):
    services.finished(services.post_file(survey(slice(5)), "logged"))
    log = services.log.read_text()
    greeting = ("Foodrisk is at", "Sign in with", "  username:", "  password:", "This password")
    lines = [json.loads(line) for line in log.splitlines() if line and not line.startswith(greeting)]
    assert all({"time", "level", "logger", "message"} <= set(line) for line in lines)
    assert ("POST", "/api/v1/uploads/", 202) in [tuple(map(line.get, ("method", "path", "status"))) for line in lines]
    assert services.api.headers["Authorization"].split()[1] not in log
    assert services.redis.url not in log
