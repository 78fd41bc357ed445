"""Fixtures for a real server and a real browser."""

import http.client
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.browsers import find_browser
from workbench.campaign.state.store import Store

WORKBENCH = (sys.executable, "-m", "workbench")
_STARTUP = Path(__file__).with_name("startup")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Server:
    """A `workbench` command that serves, in a process of its own, on a free port."""

    def __init__(self, *command, program=WORKBENCH):
        self.command, self.port = [*program, *(command or ["serve"])], 0
        self.start()

    def start(self):
        """Also starts it again after `kill`, on the same port."""
        handle, name = tempfile.mkstemp(suffix=".log", dir=".")
        self.log = Path(name).resolve()
        modules = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [*self.command, "--port", str(self.port)],
            stdout=handle,
            stderr=handle,
            env=os.environ | {"PYTHONPATH": modules},
        )
        os.close(handle)
        with Store.open(Path(self.wait_for(r"Serving (.+) at ")[1])) as store:
            self.port = store.settings.port
        self.url = f"http://127.0.0.1:{self.port}"

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.output())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.output()
            time.sleep(0.02)
        return found

    def output(self):
        return self.log.read_text(encoding="utf-8")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, token, path, body=None):
        """The status and text of a GET or, with a body, a POST."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, sent, {"Authorization": f"Bearer {token}"})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()


@pytest.fixture(scope="session", autouse=True)
def compiled_templates(tmp_path_factory):
    os.environ["COMPILED_TEMPLATES"] = str(tmp_path_factory.mktemp("templates"))
    runpy.run_path(str(_STARTUP / "sitecustomize.py"))


@pytest.fixture
def serve(write):
    """`serve()` starts a `Server` on campaign.db, and stops it when the test ends."""
    started = []

    def start(*command, **options):
        started.append(Server(*command, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()
        assert "Traceback" not in server.output(), server.output()


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def visit(browser):
    """`visit(server, token)` opens an invitation in a new browser profile, and gives the page.

    The test fails if a script throws or the content security policy blocks anything.
    """
    contexts, faults = [], []

    def open_link(server, token, with_progress_pages=False, **context_options):
        if not with_progress_pages:  # a busy machine would show one in place of any page
            context_options["extra_http_headers"] = {"Prefer": "wait=60"}
        contexts.append(browser.new_context(**context_options))
        contexts[-1].set_default_timeout(20_000)
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.goto(f"{server.url}/invitation/{token}")
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not faults
