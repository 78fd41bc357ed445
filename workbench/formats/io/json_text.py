"""JSON with nothing lost: numbers stay text as they were spelled, and no key hides another."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from workbench.errors import InputError
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import MAX_JSON_DEPTH, MAX_LINE, too_long
from workbench.messages import Message, chained

_NOT_SPACE = re.compile(r"[^ \t\r\n]")


class _RepeatedKeyError(Exception):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise _RepeatedKeyError(key)
    return members


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,  # a data frame's missing value
    strict=False,
)
# Three times as quick, but it would respell numbers, so it is given only records of text.
_TEXTS = msgspec.json.Decoder(dict[str, str | list[str] | dict[str, str] | None])


class JsonCursor:
    """Steps through JSON of any size, holding little more than one value at a time."""

    def __init__(self, blocks: Iterator[str], path: object) -> None:
        self.path = path
        self.line = 1
        self.size_read = 0
        self._blocks = blocks
        self._text = ""
        self._at = 0
        self._block_tried = 0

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
                value, end = _DECODER.raw_decode(self._text, self._at)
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
            except (RecursionError, _RepeatedKeyError) as error:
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

    def members(self) -> Iterator[tuple[int, str]]:
        """The line and key of each member of the next object. The caller reads its value."""
        for _ in self.elements():
            line, key = self.line, str(self.value())
            self.take(":")
            yield line, key

    def next_object(self) -> tuple[int, dict[str, Any]]:
        """The next value, which must be an object, and its line."""
        line, value = self.line, self.value()
        if not isinstance(value, dict):
            remedy = Message('write each as {"name": value, ...}')
            raise file_error(self.path, line, "this JSON value is not an object", remedy)
        return line, value

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """All that are left, whether in JSON Lines or in an array."""
        while start := self.peek():
            for _ in self.elements() if start == "[" else [None]:
                yield self.next_object()
            yield from self._whole_lines()

    def _whole_lines(self) -> Iterable[tuple[int, dict[str, Any]]]:
        """The objects on the lines held, all at once. If any line is unusual, none is passed."""
        if self._block_tried == self.size_read:
            return ()
        self._block_tried = self.size_read
        end = self._text.rfind("\n", self._at)
        rest_of_line, _, text = self._text[self._at : max(end, 0)].partition("\n")
        if rest_of_line not in ("", "\r") or not (found := _objects_by_line(text)):
            return ()
        first, self.line, self._at = self.line + 1, self.line + len(found), end
        return enumerate(found, first)

    def take(self, expected: str) -> str:
        """Pass the next character, which must be one of `expected`."""
        found = self.peek()
        if not found or found not in expected:
            wanted = chained("{one} or {other}", map(repr, expected))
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
            self.size_read += len(block)
        return bool(block)


def records_in(
    whole: dict[str, Any], are_columns: Callable[[list[str]], object], path: object
) -> list[dict[str, Any]] | None:
    """The records of an object that is a whole table, as pandas or OpenSearch writes one."""
    try:
        match whole:
            case {"columns": list(names), "data": list(rows), **rest} if rest.keys() <= {"index"}:
                return [dict(zip(map(str, names), row, strict=True)) for row in rows]
            case {"schema": {"fields": list()}, "data": list(rows)} | {
                "querySetQueries": list(rows)
            }:
                return [{**row} for row in rows]
            case {"judgmentRatings": list(topics)}:
                return [{"query": one["query"], **row} for one in topics for row in one["ratings"]]
        columns = list(whole.values())
        if not all(isinstance(one, dict | list) for one in columns) or not are_columns(list(whole)):
            return None
        cells = (one.values() if isinstance(one, dict) else one for one in columns)
        if any(isinstance(cell, dict) for column in cells for cell in islice(column, 1)):
            return None  # these are records, and not the cells of a column
        if len(set(map(len, columns))) > 1:
            raise ValueError
        index = columns[0] if isinstance(columns[0], dict) else range(len(columns[0]))
        return [{name: column[row] for name, column in whole.items()} for row in index]
    except (TypeError, ValueError, LookupError):
        what = Message("the rows of this JSON table do not all have its columns")
        raise file_error(path, None, what, "export it again") from None


def _objects_by_line(text: str) -> list[dict[str, Any]] | None:
    """None unless each line is one sound object."""
    lines = text.split("\n")
    with suppress(msgspec.DecodeError):
        found = list(map(_TEXTS.decode, lines))
        # A key that hid another would have taken its quotation marks with it.
        if msgspec.json.encode(found).count(b'"') == text.count('"') + text.count("\\u0022"):
            return found
    with suppress(json.JSONDecodeError, RecursionError, _RepeatedKeyError):
        found = list(map(_DECODER.decode, lines))
        _check_depth(found, depth=0)
        if set(map(type, found)) == {dict}:
            return found
    return None


def _check_depth(value: Any, depth: int = 1) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_JSON_DEPTH:
            raise RecursionError
        for member in value.values() if isinstance(value, dict) else value:
            if type(member) is not str:
                _check_depth(member, depth + 1)


def _refusal(error: Exception, path: object, line: int | None) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        what = Message(
            "this is not valid JSON ({reason})", reason=error.msg.lower().removesuffix(" at")
        )
        near = error.doc[error.pos : error.pos + 30].partition("\n")[0]
        remedy = Message("fix it at {near!r}", near=near) if near else Message("complete it")
        return file_error(path, line, what, remedy)
    if isinstance(error, RecursionError):
        what = Message("the JSON is nested deeper than the limit of {most}", most=MAX_JSON_DEPTH)
        return file_error(path, line, what, "flatten it")
    what = Message("the key {key!r} has two different values in one object", key=error.args[0])
    return file_error(path, line, what, "keep one")
