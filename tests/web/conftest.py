import pytest
from django.test import Client


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def as_viewer(viewer):
    return signed_in(viewer)


@pytest.fixture
def as_inspector(inspector):
    return signed_in(inspector)


@pytest.fixture
def as_admin(admin):
    return signed_in(admin)
