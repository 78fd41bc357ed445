"""What waitress lacks: refusing a body before it is stored, and making room for more requests.

Waitress stores a request's whole body before the application sees its headers, and at its limit
of connections it stops accepting new ones, however idle the open ones are.
"""

import io
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher, WSGITask
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from workbench.errors import WorkbenchError
from workbench.web.support.sent_files import storage_error

# Anybody may send this much, which stays in memory. Beyond it, the sender is checked first.
_SMALL_BODY = 64_000
_IDLE_SECONDS = 1  # a connection that was active more recently is never closed to make room
_LINGER_SECONDS = 30


class Threads(ThreadedTaskDispatcher):
    """A pool in which a thread that waits for another process leaves no gap."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._count, self._is_ending, self._resizing = 0, False, threading.Lock()
        self._resize(count)

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self._resize(+1)
        try:
            yield
        finally:
            self._resize(-1)

    def shutdown(self, cancel_pending: bool = True, timeout: int = 5) -> bool:
        with self._resizing:
            self._is_ending = True
        return super().shutdown(cancel_pending, timeout)

    def _resize(self, change: int) -> None:
        with self._resizing:
            self._count += change
            if not self._is_ending:
                self.set_thread_count(self._count)


class BodyLimitServer(TcpWSGIServer):
    """`largest_body` says how many bytes may follow a request's headers, or raises a refusal."""

    active_channels: dict[int, HTTPChannel]  # type: ignore[assignment]  # the stubs are wrong

    def __init__(
        self,
        application: Any,
        listener: socket.socket,
        threads: Threads,
        largest_body: Callable[[dict[str, Any]], int],
        **settings: Any,
    ) -> None:
        self.largest_body = largest_body
        self.channel_class = _Channel
        super().__init__(
            application,
            _sock=listener,
            dispatcher=threads,
            adj=Adjustments(sockets=[listener], **settings),
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
        )

    def readable(self) -> bool:
        """Waitress asks this on each turn of its loop."""
        # The listener and its waker count towards the limit, and one place is kept free.
        free = self.adj.connection_limit - len(self.active_channels) - 2
        if free <= 1:
            self._close_idlest()
        self.in_connection_overflow = free <= 0  # or waitress would warn of each short wait
        return super().readable()

    def _close_idlest(self) -> None:
        waiting = [channel for channel in self.active_channels.values() if not channel.requests]
        idlest = min(waiting, key=lambda channel: channel.last_activity, default=None)
        if idlest and idlest.socket and idlest.last_activity < time.time() - _IDLE_SECONDS:
            # The loop is about to poll this socket, so it must be the one to close it.
            with suppress(OSError):
                idlest.socket.shutdown(socket.SHUT_RDWR)
            idlest.will_close = True


class _Task(WSGITask):
    def write(self, data: bytes) -> None:
        """Send a whole reply at once. Waitress would send its headers first, which is slower."""
        if data and len(data) == self.content_length and self.has_body and not self.wrote_header:
            self.channel.write_soon(self.build_response_header() + data)
            self.wrote_header, self.content_bytes_written = True, len(data)
        else:
            super().write(data)


class _Channel(HTTPChannel):
    server: BodyLimitServer
    task_class = _Task
    is_refusing = False  # whether the client may still be sending a body that was refused
    _lingers_until: float | None = None

    def parser_class(self, adj: Adjustments) -> "_Request":  # type: ignore[override]
        return _Request(self)

    def received(self, data: bytes) -> bool:
        if self._lingers_until is not None and time.monotonic() > self._lingers_until:
            self.will_close = True
        return not self.is_refusing and super().received(data)

    def handle_close(self) -> None:
        """Closing with input unread resets the connection, and the client would miss the reply."""
        has_replied = self.connected and self.will_close and not self.total_outbufs_len
        if self.is_refusing and has_replied and self._lingers_until is None and self.socket:
            self._lingers_until, self.will_close = time.monotonic() + _LINGER_SECONDS, False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
        else:
            super().handle_close()


class _Request(HTTPRequestParser):
    """A refused request goes to the application at once, and reading its body raises the reason.

    So the application words every refusal, and a 401 or 403 comes before a 413.
    """

    headers: dict[str, str]

    def __init__(self, channel: _Channel) -> None:
        super().__init__(channel.adj)
        self._channel = channel
        self._largest: int | None = None
        self._refusal: Exception | None = None

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
            size = max(self.content_length, self.body_bytes_received)
            if size > _SMALL_BODY and not self.error and size > self._largest_body():
                raise RequestEntityTooLarge
            return consumed
        except (HTTPException, WorkbenchError) as error:
            self._refuse(error)
        except OSError as error:
            self._refuse(storage_error(error))
        return len(data)

    def get_body_stream(self) -> Any:
        if self._refusal:
            return _RefusedBody(self._refusal)
        # While the sender is checked, the body must be left as it is.
        return super().get_body_stream() if self.completed else io.BytesIO()

    def _largest_body(self) -> int:
        if self._largest is None:
            environ = WSGITask(self._channel, self).get_environment()  # type: ignore[arg-type]
            self._largest = self._channel.server.largest_body(dict(environ))
        return self._largest

    def _refuse(self, reason: Exception) -> None:
        with suppress(OSError):  # closing flushes, which fails on a full disk
            self.close()
        self._refusal, self.body_rcv = reason, None
        self.completed, self.expect_continue = True, False
        self.headers["CONNECTION"] = "close"
        self._channel.is_refusing = True


class _RefusedBody(io.RawIOBase):
    def __init__(self, reason: Exception) -> None:
        self._reason = reason

    def readinto(self, buffer: Any) -> NoReturn:
        raise self._reason
