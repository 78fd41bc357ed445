"""A local stand-in for a chat endpoint, which misbehaves on request."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Reply(NamedTuple):
    content: str | None = ""
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    finish_reason: str = "stop"
    body: bytes | None = None  # in place of a completion
    hangs: bool = False
    breaks_off: bool = False  # the connection ends half way through the body


class Asked(NamedTuple):
    at: float
    key: str
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][0]["content"])

    def shown(self, heading: str) -> Any:
        """The topic or the document, as the default prompt quotes it."""
        return json.loads(re.findall(f"^{heading}:\n(.*)$", self.prompt, re.MULTILINE)[0])


def graded(grade: int, reason: str = "It fits.") -> Reply:
    return Reply(json.dumps({"reason": reason, "grade": grade}))


def refusal(status: int, message: str = "No.", retry_after: float = 0.01, **more: str) -> Reply:
    body = json.dumps({"error": {"message": message, **more}}).encode()
    return Reply(status=status, body=body, headers=(("Retry-After", str(retry_after)),))


class StandIn(ThreadingHTTPServer):
    """It gives the replies in `script` first, and then whatever `answer` returns."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script: list[Reply] = []
        self.asked: list[Asked] = []
        self.latency = 0.0
        self.ended = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, asked: Asked) -> Reply:
        return graded(1)

    def __exit__(self, *_: object) -> None:
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Tests kill their clients."""


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._send(refusal(404))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._send(refusal(404, "Not found"))
        asked = Asked(time.monotonic(), self.headers["Authorization"], body)
        self.server.asked.append(asked)
        reply = None
        with suppress(IndexError):
            reply = self.server.script.pop(0)
        reply = reply or self.server.answer(asked)
        self.server.ended.wait(None if reply.hangs else self.server.latency)
        return self._send(reply)

    def _send(self, reply: Reply) -> None:
        message = {"role": "assistant", "content": reply.content}
        completion = {
            "model": "stand-in-2027-01",
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        }
        body = json.dumps(completion).encode() if reply.body is None else reply.body
        self.send_response(reply.status)
        for name, value in (("Content-Type", "application/json"), *reply.headers):
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.breaks_off else body)
        self.close_connection = reply.breaks_off

    def log_message(self, format: str, *args: Any) -> None:
        pass
