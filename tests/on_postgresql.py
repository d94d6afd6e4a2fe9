"""Runs the tests that use the database again, on a PostgreSQL of their own: python -m tests.on_postgresql [options]"""

import os
import sys

import pytest

from tests.services import Postgres


class DatabaseTests:
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        ]


if __name__ == "__main__":
    with Postgres() as postgres:
        os.environ["FOODRISK_TEST_DATABASE_URL"] = postgres.url()
        sys.exit(pytest.main(sys.argv[1:], plugins=[DatabaseTests()]))
