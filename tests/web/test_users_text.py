"""Markup and formulas in what users write stay text, in every page and export."""

import csv
import io
import re
import zipfile
from xml.etree import ElementTree

from tests.support import hostile_campaign as campaign

_ALL_TEXT = """document.documentElement.textContent
    + [...document.querySelectorAll("input")].map((input) => input.value).join()"""


def test_in_pages(pages):
    shown = ""
    for page in pages():
        assert page.locator("[injected]").count() == 0, page.url
        assert not re.search(r"`|\s--\w", page.inner_text("body")), page.url
        shown += page.evaluate(_ALL_TEXT)
    written = [
        *(campaign.TEAM, campaign.MODEL, campaign.COORDINATOR, campaign.FILE_NAME),
        *(campaign.TOPICS + campaign.DOCUMENTS + campaign.RUNS),
        *(campaign.ASSESSORS + campaign.RELEASES + list(campaign.TEXTS.values())),
    ]
    assert [text for text in written if text not in shown] == []


def test_in_exports(replies):
    tables = {address: content for _, address, content in replies("text/csv")}
    [(_, _, packs)] = replies("application/zip")
    with zipfile.ZipFile(io.BytesIO(packs)) as pack:
        assert not re.search(r"[<>\"\\]", "".join(pack.namelist()))
        tables |= {name: pack.read(name) for name in pack.namelist() if name.endswith(".csv")}
    assert len(tables) >= 6
    for name, content in tables.items():
        rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
        cells = [cell for row in rows for cell in row]
        assert any(cell.startswith(f"'{campaign.TRAP}") for cell in cells), name
        assert not [cell for cell in cells if cell.startswith("=")], name

    [(_, _, drawn)] = replies("image/svg+xml")
    chart = ElementTree.fromstring(drawn)
    assert not chart.findall(".//*[@injected]") and campaign.RUNS[0] in chart.itertext()

    [(_, _, latex)] = replies("text/x-tex")
    rows = [line for line in latex.decode().splitlines() if "injected" in line]
    assert len(rows) >= len(campaign.RUNS)
    for row in rows:
        assert not re.search(r"\\bad|(?<!\\)(%|&amp)", row), row
