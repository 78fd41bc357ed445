"""One request and its reply, passed between the server and its worker a piece at a time."""

import io
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import ClosingIterator, FileWrapper

from workbench.web.serving.link import Call

_PIECE = 256_000  # bytes


def forward(call: Call, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
    """The server's side. It returns once the reply has begun, and hangs up when that is closed."""
    call.receive()
    message = call.ask({name: value for name, value in environ.items() if _is_plain(value)})
    while isinstance(message, int):
        message = call.ask(environ["wsgi.input"].read(message))
    start_response(*message)
    return iter(lambda: call.ask("more"), b"")


def answer(call: Call, application: WSGIApplication) -> None:
    """The worker's side. It asks for a number of bytes of the body, until it has a status."""
    environ = call.ask("ready") | {
        "wsgi.input": io.BufferedReader(_Body(call), _PIECE),
        "wsgi.errors": sys.stderr,  # where Flask logs a failed request
        "wsgi.file_wrapper": lambda file, _: FileWrapper(file, _PIECE),
    }
    pieces, status, headers = run_wsgi_app(application, environ)
    with closing(ClosingIterator(pieces)):
        call.ask((status, headers.to_wsgi_list()))
        for piece in filter(None, pieces):
            for start in range(0, len(piece), _PIECE):
                call.ask(piece[start : start + _PIECE])
    call.ask(b"")


class _Body(io.RawIOBase):
    def __init__(self, call: Call) -> None:
        self._call = call

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._call.ask(min(len(buffer), _PIECE))
        buffer[: len(data)] = data
        return len(data)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | bool | tuple)
