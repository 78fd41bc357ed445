"""Finding a Chromium or Chrome for the browser tests."""

import os
import shutil

_PROGRAMS = (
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


def find_browser() -> str | None:
    """WORKBENCH_BROWSER, else an installed one. None leaves Playwright to use its own."""
    return os.environ.get("WORKBENCH_BROWSER") or next(
        filter(None, map(shutil.which, _PROGRAMS)), None
    )
