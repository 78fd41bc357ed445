"""Fixtures for a stand-in search engine, which answers over real HTTP as it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import pytest

from workbench.engines import http_engine


class Received(NamedTuple):
    method: str
    path: str
    parameters: dict
    headers: dict
    body: object


class Reply(NamedTuple):
    content: object  # bytes, or anything to send as JSON
    status: int = 200
    headers: tuple = ()


class StandIn(ThreadingHTTPServer):
    """`answer` is given each `Received`. It returns a `Reply`, or just its content."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received, self.answer = [], None

    def answer_in_turn(self, *replies):
        """The last one is repeated."""
        waiting = list(replies)
        self.answer = lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def handle_error(self, request, client_address):
        """A client that has given up is part of several tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        parameters = parse_qs(address.query)
        is_batch = address.path.endswith("/_msearch")
        body = list(map(json.loads, body.splitlines())) if is_batch else json.loads(body or "null")
        received = Received(self.command, address.path, parameters, self.headers, body)
        self.server.received.append(received)
        reply = self.server.answer(received)
        content, status, headers = reply if isinstance(reply, Reply) else Reply(reply)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(http_engine, "RETRY_WAITS", (0, 0, 0))
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def shop(stand_in, write):
    """A JSON service, named in shop.toml. A test may change its `rankings` and its `texts`."""
    stand_in.rankings = {"red shoes": ["a", "b", "c"], "hat": ["d", "a"]}
    stand_in.texts = {doc_id: f"Text of {doc_id}" for doc_id in "abcde"}
    stand_in.answer = lambda received: [
        {"id": doc_id, "name": f"Item {doc_id}", "description": stand_in.texts[doc_id]}
        for doc_id in stand_in.rankings.get(received.parameters["q"][0], [])
    ]
    write("shop.toml", f'kind = "json"\nurl = "{stand_in.url}/find?q={{query}}"\nhits = "@"\n')
    write("topics.tsv", "t1\tred shoes\nt2\that\n")
    return stand_in
