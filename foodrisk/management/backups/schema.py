"""The tables as a migration left them, so that a release can save and restore an earlier release's data."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

APP = "foodrisk"
# Signs of life mean nothing elsewhere or later. Sessions and failed sign-ins belong to other apps, and are left too.
NOT_SAVED = ("worker",)


def applied_migration() -> str | None:
    """The latest one. Their names begin with their number."""
    return max((name for app, name in MigrationLoader(connection).applied_migrations if app == APP), default=None)


def is_known(migration: str) -> bool:
    return (APP, migration) in MigrationLoader(None).disk_migrations


def tables_at(migration: str) -> dict[str, type[Model]]:
    models = MigrationLoader(None).project_state((APP, migration)).apps.get_app_config(APP).get_models()
    return {model._meta.db_table: model for model in models if model._meta.model_name not in NOT_SAVED}


def columns_of(model: type[Model]) -> list[str]:
    return [field.column for field in model._meta.concrete_fields if field.column]
