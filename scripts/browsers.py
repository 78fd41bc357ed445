"""Finding the browsers for the tests."""

import os
import shutil

_CHROMIUMS = (
    "chromium-headless-shell",  # the same engine, at half the cost for each new profile
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
)
_FIREFOXES = (
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
)


def find_browser() -> str | None:
    """WORKBENCH_BROWSER, else an installed Chromium. None leaves Playwright to use its own."""
    return os.environ.get("WORKBENCH_BROWSER") or _first_installed(_CHROMIUMS)


def find_firefox() -> str | None:
    return os.environ.get("WORKBENCH_FIREFOX") or _first_installed(_FIREFOXES)


def _first_installed(programs: tuple[str, ...]) -> str | None:
    return next(filter(None, map(shutil.which, programs)), None)
