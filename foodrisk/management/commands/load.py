from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from foodrisk.actions.ledger import ActionError, writing
from foodrisk.actions.uploads import confirm_upload, receive_upload
from foodrisk.ingest import Problem, Refusal
from foodrisk.management.file_options import add_file_options, file_options, read_bytes
from foodrisk.management.installation import migrate
from foodrisk.models import Upload
from foodrisk.pipeline.lease import Lease
from foodrisk.pipeline.runner import run_claimed

REPORT = (
    "{samples} samples ({new_samples} new, {failed_samples} fail) with {readings} readings: {new} new, "
    "{unchanged} unchanged, {conflicting} conflicting, {superseding} superseding. "
    "Rows: {ignored} ignored, {rejected} rejected."
)


class Command(BaseCommand):
    help = "Import a file into a dataset, as an upload does. Training and scoring are left to the workers."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dataset", required=True, metavar="SLUG", help="created if it is new")
        parser.add_argument(
            "--correction", default="", metavar="REASON", help="supersede stored values, for this reason"
        )
        add_file_options(parser)

    def handle(self, *args: Any, file: Path, dataset: str, correction: str, **options: Any) -> None:
        migrate()
        try:
            upload = receive_upload(
                actor=None,
                dataset_slug=dataset,
                name=file.name,
                data=read_bytes(file),
                options=file_options(options),
                correction=correction,
                preview=True,
            )
        except (ActionError, Refusal, OSError) as error:
            raise CommandError(error) from error
        with writing():
            # Claimed before any worker can see it, so that it runs here whether or not a server is up.
            lease = Lease.claim(confirm_upload(actor=None, upload=upload).pk)
        assert lease is not None
        run_claimed(lease)

        upload.refresh_from_db()
        for problem in map(Problem.from_json, upload.problems):
            self.stderr.write(str(problem))
        if upload.status != Upload.Status.DONE:
            lease.job.refresh_from_db()
            raise CommandError(lease.job.message)
        self.stdout.write(REPORT.format(**upload.counts))
        if upload.counts["problems"]:
            raise CommandError(f"Problems: {upload.counts['problems']}. Everything else was imported.")
