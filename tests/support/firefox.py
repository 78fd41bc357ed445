"""An installed Firefox, driven by WebDriver BiDi. Playwright supports only its own build."""

import itertools
import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

ENTER, ESCAPE = "\ue007", "\ue00c"  # as WebDriver writes these keys


class Firefox:
    def __init__(self, connection):
        self._connection, self._ids = connection, itertools.count()
        self.errors = []  # what scripts have thrown
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded"], contexts=[self.tab])

    def call(self, method, **params):
        self._connection.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        while "id" not in (message := json.loads(self._connection.recv(timeout=60))):
            if message["params"]["type"] == "javascript":
                self.errors.append(message["params"]["text"])
        assert "error" not in message, message
        return message["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", context=self.tab, wait="complete")

    def press(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self.call("input.performActions", context=self.tab, actions=[keyboard])

    def evaluate(self, expression):
        target = {"context": self.tab}
        reply = self.call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def text(self, selector):
        """The text of the element, if it is shown."""
        found = f"document.querySelector({json.dumps(selector)})"
        return self.evaluate(f"{found}?.getClientRects().length ? {found}.innerText : ''")

    def wait_for(self, selector, is_wanted):
        return wait_for(lambda: self.text(selector), is_wanted)


def wait_for(read, is_wanted):
    deadline = time.monotonic() + 60
    while not is_wanted(value := read()):
        assert time.monotonic() < deadline, value
        time.sleep(0.05)
    return value


@contextmanager
def launched(program, folder):
    log, profile = folder / "firefox.log", folder / "profile"
    profile.mkdir()
    # The welcome page of a new profile would call Mozilla's servers.
    (profile / "user.js").write_text('user_pref("browser.aboutwelcome.enabled", false);\n')
    command = [program, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]
    with log.open("wb") as output:
        process = subprocess.Popen([*command, profile, "about:blank"], stdout=output, stderr=output)
    try:
        said = wait_for(log.read_bytes, lambda said: b"listening on ws://" in said)
        address = said.split(b"listening on ")[1].split()[0].decode()
        with connect(f"{address}/session", proxy=None, max_size=None) as connection:
            yield Firefox(connection)
    finally:
        process.terminate()
        process.wait()
