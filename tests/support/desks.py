import re

import pytest
from playwright.sync_api import expect

from workbench.campaign.contents import people
from workbench.campaign.judging import desk as campaign_desk

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


class Desk:
    """An assessor at the judging page."""

    def __init__(self, page):
        self.page, self.id = page, page.locator("#document-body .document-id")

    def shown(self):
        expect(self.page.locator("#document-body")).to_be_visible()
        return self.id.inner_text()

    def press(self, key):
        """Press a key on the document that is shown, and return that document's id."""
        doc_id = self.shown()
        self.page.keyboard.press(key)
        return doc_id

    def undo(self):
        expect(self.page.locator("#undo")).to_be_enabled()
        self.page.keyboard.press("u")

    def write_note(self, text):
        doc_id = self.press("n")
        self.page.keyboard.press("End")
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")
        return doc_id

    def second_tab(self, path="/judge"):
        page = self.page.context.new_page()
        page.goto(self.page.url.replace("/judge", path))
        return Desk(page)

    def wait_until_saved(self):
        expect(self.page.locator("#save-state")).to_have_text("All saved")

    def wait_until_loaded(self, documents):
        loaded = "performance.getEntriesByType('resource').filter(r => /pair/.test(r.name)).length"
        while self.page.evaluate(loaded) < documents:
            self.page.wait_for_timeout(20)
        self.page.wait_for_timeout(100)

    def wait_until_ready_for_an_outage(self):
        active = (
            "navigator.serviceWorker.getRegistrations().then(r => r.filter(r => r.active).length)"
        )
        while self.page.evaluate(active) < 2:
            self.page.wait_for_timeout(20)

    def expect_text(self, selector, pattern):
        expect(self.page.locator(selector)).to_have_text(re.compile(pattern, re.DOTALL))


@pytest.fixture
def sit(serve, invite, visit):
    """`sit(name)` invites an assessor and opens their desk. `sit.server` serves them all."""

    def sit_down(name="ann", **context_options):
        sit_down.server = sit_down.server or serve()
        return Desk(visit(sit_down.server, invite(name), **context_options))

    sit_down.server = None
    return sit_down


@pytest.fixture
def stored(open_store):
    """`stored()` is ann's latest judgment of each document, by the document's id."""

    def read():
        store = open_store()
        mine = campaign_desk.own_judgments(store, people.named(store, "ann"))
        return {judgment.doc_id: judgment for judgment in mine}

    return read
