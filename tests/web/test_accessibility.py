"""Every page can be read by everyone, on any screen."""

import pytest
from axe_playwright_python.sync_playwright import Axe

_HAS_A_BUTTON_OUT_OF_SIGHT = """tables => tables.some(table =>
    [...table.querySelectorAll("button, .button")]
        .some(button => button.getBoundingClientRect().right > innerWidth))"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious_and_no_page_scrolls_sideways(pages, scheme, width):
    axe, faults = Axe(), []
    for page in pages(color_scheme=scheme, viewport={"width": width, "height": 800}):
        faults += [
            (page.url, found["id"], found["nodes"][0]["html"])
            for found in axe.run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((page.url, "scrolls sideways"))
        if width < 640 and page.locator("table").evaluate_all(_HAS_A_BUTTON_OUT_OF_SIGHT):
            faults.append((page.url, "hides a button"))
    assert faults == []
