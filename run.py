"""Installs Foodrisk into .venv and starts it. Uses the standard library alone.

python run.py [options]        run `foodrisk serve [options]`
python run.py test [options]   run `pytest [options]`
python run.py setup            install only, test tools included
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
TORCH = "torch==2.13.0"


def install(*, test_tools: bool) -> None:
    """Does nothing if this set-up is there already, so later starts need no network."""
    inputs = [ROOT / "pyproject.toml", *sorted(ROOT.glob("locale/*/*/*.po"))]
    wanted = hashlib.sha256(bytes(ROOT) + b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / ("installed-with-tests" if test_tools else "installed")
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv; the first time takes a few minutes.", flush=True)
    if not any(VENV.glob("*/pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    has_torch = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    if subprocess.call([PYTHON, "-c", has_torch]):
        pip_install(TORCH)
    pip_install("--editable", ".[test]" if test_tools else ".")
    for done in {stamp, VENV / "installed"}:
        done.write_text(wanted)


def pip_install(*arguments: str) -> None:
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *arguments], cwd=ROOT):
        sys.exit("The installation failed; pip's reason is above. Run this again once that is mended.")


def become(*arguments: str) -> int:
    """Hand over to the environment's Python, so that Ctrl-C and a service manager's signals reach it."""
    if os.name != "nt":
        os.execv(PYTHON, [PYTHON, *arguments])
    return subprocess.call([PYTHON, *arguments])


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Foodrisk needs Python 3.11 or later.")
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    install(test_tools=command in ("test", "setup"))
    if command == "setup":
        return 0
    if command == "test":
        os.chdir(ROOT)
        return become("-m", "pytest", *arguments[1:])
    return become("-m", "foodrisk", "serve", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
