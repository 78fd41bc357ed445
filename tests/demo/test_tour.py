"""A first visit to the demo, by the four links of its notice."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from workbench.campaign.pool import settling
from workbench.campaign.state.store import Store
from workbench.demo.collection import read_collection

LABELS = read_collection()


def follow(page, words):
    page.get_by_role("link", name=words).click()


def judge_one(page, grade):
    shown = page.locator("#document-body .document-id")
    expect(shown).to_be_visible()
    pair = page.locator("#topic-id").inner_text(), shown.inner_text()
    page.keyboard.press(str(grade(pair)))
    expect(shown.filter(has_text=pair[1])).to_be_hidden()
    expect(page.locator("#save-state")).to_have_text("All saved")


def leading_scores(page):
    """The precision and recall of the run that the notice names."""
    follow(page, "see the scores move")
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name="feedback", exact=True))
    expect(row.first).to_be_visible()  # a slow page shows its progress first
    cells = row.first.get_by_role("cell").all_inner_texts()
    return [found[0] for cell in cells if (found := re.search(r"[\d.]+%", cell))][:2]


def is_settled(store):
    settling.advance(store)
    return settling.active_steps(store)[0].progress == "settled"


def judge_until_settled(page, grade):
    page.get_by_role("button", name="Judge until settled").dblclick()
    line, judged = page.locator("#verdict-progress"), 0
    while "has settled" not in line.inner_text():
        judge_one(page, grade)
        judged += 1
        # Nobody reads so fast, so the test lets the step and the line catch up.
        with Store.open(Path("workbench-demo/campaign.db")) as store:
            # The server's fit to one grade fewer may settle it for a moment, so look twice.
            if is_settled(store) and is_settled(store):
                expect(line).to_contain_text("has settled")
    line.get_by_role("link").click()
    return judged


@pytest.mark.parametrize(
    ("grade", "verdict"),
    [(lambda pair: LABELS.label(pair).grade, "feedback is better"), (lambda _: 0, "no clear")],
    ids=["sensibly", "sloppily"],
)
def test_a_visitor_takes_the_four_steps_in_twenty_judgments(serve, visit, grade, verdict):
    server = serve("demo", "--no-browser")
    page = visit(server, server.wait_for(r"Coordinator: \S+/invitation/(\S+)")[1])
    at_first = re.findall(r"[\d.]+%", page.locator(".campaign-notice").inner_text())
    assert leading_scores(page) == at_first

    follow(page, "judge 6 documents")
    page.get_by_role("button", name="Start judging").click()
    for _ in range(6):
        judge_one(page, grade)
    expect(page.locator("#pause-heading")).to_be_visible()

    follow(page, "see who disagrees")
    disputes = page.locator("main tbody tr")
    expect(disputes).to_have_count(3)
    expect(disputes.filter(has_text="coordinator")).to_have_count(3)

    assert all(now != then for now, then in zip(leading_scores(page), at_first, strict=True))

    follow(page, "settle a verdict")
    heading = page.locator("#verdict-heading")
    expect(heading).to_contain_text("undecided whether feedback beats fusion")
    assert page.locator("#pairs .tag.good").count() >= 2
    assert 6 + judge_until_settled(page, grade) <= 20
    expect(heading).to_contain_text(verdict)
