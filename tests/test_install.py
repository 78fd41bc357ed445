"""The project works when installed away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.paths import ROOT


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def from_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def from_git(_):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this copy of the project is not a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_the_installed_demo_serves_its_pages_and_stylesheet(source, tmp_path, serve):
    home = tmp_path / "environment"
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path))
    # The dependencies are borrowed. A path added like this does not bring the checkout with it.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    server = serve(
        "demo", "--no-browser", program=[shutil.which("workbench", path=paths["scripts"])]
    )
    token = server.wait_for(r"Coordinator: \S+/(\w+)\n")[1]
    for path in ("/", "/guide", "/leaderboard", "/static/style.css", "/static/desk/desk.js"):
        assert server.call(token, path)[0] == 200, path
    assert "한국어" in server.call(token, "/judge")[1]
    assert Path("workbench-demo", "runs", "bm25.txt").is_file()
