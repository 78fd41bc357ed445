"""Set up from a fresh clone and run the tests, in a browser too. Arguments go to pytest."""

import os
import shutil
import sys
from pathlib import Path

from browsers import find_browser
from environments import ROOT, prepare, run


def install_browser(python: Path) -> None:
    if hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get"):
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-y", "-qq", "chromium-headless-shell")
    else:
        run(python, "-m", "playwright", "install", "chromium")


if __name__ == "__main__":
    python = prepare("test", "[test,lint]")
    if not find_browser():
        install_browser(python)
    # The tests start hundreds of processes, which may not be allowed to keep what they compile.
    run(python, "-m", "compileall", "-q", "workbench", cwd=ROOT)
    # The tests keep every core busy, so threads of BLAS would only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Browser tests spend much of their time waiting, and they all come near the end.
    sharing = [f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=worksteal"]
    run(python, "-m", "pytest", *sharing, *sys.argv[1:], cwd=ROOT)
