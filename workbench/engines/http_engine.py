"""A search engine that is reached over HTTP."""

import json
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import urllib3
from msgspec.structs import replace
from urllib3.exceptions import HTTPError, NewConnectionError, ReadTimeoutError

from workbench.engines.engine_file import read_engine_file
from workbench.engines.fetching import QUERIES_AT_ONCE
from workbench.engines.replies import ReplyError, ReplyReader, TemporaryError, decode
from workbench.engines.request_template import HttpRequest, RequestTemplate
from workbench.errors import WorkbenchError
from workbench.messages import Message, quoted
from workbench.records import Document

RETRY_WAITS = (0.5, 2.0, 5.0)  # seconds

_POLITE_RATE = 20  # queries a second, for an engine on another machine
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_TEMPORARY_STATUSES = {408, 429, 500, 502, 503, 504}
_LONGEST_RETRY_AFTER = 60
_LARGEST_REPLY_MB = 200
_LONGEST_CAUSE = 400


class HttpEngine:
    """Several threads may search at once. They share its connections and its rate limit."""

    def __init__(self, path: Path, with_texts: bool = True) -> None:
        self._settings = settings = read_engine_file(path)
        if not with_texts:
            settings = replace(settings, fields="")
        self._template = RequestTemplate(settings, path)
        self._reader = ReplyReader(settings, path)
        self.name = self._template.shown_url.partition("?")[0]
        # Headers are left out, since even one that is written in the file may be a secret.
        self.description = " ".join(
            [settings.kind, self._template.shown_url, settings.body]
        ).strip()
        self._takes_batches = self._template.takes_batches
        is_local = self._template.host in _THIS_MACHINE
        self._limiter = _RateLimiter(settings.rate or (float("inf") if is_local else _POLITE_RATE))
        self._http = urllib3.PoolManager(
            maxsize=QUERIES_AT_ONCE, retries=False, timeout=settings.timeout
        )

    def search(self, query: str, depth: int) -> list[Document]:
        request, waits = self._template.filled(query, depth), list(RETRY_WAITS)
        while True:
            self._limiter.wait_for_turn()
            try:
                return self._reader.documents(decode(self._send(request)), depth)
            except ReplyError as error:
                if not (waits and isinstance(error, TemporaryError)):
                    raise self._failure(query, error) from None
                self._limiter.pause(max(waits.pop(0), error.retry_after))

    def search_all(self, queries: Sequence[str], depth: int) -> list[list[Document]]:
        """In one request if the engine takes batches, which halves the time."""
        if self._takes_batches and len(queries) > 1:
            self._limiter.wait_for_turn(len(queries))
            try:
                match decode(self._send(self._template.batch(queries, depth))):
                    case {"responses": list(replies)} if len(replies) == len(queries):
                        return [self._reader.documents(reply, depth) for reply in replies]
            except TemporaryError as error:
                self._limiter.pause(max(RETRY_WAITS[0], error.retry_after))
            except ReplyError:
                pass
            # From now on each query goes alone, where it is retried and its fault is named.
            self._takes_batches = False
        return [self.search(query, depth) for query in queries]

    def _send(self, request: HttpRequest) -> bytes:
        try:
            # A redirect could carry the secrets to another host.
            response = self._http.request(
                **request._asdict(), redirect=False, preload_content=False
            )
            content = self._read(response)
        except (ReadTimeoutError, TimeoutError):
            raise TemporaryError(
                "no whole reply came in {seconds:g} seconds, which is the file's `timeout`",
                seconds=self._settings.timeout,
            ) from None
        except NewConnectionError as error:
            reason = getattr(error.__cause__, "strerror", None) or str(error)
            raise TemporaryError("it cannot be reached: {reason}", reason=reason) from None
        except HTTPError as error:
            raise TemporaryError("the connection failed: {reason}", reason=str(error)) from None
        if response.status != 200:
            raise _refusal(response, content)
        return content

    def _read(self, response: urllib3.BaseHTTPResponse) -> bytes:
        """urllib3's timeout is for each read, and would never end a reply that trickles."""
        content, deadline = bytearray(), time.monotonic() + self._settings.timeout
        with response:
            while piece := response.read1(1 << 20, decode_content=True):
                content += piece
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _LARGEST_REPLY_MB << 20:
                    raise ReplyError(
                        "the reply is over {most} MB; ask for fewer results or fields",
                        most=_LARGEST_REPLY_MB,
                    )
        return bytes(content)

    def _failure(self, query: str, error: ReplyError) -> WorkbenchError:
        # Secrets go first, or the cut could leave half of one.
        values = {
            name: _one_line(self._template.without_secrets(v)) if isinstance(v, str) else v
            for name, v in error.message.values.items()
        }
        cause = Message(error.message.template, **values)
        return WorkbenchError(
            "{engine} failed on the query {query}: {cause}",
            engine=self.name,
            query=quoted(query),
            cause=cause,
        )


class _RateLimiter:
    def __init__(self, rate: float) -> None:
        self._interval, self._next_turn = 1 / rate, 0.0
        self._lock = threading.Lock()

    def wait_for_turn(self, queries: int = 1) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                if (wait := self._next_turn - now) <= 0:
                    self._next_turn = now + queries * self._interval
                    return
            time.sleep(wait)

    def pause(self, seconds: float) -> None:
        """Hold back every thread, since an engine that failed one query may be overloaded."""
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)


def _refusal(response: urllib3.BaseHTTPResponse, content: bytes) -> ReplyError:
    if location := response.get_redirect_location():
        return ReplyError("it redirects to {url}; name that address if you trust it", url=location)
    message = Message(
        "it answered with status {status}: {reason}",
        status=response.status,
        reason=_reason(content) or response.reason,
    )
    if response.status not in _TEMPORARY_STATUSES:
        return ReplyError(message)
    error = TemporaryError(message)
    if (seconds := response.headers.get("Retry-After", "")).isdecimal():
        error.retry_after = min(float(seconds), _LONGEST_RETRY_AFTER)
    return error


def _reason(content: bytes) -> str:
    text = content.decode(errors="replace")
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        return text
    match reply:
        case {"error": {"root_cause": [{"reason": str(reason)}, *_]} | {"msg": str(reason)}}:
            return reason  # as OpenSearch and Solr give it
    return text


def _one_line(text: str) -> str:
    """An engine's words, cut short, and with no control codes for a terminal to obey."""
    printable = "".join(one if one.isprintable() else " " for one in text[:_LONGEST_CAUSE])
    return " ".join(printable.split()) + ("..." if len(text) > _LONGEST_CAUSE else "")
