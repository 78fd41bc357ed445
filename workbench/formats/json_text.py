"""JSON with nothing lost: numbers stay text as they were spelled, and no key hides another."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from workbench.errors import InputError
from workbench.formats.source import MAX_JSON_DEPTH, MAX_LINE, too_long

Objects = Callable[[list[tuple[str, Any]]], Any]

# Escapes are matched whole, so that an escaped backslash is never taken for the start of one.
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.I)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_SPACE = re.compile(r"[^ \t\r\n]")


class _RepeatedKeyError(Exception):
    pass


_FAULTS = (json.JSONDecodeError, RecursionError, _RepeatedKeyError)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise _RepeatedKeyError(key)
    return members


def parse_json(text: str, path: object, objects: Objects = _unique) -> Any:
    """`objects` builds each object from its (key, value) pairs.

    By default that is a dict, and a key with two different values is an error.
    A caller that builds something else checks what is nested in it.
    """
    try:
        value = _decoder(objects).decode(text)
        _check_depth(value)
    except _FAULTS as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else None
        raise _refusal(error, path, line) from None
    if _SURROGATE_ESCAPE.search(text):
        for escape in _ESCAPE.finditer(text):
            if escape[1]:
                line = 1 + text.count("\n", 0, escape.start())
                raise InputError.at(path, line, f"{escape[0]} is half a character", "remove it")
    return value


class JsonCursor:
    """Steps through JSON of any size, holding little more than one value at a time."""

    def __init__(self, blocks: Iterator[str], path: object) -> None:
        self.path = path
        self.line = 1
        self._blocks = blocks
        self._decode = _decoder(_unique).raw_decode
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def ahead(self, size: int) -> str:
        while len(self._text) - self._at < size and self._read_more():
            pass
        return self._text[self._at : self._at + size]

    def value(self, *, stay: bool = False) -> Any:
        """The next value. With `stay` it is not passed, and is None if it is too long to hold."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
                if end > len(self._text) - 3 and self._read_more():  # a number may go on
                    continue
                _check_depth(value)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if cut_off and len(self._text) - self._at > MAX_LINE:
                    if stay:
                        return None
                    raise too_long(self.path, self.line, "JSON value") from None
                if cut_off and self._read_more():
                    continue
                self._move_to(min(error.pos, len(self._text.rstrip())))
                raise _refusal(error, self.path, self.line) from None
            except _FAULTS as error:
                raise _refusal(error, self.path, self.line) from None
            if not stay:
                self._move_to(end)
            return value

    def elements(self) -> Iterator[None]:
        """Stops before each element of the next array or object, which the caller then reads."""
        closer = "]" if self.take("[{") == "[" else "}"
        if self.peek() == closer:
            self.take(closer)
            return
        yield
        while self.take("," + closer) == ",":
            self.peek()
            yield

    def next_object(self) -> tuple[int, dict[str, Any]]:
        """The next value, which must be an object, and its line."""
        line, value = self.line, self.value()
        if not isinstance(value, dict):
            what = "this JSON value is not an object"
            raise InputError.at(self.path, line, what, 'write each as {"name": value, ...}')
        return line, value

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """All that are left, whether in JSON Lines or in an array."""
        while start := self.peek():
            for _ in self.elements() if start == "[" else [None]:
                yield self.next_object()

    def take(self, expected: str) -> str:
        """Pass the next character, which must be one of `expected`."""
        found = self.peek()
        if not found or found not in expected:
            wanted = " or ".join(map(repr, expected))
            error = json.JSONDecodeError(f"expecting {wanted}", self._text, self._at)
            raise _refusal(error, self.path, self.line)
        self._at += 1
        return found

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        if block := next(self._blocks, ""):
            self._text, self._at = self._text[self._at :] + block, 0
        return bool(block)


def first_keys(head: str) -> list[str]:
    """The keys of the first object that hold one value each, if `head` has all of that object."""
    try:
        _, first = next(JsonCursor(iter([head]), "").objects(), (0, {}))
    except InputError:
        return []
    return [key for key, value in first.items() if not isinstance(value, dict | list)]


def _decoder(objects: Objects) -> json.JSONDecoder:
    return json.JSONDecoder(
        object_pairs_hook=objects, parse_int=str, parse_float=str, parse_constant=str, strict=False
    )


def _check_depth(value: Any, depth: int = 1) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_JSON_DEPTH:
            raise RecursionError
        for member in value.values() if isinstance(value, dict) else value:
            if type(member) is not str:
                _check_depth(member, depth + 1)


def _refusal(error: Exception, path: object, line: int | None) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        what = f"this is not valid JSON ({error.msg.lower().removesuffix(' at')})"
        near = error.doc[error.pos : error.pos + 30].partition("\n")[0]
        return InputError.at(path, line, what, f"mend it at {near!r}" if near else "complete it")
    if isinstance(error, RecursionError):
        what = f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH}"
        return InputError.at(path, line, what, "flatten it")
    what = f"the key {error.args[0]!r} has two different values in one object"
    return InputError.at(path, line, what, "keep one")
