import re

import pytest
from flask import render_template_string

from workbench.web.support.paging import paginate

USERS = [str(number) for number in range(1000, 0, -1)]


@pytest.fixture
def at(cli, app):
    cli("init")
    return app().test_request_context


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("", ["1000", "999", "998"]),
        ("page=2", ["997", "996", "995"]),
        ("page=0", ["1000", "999", "998"]),
        ("page=9999", ["1"]),
        ("find=12", ["12", "912", "812"]),
        ("find=+USER+77+7&page=7", ["77"]),
        ("find=nobody&page=3", []),
    ],
)
def test_a_list_is_searched_and_then_paged(at, query, rows):
    with at(f"/?{query}"):
        assert paginate(USERS, 3, lambda id: (id, None, "User")).rows == rows


def test_a_search_keeps_the_other_arguments_and_starts_at_the_first_page(at):
    with at("/?measure=AP&find=99&page=2"):
        page = paginate(USERS, 3, lambda id: [id])
        html = render_template_string("{{ search_box(page, 'Id') }}", page=page)
    assert 'name="measure" value="AP"' in html and 'name="page"' not in html
    assert "19 found" in html and 'href="?measure=AP"' in html


@pytest.mark.parametrize(("count", "tag"), [(300, "<select"), (1000, "<datalist")])
def test_too_many_topics_for_a_menu_are_typed(at, count, tag):
    with at("/"):
        html = render_template_string("{{ topic_field('Topic', 't', ids) }}", ids=USERS[:count])
    assert tag in html and html.count("<option") == 300


def test_the_lists_of_many_topics_are_paged_in_the_order_for_people(cli, write, client):
    cli("init")
    cli("add topics", write("topics.tsv", "".join(f"{id}\tUser {id}\n" for id in USERS)))
    boss = client("boss", "coordinator")

    def listed(query):
        return re.findall(r'name="topic" value="(\d+)"', boss.get(f"/topics?{query}").text)

    assert listed("page=2") == [str(number) for number in range(101, 201)]
    assert listed("find=user+100") == ["100", "1000"]
    assert listed("state=finished") == []


def test_a_change_to_a_person_leads_back_to_the_same_search(cli, client, invite):
    cli("init")
    invite("ann")
    invite("bob")
    boss = client("boss", "coordinator")
    page = boss.get("/people?find=ann").text
    assert "/people/revoke?find=ann" in page and "bob" not in page
    assert boss.post("/people/revoke?find=ann", data={"name": "ann"}).location == "/people?find=ann"
