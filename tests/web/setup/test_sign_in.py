"""What signs a browser in, and what does not."""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from workbench.campaign.contents import people, sign_ins


@pytest.fixture
def opened(app):
    """`opened(token)` is a new browser that has opened this link."""

    def open_link(token):
        browser = app().test_client()
        browser.get(f"/invitation/{token}")
        return browser

    return open_link


def is_signed_in(browser):
    return browser.get("/api/next").status_code == 200


def test_nothing_in_a_backup_signs_anybody_in(cli, invite, opened, app):
    cli("init")
    assert is_signed_in(opened(invite("boss", "coordinator")))
    cli("backup copy.db")
    with closing(sqlite3.connect("copy.db")) as copy:
        rows = [
            copy.execute(f"SELECT * FROM {t}").fetchall()
            for t in ("campaign", "people", "sign_ins")
        ]
    for value in {str(value) for table in rows for row in table for value in row}:
        browser = app().test_client()
        # This signs the cookie with the campaign's key, which the backup holds.
        with browser.session_transaction() as session:
            session.update(secret=value, person=["boss", 0])
        assert not is_signed_in(browser)
        assert not is_signed_in(opened(value))


def test_signing_out_ends_a_copy_of_the_cookie_too(cli, invite, opened, app):
    cli("init")
    token, name = invite("ann"), app().config["SESSION_COOKIE_NAME"]
    laptop, phone, copy = opened(token), opened(token), app().test_client()
    copy.set_cookie(name, laptop.get_cookie(name).value)
    assert is_signed_in(copy)
    laptop.post("/sign-out")
    assert [is_signed_in(one) for one in (laptop, copy, phone)] == [False, False, True]


def test_a_sign_in_outlasts_the_printed_link_that_made_it(cli, opened, open_store):
    cli("init")
    browser = opened(people.console_token(open_store()))
    people.console_token(open_store())
    assert is_signed_in(browser)


def test_a_revoked_assessor_is_told_whom_to_ask(cli, invite, opened, open_store, app):
    cli("init")
    browser = opened(invite("ann"))
    people.revoke(open_store(), "ann")
    reply = browser.get("/api/next")
    assert reply.status_code == 401
    assert reply.json["error"] == "Your link no longer works. Ask the coordinator for a new one."
    assert "Bearer" not in app().test_client().get("/api/next").json["error"]
    people.reissue(open_store(), "ann")
    assert not is_signed_in(browser)


def test_a_ticket_lapses(cli, opened, open_store, monkeypatch):
    cli("init")
    store = open_store()
    ticket, later = sign_ins.issue_ticket(store, people.console_person(store)), time.time() + 121
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_signed_in(opened(ticket))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
@pytest.mark.parametrize("command", ["start run.txt", "demo"])
def test_the_browsers_command_line_holds_no_lasting_token(
    write, serve, visit, monkeypatch, command
):
    write("run.txt", "t1 Q0 d1 1 1 one\n")
    write("browser", '#!/bin/sh\necho "Browser opens $1"\n').chmod(0o700)
    monkeypatch.setenv("BROWSER", str(Path("browser").resolve()))
    server = serve(*command.split())
    ticket = server.wait_for(r"Browser opens \S+/invitation/(\w{40})")[1]
    assert server.call(ticket, "/api/next")[0] == 401
    expect(visit(server, ticket).locator(".signed-in")).to_contain_text("coordinator")
    expect(visit(server, ticket).locator("h1")).to_have_text("Sign in with your link")


def test_another_persons_link_asks_before_it_signs_anybody_out(pooled, invite, serve, visit):
    pooled()
    server, token = serve(), invite("<i>lab", "team")
    page = visit(server, invite("boss", "coordinator"))
    for button, name in (("Stay signed in", "boss"), ("Sign out and switch", "<i>lab")):
        page.goto(f"{server.url}/invitation/{token}")
        assert token not in page.url + page.content()
        expect(page.locator("form.card strong")).to_have_text(["boss", "<i>lab"])
        assert page.request.get(f"{server.url}/people").status == 200
        page.get_by_role("button", name=button).click()
        expect(page.locator("form.card[method=post] [name=stay]")).to_have_count(0)
        expect(page.locator(".signed-in bdi")).to_have_text(name)


def test_an_old_question_switches_to_nobody_unseen(cli, invite, opened):
    cli("init")
    browser = opened(invite("boss", "coordinator"))
    for name in ("ann", "bo"):
        browser.get(f"/invitation/{invite(name)}")
    reply = browser.post("/switch-person", data={"name": "ann"}, follow_redirects=True)
    assert "<bdi>bo</bdi>" in reply.text
    assert browser.get("/people").status_code == 200
