import pytest

from tests.services import Postgres, Redis
from tests.system.deployments import ComposeServices, Deployment


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="package")
def embedded(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("embedded")) as running:
        yield running


@pytest.fixture(scope="package")
def services(tmp_path_factory):
    # A PostgreSQL of its own, since tests stop it.
    with (
        Postgres() as database,
        Redis() as broker,
        ComposeServices(tmp_path_factory.mktemp("services"), database, broker) as running,
    ):
        yield running


@pytest.fixture(params=["embedded", "services"])
def deployment(request):
    """Each set-up in turn. They are shared, so a test uses datasets of its own."""
    running = request.getfixturevalue(request.param)
    logged = len(running.log.read_text())
    yield running
    for trap in running.traps.iterdir():
        trap.unlink()
    print(running.log.read_text()[logged:])
