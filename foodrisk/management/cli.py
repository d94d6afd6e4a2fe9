"""The console script."""

import os
import sys
from importlib import import_module

# These need no database, so they start without Django and leave the data folder alone.
STANDALONE = {
    "label": "foodrisk.management.label",
    "detect": "foodrisk.management.detect",
    "evaluate": "foodrisk.management.evaluate",
}

USAGE = """\
usage: foodrisk COMMAND [options]

Working with files
  label FILE            print each reading's verdict (no database)
  detect FILE           train, score and print alerts as JSON (no database)
  evaluate              measure how well the detectors work (no database)
  load FILE             import a file into a dataset

Running
  serve                 run everything: web server, workers and scheduler
  web                   run the web server alone
  worker                run one worker
  scheduler             run the scheduler alone

Looking after it
  createkey NAME        make an API key
  revokekey [KEY]       revoke an API key, or list them
  changepassword NAME   set a user's password
  health                check the database, the broker and the workers
  backup FILE           save the database, uploads and models, even while running
  restore FILE          fill an empty installation from a backup

`foodrisk COMMAND --help` lists a command's options, and `foodrisk help` Django's own commands."""


def main() -> int:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in ("-h", "--help"):
        print(USAGE)
        return 0
    # torch's threads spin while they wait, which makes training many times slower beside any other busy process.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if command in STANDALONE:
        return import_module(STANDALONE[command]).main(arguments)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "foodrisk.settings")
    import_module("django.core.management").execute_from_command_line(["foodrisk", command, *arguments])
    return 0
