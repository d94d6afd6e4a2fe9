import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from foodrisk.actions.keys import create_key
from foodrisk.models import User
from foodrisk.queries.mirror import MIRROR
from tests.server import Server


@pytest.fixture(autouse=True)
def _empty_cache():
    """Cached figures are keyed by revision, and every test's revisions start from one."""
    cache.clear()
    MIRROR.forget()


@pytest.fixture
def viewer(db):
    return User.objects.create_user("viewer", role="viewer")


@pytest.fixture
def inspector(db):
    return User.objects.create_user("inspector", role="inspector")


@pytest.fixture
def admin(db):
    return User.objects.create_user("admin", role="admin")


@pytest.fixture
def api(db):
    """A client with a key that may write."""
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION="Bearer " + create_key(actor=None, name="tests", scope="write")[1])
    return client


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A first start, demo and all, shared by the journeys; each uses datasets of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
