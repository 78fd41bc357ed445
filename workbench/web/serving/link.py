"""Any number of calls at once between two processes, over one pair of pipes."""

import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import IO, Any, NamedTuple


class _Opening(NamedTuple):
    """The first message of a call."""

    purpose: str


class Call:
    """The two sides take turns, so neither can fill the other's memory. None hangs up."""

    def __init__(self, link: "Link", number: int) -> None:
        self.inbox: SimpleQueue[Any] = SimpleQueue()
        self._link, self._number = link, number

    def ask(self, message: object) -> Any:
        self._link.send(self._number, message)
        return self.receive()

    def receive(self) -> Any:
        """Raises EOFError once the other side has hung up, or its process has ended."""
        if (message := self.inbox.get()) is None:
            self.inbox.put(None)
            raise EOFError("the other process hung up")
        return message

    def close(self) -> None:
        self._link.hang_up(self._number)


class Link:
    """The server makes the calls, and its worker answers them."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.is_closed = False
        self._reader, self._writer = reader, writer
        self._calls: dict[int, Call] = {}
        self._numbers = count()
        self._writing = threading.Lock()

    def call(self, purpose: str) -> Call:
        number = next(self._numbers)
        call = self._calls[number] = Call(self, number)
        if self.is_closed:
            call.inbox.put(None)
        self.send(number, _Opening(purpose))
        return call

    def listen(self, answer: Callable[[str, Call], None] | None = None) -> None:
        """Deliver messages until the other process ends. Each call is answered in a new thread."""
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._reader:
            while True:
                number, message = pickle.load(self._reader)
                if isinstance(message, _Opening):
                    self._calls[number] = Call(self, number)
                    arguments = message.purpose, self._calls[number]
                    threading.Thread(target=answer, args=arguments, daemon=True).start()
                elif call := self._calls.get(number):
                    call.inbox.put(message)
        self.is_closed = True
        for call in list(self._calls.values()):
            call.inbox.put(None)
        with self._writing, suppress(OSError):
            self._writer.close()

    def send(self, number: int, message: object) -> None:
        frame = pickle.dumps((number, message))
        # If the pipe is broken, `listen` tells every call.
        with self._writing, suppress(OSError):
            if not self._writer.closed:
                self._writer.write(frame)
                self._writer.flush()

    def hang_up(self, number: int) -> None:
        del self._calls[number]
        self.send(number, None)
