from typing import Any

from django.core.management.base import BaseCommand

from foodrisk.management.installation import prepare_service
from foodrisk.management.presence import stop_on_signals
from foodrisk.management.scheduling import run_scheduler


class Command(BaseCommand):
    help = "Run the scheduler alone: it revives stalled jobs, and queues retraining and notifications."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_service()
        run_scheduler(stop_on_signals())
