"""The product's settings, for processes that a test can hold still in the middle of a job."""

from importlib import import_module

from django.apps import AppConfig

from foodrisk.settings import *  # noqa: F403
from foodrisk.settings import INSTALLED_APPS


class Traps(AppConfig):
    name = "tests.system"

    def ready(self):
        import_module("tests.system.traps").install()


INSTALLED_APPS = [*INSTALLED_APPS, f"{__name__}.Traps"]
