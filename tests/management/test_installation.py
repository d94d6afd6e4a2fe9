import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from foodrisk.management.installation import migrate


def test_a_database_that_a_later_release_has_migrated_is_refused(db):
    MigrationRecorder(connection).record_applied("foodrisk", "9999_from_a_later_release")
    with pytest.raises(CommandError, match="later release"):
        migrate()
