"""JSON with nothing lost: numbers stay text as they were spelled, and no key hides another."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import msgspec

from workbench.errors import InputError
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import MAX_JSON_DEPTH, MAX_LINE, MB, occurrences, too_long
from workbench.formats.io.table import HeaderFinder
from workbench.messages import Message, chained

Records = Iterator[tuple[int, dict[str, Any]]]  # each with its line, or 0 if it has no one line

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")
_MOST_FIELDS = 500  # an object with more is no record, and no table held column by column


class Member(NamedTuple):
    line: int
    key: str
    value: Any
    is_listed: bool = False  # the value is just one element of the key's list of objects


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise KeyError(key)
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

    def value(self) -> Any:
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
                    raise too_long(self.path, self.line, "JSON value") from None
                if cut_off and self._read_more():
                    continue
                self._move_to(min(error.pos, len(self._text.rstrip())))
                raise _refusal(error, self.path, self.line) from None
            except (RecursionError, KeyError) as error:
                raise _refusal(error, self.path, self.line) from None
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

    def members(self) -> Iterator[Member]:
        """Those of the next object. A list of objects comes one by one, since it may be long."""
        for _ in self.elements():
            line, key = self.line, str(self.value())
            self.take(":")
            if self.peek() == "[" and len(self._text) - self._at < 1000:
                self._read_more()
            if _LIST_OF_OBJECTS.match(self._text, self._at):
                yield from (Member(self.line, key, self.value(), True) for _ in self.elements())
            else:
                yield Member(line, key, self.value())

    def objects(self) -> Records:
        """All that are left, whether in JSON Lines or in an array."""
        while start := self.peek():
            for _ in self.elements() if start == "[" else [None]:
                yield _record(self.line, self.value(), self.path)
            if self._block_tried < self.size_read:  # the lines held are taken all at once
                self.peek()
                self._block_tried, end = self.size_read, self._text.rfind("\n") + 1
                if found := _objects_by_line(self._text[self._at : end]):
                    yield from enumerate(found, self.line)
                    self.line, self._at = self.line + len(found), end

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


def read_json(blocks: Iterator[str], finder: HeaderFinder) -> tuple[Records, Iterator[Member]]:
    """The records of any layout, or else the members of one object whose keys are ids."""
    cursor, nothing = JsonCursor(blocks, finder.path), iter(())
    if cursor.peek() != "{":
        return cursor.objects(), nothing
    start, rest, held, keys = cursor.line, cursor.members(), [], set()
    for member in rest:
        held.append(member)
        keys.add(member.key)
        if len(keys) > _MOST_FIELDS or cursor.size_read > MAX_LINE:
            break
    else:
        if rows := _rows_of_whole(held, finder, start, has_more=bool(cursor.peek())):
            return chain(rows, cursor.objects()), nothing
    members = _to_the_end(chain(held, rest), cursor, finder)
    if any(member.is_listed for member in held):
        return _listed_records(members, finder.path), nothing
    if held and isinstance(first := held[0].value, dict) and _are_fields(first, finder):
        return (_record(one.line, one.value, finder.path) for one in members), nothing
    return nothing, members


def _are_fields(keys: Iterable[str], finder: HeaderFinder) -> bool:
    return not finder.missing(finder.claims(list(islice(keys, _MOST_FIELDS))))


def _rows_of_whole(
    members: list[Member], finder: HeaderFinder, line: int, has_more: bool
) -> list[tuple[int, dict[str, Any]]]:
    """An object as one record, or as the rows of a table that pandas wrote. It may be neither."""
    by_list = groupby((one for one in members if one.is_listed), lambda one: one.key)
    lists = {key: [one.value for one in listed] for key, listed in by_list}
    try:
        whole = _unique([(one.key, lists.get(one.key, one.value)) for one in members])
    except KeyError as error:
        raise _refusal(error, finder.path, line) from None
    flat = [key for key, value in whole.items() if not isinstance(value, dict | list)]
    if has_more or (_are_fields(flat, finder) and "querySetQueries" not in lists):
        return [(line, whole)]
    if lists:
        return []
    if any(finder.claims(flat, finder.optional).values()):
        return [(line, whole)]
    try:
        match whole:
            case {"columns": list(names), "data": list(rows), **rest} if rest.keys() <= {"index"}:
                return [(0, dict(zip(map(str, names), row, strict=True))) for row in rows]
        if flat or not _are_columns(whole, finder):
            return []
        first = max(whole.values(), key=len)
        index = first if isinstance(first, dict) else range(len(first))
        return [(0, {name: column[row] for name, column in whole.items()}) for row in index]
    except (TypeError, ValueError, LookupError):
        what = Message("the rows of this JSON table do not all have its columns")
        raise file_error(finder.path, None, what, "export it again") from None


def _are_columns(whole: dict[str, Any], finder: HeaderFinder) -> bool:
    """Columns with unusual names still share one index, which counts from 0."""
    if all(isinstance(one, list) for one in whole.values()):
        return any(finder.claims(list(whole), finder.optional).values())
    if _are_fields(whole, finder):
        return True
    if len(whole) < len(finder.required) or re.search(r"\d", "".join(whole)):
        return False
    index, *others = {tuple(one) for one in whole.values()}
    return index[:1] == ("0",) and not others


def _to_the_end(
    members: Iterator[Member], cursor: JsonCursor, finder: HeaderFinder
) -> Iterator[Member]:
    keys: list[str] = []
    for member in members:
        keys += [member.key] if len(keys) < _MOST_FIELDS else []
        yield member
    if cursor.peek() or (cursor.size_read > MAX_LINE and _are_fields(keys, finder)):
        what = Message("this is not one object by id, or a table within {mb} MB", mb=MAX_LINE // MB)
        raise file_error(finder.path, cursor.line, what, "write an object for each row")


def _listed_records(members: Iterator[Member], path: object) -> Records:
    """Those of the one list in an object. OpenSearch's judgments have a list for each query."""
    name = None
    for line, key, value, _ in (one for one in members if one.is_listed):
        if key != (name := name or key):
            what = Message("{key!r} is not the only list of records", key=key)
            raise file_error(path, line, what, "put each in a file of its own")
        match value:
            case {"query": query, "ratings": list(rows)} if key == "judgmentRatings":
                yield from ((line, {"query": query} | _record(line, row, path)[1]) for row in rows)
            case _:
                yield _record(line, value, path)


def _record(line: int, value: Any, path: object) -> tuple[int, dict[str, Any]]:
    if not isinstance(value, dict):
        remedy = Message('write each as {"name": value, ...}')
        raise file_error(path, line, "this JSON value is not an object", remedy)
    return line, value


def _objects_by_line(text: str) -> list[dict[str, Any]] | None:
    """None unless each line is one sound object."""
    with suppress(msgspec.DecodeError):
        found = _TEXTS.decode_lines(data := text.encode())
        # A key that hid another would have taken its quotation marks with it.
        marks = occurrences('"', data) + (data.count(b"\\u0022") if b"\\" in data else 0)
        if marks == occurrences('"', msgspec.json.encode(found)):
            return found if len(found) == occurrences("\n", data) else None
    with suppress(json.JSONDecodeError, RecursionError, KeyError):
        found = list(map(_DECODER.decode, text.split("\n")[:-1]))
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
