"""Build minepy into the running Python environment: `python scripts/build_minepy.py`.

minepy is the reference for our MIC and an optional backend. It is under the GPL, so it is no dependency, and its last
release no longer installs as published. This needs a C compiler and Python's headers.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

RELEASE = "minepy==1.2.6"


def main() -> None:
    if find_spec("minepy"):
        print("minepy is already installed.")
        return
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        tools = work / "tools"  # apart from the environment, whose setuptools must stay as it is

        def python(*arguments: str | Path, with_tools: bool = True) -> None:
            environment = {**os.environ, "PYTHONPATH": str(tools)} if with_tools else None
            subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, env=environment, cwd=work)

        pip = ("pip", "--quiet", "--disable-pip-version-check")
        needed = ("setuptools<81", "wheel", "cython", f"numpy=={version('numpy')}")
        python(*pip, "install", "--target", tools, "--no-warn-conflicts", *needed, with_tools=False)
        python(*pip, "download", "--no-deps", "--no-binary", "minepy", "--no-build-isolation", RELEASE)
        with tarfile.open(next(work.glob("minepy-*.tar.gz"))) as archive:
            archive.extractall(work / "source", filter="data")
        source = next((work / "source").iterdir())
        wrapper = source / "minepy" / "mine.pyx"
        wrapper.write_text(wrapper.read_text().replace("NPY_OWNDATA", "NPY_ARRAY_OWNDATA"))  # renamed in NumPy 2
        python("cython", "-3", wrapper)
        python(*pip, "wheel", "--no-deps", "--no-build-isolation", source)
        python(*pip, "install", "--no-deps", next(work.glob("minepy-*.whl")), with_tools=False)
    print("minepy is installed.")


if __name__ == "__main__":
    main()
