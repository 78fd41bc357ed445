"""Every route, as every role and signed out."""

import re

import pytest
from flask import url_for

from tests.support.paths import ROOT
from workbench.campaign.contents.people import Role
from workbench.web.support.access import rule_of
from workbench.web.support.json_body import GuidelinesBody, JudgmentBody, NotepadBody

# A route that opens to outsiders must be added here on purpose.
SIGNED_OUT_MAY_USE = {
    "static",
    "choose_language",
    "offline.page",
    "offline.worker",
    "overview.home",
    "sign_in.invitation",
    "sign_in.ask_to_switch",
    "sign_in.switch",
    "sign_in.sign_out",
}
# These show runs, scores or other people's grades, to which assessors are blind.
CLOSED_TO_ASSESSORS = {"agreement", "audit", "disputes", "people", "releases", "runs", "scores"}


def without_a_rule(app):
    return [name for name, view in app.view_functions.items() if not rule_of(view)]


def calls(app):
    for rule in app.url_map.iter_rules():
        with app.test_request_context():
            url = url_for(rule.endpoint, **dict.fromkeys(rule.arguments, "1"))
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield rule.endpoint, method, url


def test_every_route_states_its_rule(pooled, app):
    pooled()
    assert without_a_rule(app()) == []
    rules = {name: rule_of(view) for name, view in app().view_functions.items()}
    assert {name for name, rule in rules.items() if None in rule} == SIGNED_OUT_MAY_USE
    open_to_assessors = {name.split(".")[0] for name in rules if Role.ASSESSOR in rules[name]}
    assert not open_to_assessors & CLOSED_TO_ASSESSORS


def test_a_route_with_no_rule_is_noticed_and_closed(pooled, app, client):
    pooled()
    app().add_url_rule("/forgotten", "forgotten", lambda: "secret")
    assert without_a_rule(app()) == ["forgotten"]
    assert client("boss", "coordinator").get("/forgotten").status_code == 403
    assert app().test_client().get("/forgotten").status_code == 401


@pytest.mark.parametrize("role", [None, *Role])
def test_each_role_gets_what_the_rule_says(pooled, app, client, role):
    pairs = pooled()
    client("ann").judge(pairs[0], 1)
    http = client("caller", role).http if role else app().test_client()
    for endpoint, method, url in calls(app()):
        with http.open(url, method=method) as reply:
            status, headers = reply.status_code, reply.headers
        if role in rule_of(app().view_functions[endpoint]):
            assert status not in (401, 403) and status < 500, (method, url)
        else:
            assert status == (403 if role else 401), (method, url)
        assert "default-src 'none'" in headers["Content-Security-Policy"], url
        assert "unsafe" not in headers["Content-Security-Policy"], url
        if url.startswith("/api/") and status >= 400:
            assert reply.json["error"], url


def test_no_route_takes_a_post_from_another_site(pooled, app, client):
    pooled()
    boss = client("boss", "coordinator")
    for _, method, url in calls(app()):
        for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "https://other.example"}):
            if method != "GET":
                assert boss.http.open(url, method=method, headers=headers).status_code == 403, url


def field_names():
    """Every name that a form or a script sends, and more words besides."""
    code = "".join(path.read_text("utf-8") for path in (ROOT / "workbench/web").rglob("*.py"))
    bodies = (GuidelinesBody, JudgmentBody, NotepadBody)
    declared = {name for body in bodies for name in body.__struct_fields__}
    return sorted(declared.union(re.findall(r'[(\[]"([a-z_-]+)"[,)\]]', code)))


def test_half_a_surrogate_pair_in_any_field_is_no_server_error(pooled, app, client):
    topic_id, doc_id = pooled()[0]
    boss, team = client("boss", "coordinator"), client("lab", "team")
    boss.next()
    names, sound = field_names(), {"topic_id": topic_id, "doc_id": doc_id, "grade": 1}
    assert {"id", "note", "names"} <= set(names)
    encoded = "&".join(f"{name}=%ED%A0%BD" for name in names)
    for endpoint, method, url in calls(app()):
        http = (boss if Role.COORDINATOR in rule_of(app().view_functions[endpoint]) else team).http
        sent = [{"query_string": encoded}]
        if method == "POST":
            sent.append({"data": encoded, "content_type": "application/x-www-form-urlencoded"})
        if method == "POST" and url.startswith("/api/"):
            sent += [{"json": sound | {name: "\ud83d"}} for name in names]
        for options in sent:
            with http.open(url, method=method, **options) as reply:
                assert reply.status_code < 500, (url, options)
