import re
import shlex
import shutil
import subprocess

import pytest

from foodrisk.api.errors import STATUSES
from tests.server import ROOT

MANUAL = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def test_the_manual_lists_every_error_code():
    assert [code for code in STATUSES if f"`{code}`" not in MANUAL] == []


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="The commands need bash, curl and jq.")
def test_the_manuals_commands_run_as_they_are_written(server, tmp_path):
    commands = "\n".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).replace("inspections", "api-manual")
    script = f'set -eo pipefail\nfoodrisk() {{ {shlex.join(server.command)} "$@"; }}\n{commands}'
    environment = server.environment | {"FOODRISK_PUBLIC_URL": server.url, "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for shown in ('"status": "done"', '"value": "0.135"', '"verdict": "fail"', '"closed"', "Revoked lims"):
        assert shown in done.stdout
    assert len((tmp_path / "readings.csv").read_text(encoding="utf-8").splitlines()) == 5
