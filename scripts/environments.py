"""Virtual environments for the scripts that must work on a fresh clone."""

import os
import sqlite3
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prepare(name: str, extras: str = "") -> Path:
    """Install the project in `.venv-NAME` unless it is up to date there. Returns its Python."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can say so)
        sys.exit("The workbench needs Python 3.11 or later.")
    if sqlite3.sqlite_version_info < (3, 37):
        sys.exit(
            "The workbench needs SQLite 3.37 or later, and this Python has "
            f"{sqlite3.sqlite_version}. Use a Python that brings its own, "
            "such as one from uv or conda-forge."
        )
    folder = ROOT / f".venv-{name}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # The path is part of it because an editable install does not survive a move.
    wanted = f"{ROOT} {extras}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    installed = folder / "installed-from"
    if not installed.is_file() or installed.read_bytes() != wanted:
        print(f"Setting up {folder}; this takes a minute, once.", file=sys.stderr, flush=True)
        venv.create(folder, with_pip=True, clear=True, symlinks=os.name != "nt")
        run(python, "-m", "pip", "install", "--quiet", "--editable", f".{extras}", cwd=ROOT)
        installed.write_bytes(wanted)
    return python


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a command, and exit as it did if it fails."""
    try:
        if status := subprocess.call(command, cwd=cwd):
            sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(130)
