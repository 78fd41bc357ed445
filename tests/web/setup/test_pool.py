"""The Pool page."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import form_of
from workbench.campaign.pool import pool_steps


def test_plan_count_add_withdraw_and_restore(pooled, cli, invite, serve, visit, open_store):
    pooled(topics=2, documents=10)
    cli("pool --withdraw 1")
    page = visit(serve(), invite("cora", "coordinator"))
    page.get_by_role("navigation").get_by_role("link", name="Pool", exact=True).click()
    page.get_by_label("Or judgments").fill("15")
    page.get_by_role("button", name="Work it out").click()
    expect(page.get_by_role("status")).to_contain_text("allows depth 7: 14 judgments")

    page.get_by_role("radio", name="To a budget").check()
    page.get_by_text("Other strategies").click()
    form = page.get_by_role("form", name="To a budget")
    form.get_by_role("radio", name="hedge").check()
    form.get_by_label("Pairs per topic").fill("8")
    form.get_by_role("button").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Add 16 pairs to the pool?")
    page.get_by_role("link", name="Change it").click()
    expect(form.get_by_role("radio", name="hedge")).to_be_checked()
    form.get_by_role("button").click()
    assert pool_steps.size(open_store()) == 0

    for button, size in (("Add to the pool", 16), ("Withdraw step 2", 0), ("Restore step 1", 20)):
        page.get_by_role("button", name=button).click()
        expect(page.locator(".lead .tag")).to_have_text("done")
        page.get_by_role("link", name="Go back").click()
        said = f"The pool has {size} pairs" if size else "A pool of depth 10 has 20 pairs"
        expect(page.get_by_text(said)).to_be_visible()


def test_a_sample_and_a_budget_need_only_their_size(pooled, client):
    pooled(topics=2, documents=10)
    cora = client("cora", "coordinator")
    for label, strategy in (("As a sample", "sample"), ("To a budget", "learned")):
        form = form_of(cora.get("/pool"), f"//form[@aria-label='{label}']") | {"budget": "12"}
        assert f"up to 12 pairs by {strategy}" in cora.get("/pool/count", query_string=form).text


def test_an_empty_campaign_says_how_to_fill_it(cli, client):
    cli("init")
    assert "No runs to pool yet" in client("cora", "coordinator").get("/pool").text


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/pool?hours=many", "Hours cannot be"),
        ("/pool?seconds=inf", "Seconds cannot be"),
        ("/pool/count?depth=0", "Depth cannot be"),
        ("/pool/count?strategy=rbp&depth=3", "needs a budget"),
    ],
)
def test_a_bad_value_shows_the_page_again_with_the_reason(pooled, client, address, message):
    pooled()
    reply = client("cora", "coordinator").get(address)
    assert reply.status_code == 400 and message in reply.text and "Work it out" in reply.text


def test_only_coordinators_see_the_reasons(pooled, client):
    pooled(topics=1, documents=1)
    assert client("ann").get("/pool/reasons.csv").status_code == 403
    lines = client("cora", "coordinator").get("/pool/reasons.csv").text.splitlines()
    assert lines == [
        "\ufefftopic,document,step,strategy,reason",
        "t1,t1-d1,1,depth,in a run's top 1",
    ]
