"""The worker beside a real server."""

import os
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.servers import wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds the worker in /proc")


def worker_of(server):
    tasks = Path(f"/proc/{server.process.pid}/task").iterdir()
    (pid,) = [int(pid) for task in tasks for pid in (task / "children").read_text().split()]
    return pid


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


@pytest.fixture
def stalled(cli, shop, serve):
    """A server whose Search page is not ready until `shop.goes_on` is set."""
    cli("init")
    cli("add topics topics.tsv")
    shop.goes_on, answer = threading.Event(), shop.answer
    shop.answer = lambda received: shop.goes_on.wait(60) and answer(received)
    yield serve("serve", "--engine", "shop.toml")
    shop.goes_on.set()


@on_linux
def test_judging_goes_on_while_the_worker_answers_nothing(pooled, serve, invite):
    pooled()
    boss, ann, server = invite("boss", "coordinator"), invite("ann"), serve()
    worker = worker_of(server)
    os.kill(worker, signal.SIGSTOP)
    with ExitStack() as stack:
        stack.callback(os.kill, worker, signal.SIGCONT)
        for number in range(40):
            waiting = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            headers = f"Host: localhost\r\nAuthorization: Bearer {boss}"
            waiting.sendall(f"GET /audit?{number} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert [server.call(ann, path)[0] for path in ("/", "/judge")] == [302, 200]
        assert server.call(ann, "/api/next")[0] == 200
        judgment = {"topic_id": "t1", "doc_id": "t1-d1", "grade": 1}
        assert server.call(ann, "/api/judgments", judgment)[0] == 201
        # Nobody gets as far as the worker without the right to.
        assert [server.call(token, "/audit")[0] for token in (ann, "nobody")] == [403, 401]
    assert '"judgments":1' in server.call(boss, "/api/progress")[1]


@on_linux
def test_a_worker_that_dies_is_replaced(stalled, shop, invite):
    boss = invite("boss", "coordinator")
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(stalled.call, boss, "/search?query=hat")
        wait_until(lambda: shop.received)
        os.kill(worker_of(stalled), signal.SIGKILL)
        status, text = reply.result()
    assert status == 503 and "whether it took effect" in text
    assert stalled.call(boss, "/runs")[0] == 200


@on_linux
def test_a_busy_worker_ends_when_its_server_is_killed(stalled, shop, invite):
    worker = worker_of(stalled)
    with ThreadPoolExecutor() as threads:
        threads.submit(stalled.call, invite("boss", "coordinator"), "/search?query=hat")
        wait_until(lambda: shop.received)
        stalled.kill()
        wait_until(lambda: not is_running(worker))


def test_a_progress_page_turns_into_the_page(stalled, shop, invite, visit):
    boss = invite("boss", "coordinator")
    page = visit(stalled, boss, with_progress_pages=True)
    expect(page.locator("h1")).to_have_text("Overview")
    assert page.goto(f"{stalled.url}/search?query=hat").status == 202
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert page.reload().status == 202
    assert stalled.call(boss, "/runs")[0] == 200
    page.context.set_offline(True)
    expect(page.get_by_role("status")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_be_hidden()
    shop.goes_on.set()
    expect(page.get_by_text("Item d")).to_be_visible()
    assert len(shop.received) == 1


def test_a_progress_page_does_not_cancel_a_click(stalled, shop, invite, visit):
    page, held = visit(stalled, invite("boss", "coordinator"), with_progress_pages=True), []
    assert page.goto(f"{stalled.url}/search?query=hat").status == 202
    page.route("**/settings", lambda route: held.append(route))
    page.get_by_role("link", name="Settings").click(no_wait_after=True)
    shop.goes_on.set()
    page.wait_for_timeout(1000)  # in which the page would reload
    held[0].continue_()
    page.unroute("**/settings")
    expect(page.locator("h1")).to_have_text("Settings")


def test_a_browser_that_prefers_to_wait_gets_the_page_itself(stalled, shop, invite, visit):
    page = visit(stalled, invite("boss", "coordinator"))
    threading.Timer(2, shop.goes_on.set).start()  # later than a progress page would come
    assert page.goto(f"{stalled.url}/search?query=hat").status == 200
