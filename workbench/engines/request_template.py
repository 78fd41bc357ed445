"""Making the HTTP request for one query from an engine file's URL, body and headers."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from workbench.engines.engine_file import EngineFile
from workbench.errors import InputError
from workbench.messages import Message, quoted

_PLACEHOLDER = re.compile(r"\{(query|depth)\}")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")
_HEADER = re.compile(r"[\w-]+: [ -~]*", re.ASCII)


class HttpRequest(NamedTuple):
    method: str
    url: str
    body: bytes | None
    headers: dict[str, str]


class RequestTemplate:
    """It is checked when it is made, so that a mistake in the file sends nothing."""

    def __init__(self, settings: EngineFile, path: Path) -> None:
        self._settings, self._path = settings, path
        self._secrets: set[str] = set()
        self.shown_url = _CREDENTIALS.sub("", settings.url, count=1)
        self._headers = {"Accept": "application/json", "User-Agent": "trec-workbench"}
        if settings.body:
            self._headers["Content-Type"] = "application/json"
        self._url = self._take_credentials(_VARIABLE.sub(self._variable_in_url, settings.url))
        for name, value in settings.headers.items():
            self._headers[name.title()] = _VARIABLE.sub(self._variable, value)
        self._check_url()
        self._check_body()
        self._check_headers()

    @property
    def host(self) -> str:
        return urlsplit(self._url).hostname or ""

    def filled(self, query: str, depth: int) -> HttpRequest:
        # A query of dots alone would otherwise be read as a step up the path.
        in_url = quote(query, safe="") if query.strip(".") else "%2E" * len(query)
        url = _fill(self._url, in_url, depth)
        body = self._body(query, depth)
        if self._settings.kind == "solr":
            url, body = _for_solr(url, body, query, depth)
        elif self._settings.kind != "json":
            url = _for_opensearch(url, depth)
        return HttpRequest("POST" if body else "GET", url, body.encode() or None, self._headers)

    @property
    def takes_batches(self) -> bool:
        """Whether the URL names just an index, so that `_msearch` would ask what `_search` does."""
        is_plain = not re.search(r"[?{]|/_search", self._url)
        return self._settings.kind in ("opensearch", "elasticsearch") and is_plain

    def batch(self, queries: Sequence[str], depth: int) -> HttpRequest:
        """The engine runs these one after another, so a batch loads it no more than one query."""
        settings, asked = self._settings, {"size": depth}
        if not settings.fields and (settings.hits, settings.id) == ("hits.hits", "_id"):
            asked["_source"] = False
        bodies = (json.loads(self._body(query, depth)) | asked for query in queries)
        lines = "".join(f"{{}}\n{json.dumps(body)}\n" for body in bodies)
        url = f"{self._url.rstrip('/')}/_msearch?max_concurrent_searches=1"
        headers = self._headers | {"Content-Type": "application/x-ndjson"}
        return HttpRequest("POST", url, lines.encode(), headers)

    def without_secrets(self, text: str) -> str:
        """An engine may repeat in its error message what it was sent."""
        for secret in sorted(self._secrets, key=len, reverse=True):
            for form in (secret, quote(secret, safe=":"), json.dumps(secret)[1:-1]):
                text = text.replace(form, "***")
        return text

    def _body(self, query: str, depth: int) -> str:
        return _fill(self._settings.body, json.dumps(query)[1:-1], depth)

    def _variable(self, match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1], "").strip()):
            what = Message("the environment variable {name} is not set", name=match[1])
            raise self._error(what, Message("set it, and try again"))
        self._secrets.add(value)
        return value

    def _variable_in_url(self, match: re.Match[str]) -> str:
        """One at the very start is the address itself. Any other is a single value."""
        value = self._variable(match)
        return quote(value, safe=":") if match.start() else value

    def _take_credentials(self, url: str) -> str:
        """Move `user:password@` to the header that carries it."""
        if found := _CREDENTIALS.search(url):
            encoded = b64encode(unquote(found[0][:-1]).encode()).decode()
            self._headers["Authorization"] = f"Basic {encoded}"
            self._secrets.add(encoded)
        return _CREDENTIALS.sub("", url, count=1)

    def _check_url(self) -> None:
        # No placeholder can be in the host, so no query can choose where the secrets go.
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?([/?][^#]*)?", self._url):
            what = Message("{url} is not a usable address", url=quoted(self.shown_url))
            remedy = Message("write it like http://localhost:9200/products, with any # as %23")
            raise self._error(what, remedy)
        both = self._url + self._settings.body
        if "{query}" not in both or "{{query}}" in both:
            what = Message("neither the URL nor the body has a place for the query")
            raise self._error(
                what, Message("mark it with {mark}, in single braces", mark="{query}")
            )

    def _check_body(self) -> None:
        try:
            body = json.loads(_fill(self._settings.body or "{}", "two words", 1))
            reason = "" if isinstance(body, dict) or self._settings.kind == "json" else "no object"
        except ValueError as error:
            reason = str(error)
        if reason:
            what = Message("the body is not valid JSON ({reason})", reason=reason)
            remedy = Message("correct it, and keep {mark} between double quotes", mark="{query}")
            raise self._error(what, remedy)

    def _check_headers(self) -> None:
        for name, value in self._headers.items():
            if not _HEADER.fullmatch(f"{name}: {value}"):
                what = Message("the header {name} cannot be sent", name=quoted(name))
                raise self._error(what, Message("write it in ASCII, on one line"))

    def _error(self, what: Message, remedy: Message) -> InputError:
        return InputError.at(self._path, None, what, remedy)


def _fill(template: str, query: str, depth: int) -> str:
    """In one pass, so that braces in the query are never taken for placeholders."""
    return _PLACEHOLDER.sub(lambda match: query if match[1] == "query" else str(depth), template)


def _for_opensearch(url: str, depth: int) -> str:
    """The URL may name just the index. Its `size` overrides any in the body."""
    address, mark, parameters = url.partition("?")
    if "/_search" not in address:
        address = f"{address.rstrip('/')}/_search"
    return _with_parameters(address + mark + parameters, size=depth)


def _for_solr(url: str, body: str, query: str, depth: int) -> tuple[str, str]:
    """Only the reply's header tells of partial results, and a body's `limit` overrides `rows`."""
    url = _with_parameters(url, rows=depth, wt="json", omitHeader="false")
    if "${" in query:  # which Solr would replace with the value of a parameter
        url = _with_parameters(url, expandMacros="false")
    return url, body and json.dumps(json.loads(body) | {"limit": depth})


def _with_parameters(url: str, **values: object) -> str:
    address, _, parameters = url.partition("?")
    others = [one for one in parameters.split("&") if one and one.partition("=")[0] not in values]
    return f"{address}?{'&'.join([*others, *(f'{name}={v}' for name, v in values.items())])}"
