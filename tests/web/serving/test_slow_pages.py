"""Taking turns and sharing pages, with a page that is as slow as the test wants."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from flask import flash, get_flashed_messages, request
from werkzeug.test import Client

from tests.support.servers import wait_until
from workbench.campaign.contents.blocks import Blocks, by_block
from workbench.campaign.contents.people import Role
from workbench.tracking import tracked
from workbench.web.serving import slow_pages
from workbench.web.support.access import allow, current_person
from workbench.web.support.connections import current_store


class Site:
    """/slow stops after one step of four, until `goes_on` is set."""

    def __init__(self, app, store, token):
        self.begun, self.ended, self.goes_on, self.token = [], [], threading.Event(), token

        def slow():
            self.begun.append(request.query_string.decode())
            number = len(self.begun)
            for step in tracked(range(4)):
                assert step == 0 or self.goes_on.wait(60)
            self.ended.append(number)
            return f"{number} for {current_person().name}{''.join(get_flashed_messages())}"

        slow.__module__ = "workbench.web.results.slow"
        app.add_url_rule("/slow", "slow", allow(Role.COORDINATOR)(slow))
        app.add_url_rule("/flash", "flash", allow(Role.COORDINATOR)(lambda: flash(", saved") or ""))
        self.pages = slow_pages.SlowPages(app, store)
        self.http = Client(self.pages)

    def get(self, path="/slow", token=None, **headers):
        headers = {
            "Accept": "text/html",
            "Authorization": f"Bearer {token or self.token}",
        } | headers
        return self.http.get(path, headers=headers)

    def poll(self, progress_page, **options):
        ticket = {"Workbench-Ticket": progress_page.headers["Workbench-Ticket"]}
        return self.get(progress_page.request.full_path, **ticket, **options).json

    def collect(self, progress_page, **options):
        self.goes_on.set()
        wait_until(lambda: self.poll(progress_page, **options)["ready"])
        return self.get(progress_page.request.full_path, Accept="*/*", **options).text


@pytest.fixture
def site(pooled, app, invite, open_store, monkeypatch):
    pooled()
    monkeypatch.setattr(slow_pages, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(slow_pages, "_POLL_SECONDS", 0)
    monkeypatch.setattr(slow_pages, "_ABANDONED_SECONDS", 60)
    made = Site(app(), open_store(), invite("boss", "coordinator"))
    yield made
    made.goes_on.set()
    wait_until(lambda: all(one.reply.done() for one in made.pages._renderings))


def test_identical_requests_share_one_page_and_its_progress(site):
    replies = [site.get() for _ in range(40)]
    assert {reply.status_code for reply in replies} == {202}
    wait_until(lambda: site.poll(replies[-1])["share_done"] == 0.25)
    assert site.collect(replies[0]) == site.collect(replies[-1]) == "1 for boss"
    assert site.get(Accept="*/*").text == "2 for boss"


def test_a_page_that_was_begun_before_a_change_is_not_given_after_it(site, cli):
    before = site.get()
    wait_until(lambda: site.begun)
    cli("invite ann")
    after = site.get()
    assert [site.collect(before), site.collect(after)] == ["1 for boss", "2 for boss"]


def test_nobody_gets_a_page_that_was_made_for_another_person_or_language(site, invite):
    other = invite("other", "coordinator")
    mine = site.get()
    wait_until(lambda: site.begun)
    assert site.poll(mine, token=other) == {"ready": True}
    theirs, korean = site.get(token=other), site.get(**{"Accept-Language": "ko"})
    assert len({reply.headers["Workbench-Ticket"] for reply in (mine, theirs, korean)}) == 3
    assert site.poll(theirs, token=other)["ready"] is False and len(site.begun) == 1
    assert site.collect(theirs, token=other).endswith("for other")


def test_a_message_waits_for_the_page_itself(site):
    site.get("/flash", Accept="*/*")
    waiting = site.get()
    assert "saved" not in waiting.text and site.collect(waiting) == "1 for boss, saved"


def test_a_program_waits_for_the_page_itself(site):
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(site.get, Accept="*/*")
        wait_until(lambda: site.begun)
        assert not reply.done()
        site.goes_on.set()
        assert reply.result().text == "1 for boss"


def test_few_analyses_run_at_once_and_abandoned_ones_are_stopped_or_never_begun(site, monkeypatch):
    assert site.get("/leaderboard", Accept="*/*").status_code == 200
    for number in range(10):
        site.get(f"/slow?{number}")
    wait_until(lambda: len(site.begun) == 2)
    for path in ("/runs", "/api/progress", "/leaderboard"):
        assert site.get(path, Accept="*/*").status_code == 200
    monkeypatch.setattr(slow_pages, "_ABANDONED_SECONDS", 0)
    site.goes_on.set()
    wait_until(lambda: all(one.reply.done() for one in site.pages._renderings))
    assert len(site.begun) == 2 and not site.ended
    assert site.get("/slow?0", Accept="*/*").text == "3 for boss"


def test_pages_that_only_queued_do_not_stop_other_threads_for_a_full_collection(site, monkeypatch):
    generations = []
    monkeypatch.setattr(slow_pages, "gc", SimpleNamespace(collect=generations.append))
    for number in range(10):
        site.get(f"/slow?{number}")
    wait_until(lambda: len(site.begun) == 2)
    monkeypatch.setattr(slow_pages, "_ABANDONED_SECONDS", 0)
    site.goes_on.set()
    wait_until(lambda: len(generations) >= 10)
    assert generations.count(1) == 8


def test_garbage_is_not_collected_while_a_thread_is_writing(site, monkeypatch):
    lock, was_locked = site.pages._store.file.write_lock, []
    collect = SimpleNamespace(collect=lambda _: was_locked.append(lock.locked()))
    monkeypatch.setattr(slow_pages, "gc", collect)
    site.get("/runs", Accept="*/*")
    wait_until(lambda: was_locked)
    assert all(was_locked)


def test_a_page_that_ends_inside_a_snapshot_does_not_hand_it_on(pooled, app):
    pooled()
    served = app()
    with served.app_context():
        waiting = by_block(Blocks(current_store()), "any", None, int, lambda _: 0)
        next(waiting)
    with served.app_context():
        assert not current_store().connection.in_transaction
