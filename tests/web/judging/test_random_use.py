"""Random keys, double clicks, reloads, a second tab and outages. DESK_SEEDS=20 tries more seeds."""

import os
import random
import re
from collections import defaultdict

import pytest
from playwright.sync_api import expect

STEPS = 170
ACTIONS = {
    "grade": 30,
    "note": 14,
    "u": 11,
    "l": 4,
    "ArrowLeft": 14,
    "ArrowRight": 5,
    "double grade": 4,
    "double undo": 3,
    "reload": 3,
    "switch": 6,
    "line": 7,
    "settle": 2,
}
# Reading the screen and acting on it are one step, so that nothing is redrawn between the two.
ACT = """([action, value]) => {
    const byId = (id) => document.getElementById(id);
    const screen = () => ({
        doc: document.querySelector("#document-body:not([hidden]) .document-id")?.textContent,
        grade: byId("looking-back").hidden ? null : parseInt(byId("given").textContent),
        note: byId("note").value,
        news: byId("news").textContent,
        can_undo: !byId("undo").disabled,
    });
    const press = (key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    const clickTwice = (button) => [1, 2].forEach((detail) =>
        button.disabled || button.dispatchEvent(new MouseEvent("click", {detail, bubbles: true})));
    const before = screen();
    if (action === "double grade") clickTwice(document.querySelector(`[data-grade="${value}"]`));
    else if (action === "double undo") clickTwice(byId("undo"));
    else if (action === "grade") press(String(value));
    else if (action !== "note") press(action);
    else if (before.doc) {
        press("n");
        document.execCommand("insertText", false, ` ${value}`);
        byId("note").blur();
    }
    return [before, screen()];
}"""


def words_in(note):
    return set(re.findall(r"w\d+w", note))


class Sitting:
    """An impatient assessor, who remembers only what the screen showed."""

    def __init__(self, desk, seed):
        self.tabs, self.chance, self.line = [desk], random.Random(seed), "up"
        self.grades = {}  # None after an undo; absent after a refusal
        self.words, self.undone_words = defaultdict(set), set()
        self.touched_by = defaultdict(set)
        self.fates = random.Random(seed)
        desk.page.context.route("**/api/**", self.carry)

    @property
    def page(self):
        return self.tabs[0].page

    def carry(self, route):
        is_post = route.request.method == "POST"
        if self.line == "down" or (self.line == "no posts" and is_post):
            route.abort()
        elif self.line == "lost replies" and is_post and self.fates.random() < 0.5:
            route.fetch()
            route.abort()
        else:
            route.continue_()

    def step(self, number):
        (action,) = self.chance.choices(list(ACTIONS), list(ACTIONS.values()))
        if action == "reload":
            self.page.reload()
        elif action == "switch":
            self.switch()
        elif action == "line":
            self.line = self.chance.choice(["up", "up", "up", "down", "no posts", "lost replies"])
            self.page.evaluate("dispatchEvent(new Event('online'))")
        elif action == "settle":
            self.settle()
        else:
            self.act(action, f"w{number}w" if action == "note" else self.chance.randrange(4))
        self.page.wait_for_timeout(self.chance.choice([0, 0, 10, 60]))

    def switch(self):
        if len(self.tabs) == 1:
            self.tabs.append(self.tabs[0].second_tab())
        self.tabs.reverse()
        if self.chance.random() < 0.6:  # a window beside the other is not told
            self.page.evaluate("dispatchEvent(new Event('focus'))")

    def act(self, action, value=None):
        before, after = self.page.evaluate(ACT, [action, value])
        doc_id = before.get("doc")
        if action in ("u", "double undo") and before["can_undo"]:
            doc_id = after["doc"]
            assert after["news"].startswith("Undone")
            if "note" in after["news"]:
                self.undone_words |= self.words[doc_id] - words_in(after["note"])
            # Restoring an earlier note restores its grade too, so both are claims.
            self.grades[doc_id] = after["grade"]
        elif action.endswith("grade") and doc_id:
            self.grades[doc_id] = value
        elif action == "note" and doc_id:
            assert value in after["note"]
            self.words[doc_id].add(value)
        self.touched_by[doc_id].add(self.page)
        return before

    def settle(self):
        """Let everything be sent, and read any refusals."""
        self.line = "up"
        self.page.evaluate("dispatchEvent(new Event('online'))")
        expect(self.page.locator("#save-state")).to_have_text(re.compile("All saved|refused"))
        read = """notices => notices.map((notice) => {
            notice.querySelector("button").click();
            return notice.querySelector("a").textContent;
        })"""
        for doc_id in self.page.locator("#save-trouble .problem").evaluate_all(read):
            assert len(self.touched_by[doc_id]) == 2, "one tab alone has nothing to conflict with"
            self.grades.pop(doc_id, None)

    def finish(self):
        """Judge what is left in one fresh tab, then go back through everything and read it."""
        for other in self.tabs[1:]:
            other.page.close()
        self.settle()
        self.page.reload()
        has_news = self.page.locator("#document-body:visible, #pause:has-text('No pair is left')")
        while True:
            expect(has_news.first).to_be_visible()
            if self.act("grade", 2).get("doc") is None and "No pair" in has_news.first.inner_text():
                break
        read = {}
        self.tabs[0].wait_until_saved()
        self.page.reload()
        expect(self.page.locator("#back")).to_be_enabled()
        while self.page.locator("#back").is_enabled():
            self.act("ArrowLeft")
            self.tabs[0].shown()
            screen = self.act("Shift")
            read[screen["doc"]] = (screen["grade"], screen["note"])
        self.act("Escape")
        self.tabs[0].wait_until_saved()
        return read


@pytest.mark.parametrize("seed", range(int(os.environ.get("DESK_SEEDS", "1"))))
def test_what_is_stored_is_what_the_screen_showed(pooled, sit, stored, seed):
    pool = pooled("--scale graded", topics=3, documents=8)
    sitting = Sitting(sit(), seed)
    sitting.tabs[0].shown()
    for number in range(STEPS):
        sitting.step(number)
    sitting.settle()
    grades = {doc_id: judgment.grade for doc_id, judgment in stored().items()}
    assert len(sitting.grades) > 3
    assert {doc_id: grades.get(doc_id) for doc_id in sitting.grades} == sitting.grades

    read, saved = sitting.finish(), stored()
    assert len(read) == len(pool)
    assert {doc_id: (one.grade, one.note) for doc_id, one in saved.items()} == read
    assert {doc_id: saved[doc_id].grade for doc_id in sitting.grades} == sitting.grades
    for doc_id, judgment in saved.items():
        kept = sitting.words[doc_id] - sitting.undone_words
        assert words_in(judgment.note) - sitting.undone_words == kept
