"""Topics and documents before they are told apart: named values, from a table or JSON."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.errors import InputError
from workbench.formats.io.columns import Roles, listed, match_columns, plain, untyped
from workbench.formats.io.json_text import JsonCursor, records_in
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id
from workbench.formats.io.table import ITERATIONS, Header, HeaderFinder, headerless, read_rows
from workbench.messages import Message, Remedy, chained
from workbench.terms import term

Values = dict[str, str | list[str]]

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\[\]"])')
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_PAIR_ROLES = ("topic", "document", ("grade", "rank"))
_MOST_BEFORE_LIST = 20  # members, such as a version, ahead of the list that holds the records


class Entry(NamedTuple):
    line: int
    values: Values


class Naming:
    """Finds which of an entry's values plays each role. The first of `roles` is the id."""

    def __init__(self, roles: Roles, path: object, options: ReadOptions) -> None:
        self.roles, self.path = roles, path
        kind, *others = roles
        self.kind = term(kind)
        chosen = {self.kind if role == "id" else role: n for role, n in options.columns.items()}
        self.options = replace(options, columns=chosen)
        self.finder = HeaderFinder(path, [self.kind], others, self.options, roles)
        self.claims = functools.lru_cache(maxsize=1024)(self._claims)

    def _claims(self, names: tuple[str, ...]) -> Mapping[str, list[str]]:
        """For each role that is found, the names with the best claim to it."""
        # Records differ in their fields, so one that lacks a chosen name goes by the usual ones.
        present = set(map(plain, names))
        chosen = {
            role: name
            for role, name in self.options.columns.items()
            if present.issuperset(map(plain, listed(name)))
        }
        claims = match_columns(names, self.roles, chosen, self.roles)
        return {role: [names[at] for at in found] for role, found in claims.items() if found}

    def role_of(self, name: str) -> str | None:
        return next(iter(self.claims((name,))), None)

    def id_of(self, entry: Entry) -> str:
        line, values = entry
        names = self.claims(tuple(values)).get(self.kind)
        if not names:
            what = Message(
                "the {kind} has no id among its fields ({names})",
                kind=self.kind,
                names=", ".join(list(values)[:12]),
            )
            raise self.unclear_id(line, what)
        found = values[names[0]]
        if isinstance(found, list):
            raise file_error(
                self.path,
                line,
                "one {kind} has {count} ids, {ids}",
                "give each {kind} its own record",
                kind=self.kind,
                count=len(found),
                ids=found[:3],
            )
        if len(names) > 1 and any(values[name] != found for name in names):
            what = Message(
                "the fields {names} could each be the id",
                names=chained("{one} and {other}", map(repr, names)),
            )
            raise self.unclear_id(line, what)
        return check_id(found, self.kind, self.path, line)

    def unclear_id(self, line: int, what: str) -> InputError:
        remedy = Remedy("choose the column that holds the {kind}", kind=self.kind)
        return file_error(self.path, line, what, remedy)

    def divide(self, entry: Entry) -> tuple[Values, Values]:
        """The values that have a role, by role, and the rest that are not empty, by name."""
        rest = {
            name: _repaired(value) if isinstance(value, str) else list(map(_repaired, value))
            for name, value in entry.values.items()
        }
        claims = self.claims(tuple(rest))
        found = {role: rest[names[0]] for role, names in claims.items()}
        for names in claims.values():
            rest.pop(names[0], None)
        fields: Values = {}
        for name, value in rest.items():
            if value:
                short = name.removeprefix("metadata.")
                fields[name if short in rest else short] = value
        return found, fields

    def header(self, head: str) -> Header | None:
        """A table's header, or the one that a spreadsheet's two columns of id and text lack."""
        header = self.finder.find(head)
        # A first line such as `q1<TAB>user` is data, and prose always splits at spaces.
        if header is None or header.separator == " ":
            return headerless(head, ",;", self._id_and_text)
        if len(header.columns) > 1:
            return header
        if re.search(r"\d", header.names[0]):
            return headerless(head, ",;", self._id_and_text)
        if HeaderFinder(self.path, _PAIR_ROLES).match(header.names):
            raise self._wrong_kind(header.line)
        return header

    def _id_and_text(self, cells: list[str]) -> list[str] | None:
        is_id = len(cells) == 2 and re.fullmatch(r"[^\s:,;\d]*+\d[^\s:,;]*", cells[0])
        return ["id", "text"] if is_id and not self.options.columns else None

    def _wrong_kind(self, line: int) -> InputError:
        what = Message("this looks like a run or qrels, not {kind}s", kind=self.kind)
        return file_error(self.path, line, what, "check which file goes where")

    def check_headerless(self, rows: list[list[str]], head: str) -> None:
        """Refuse runs and qrels, and lines whose first is a header with unknown names."""
        first, *below = rows
        if all(len(row) > 3 and row[1] in ITERATIONS and " " not in "".join(row) for row in rows):
            raise self._wrong_kind(1)
        numbered = [bool(re.search(r"\d", row[0])) for row in rows]
        is_unlike = len(below) > 1 and all(numbered[1:])
        if first[0] and not numbered[0] and (is_unlike or any(map(self.role_of, first))):
            raise self.finder.refusal(head)


def joined(value: str | list[str], between: str = "\n\n") -> str:
    return value if isinstance(value, str) else between.join(value)


def gather(named: Iterable[tuple[str, str]]) -> Values:
    """The values by name, in a list where a name is repeated."""
    lists: dict[str, list[str]] = {}
    for name, value in named:
        lists.setdefault(name, []).append(value)
    return {name: found[0] if len(found) == 1 else found for name, found in lists.items()}


def tabbed_rows(head: str) -> list[list[str]]:
    """The cells of the first lines that are not blank."""
    lines = head.split("\n", 100)
    if len(lines) > 100 or (len(lines) > 2 and len(head) > 1 << 16):
        lines.pop()  # it may be cut short
    return [line.rstrip("\r").split("\t") for line in lines if line.strip()]


def table_entries(text: Text, header: Header) -> Iterator[Entry]:
    names = [untyped(name) or f"column {number}" for number, name in enumerate(header.names, 1)]
    collect = dict if len(set(names)) == len(names) else gather
    for line, cells in read_rows(text, header):
        yield Entry(line, dict(collect(zip(names, cells, strict=True))))


def is_json(head: str) -> bool:
    return bool(_JSON_START.match(head))


def json_objects(text: Text, naming: Naming) -> Iterator[tuple[int, dict[str, Any]]]:
    """The records of JSON Lines, an array, an object around an array, or an object by id."""
    cursor = JsonCursor(text.blocks(), text.path)
    first = cursor.value(stay=True) if cursor.peek() == "{" else None
    rows = first and records_in(first, lambda keys: naming.claims(tuple(keys)), text.path)
    if rows:
        yield from ((cursor.line, row) for row in rows)
        cursor.value()
    elif cursor.peek() == "{" and not _is_record(first, naming):
        yield from _members(cursor, naming)
        if cursor.peek():
            what = Message("the first object has no {kind} id", kind=naming.kind)
            raise naming.unclear_id(1, what)
    yield from cursor.objects()


def _is_record(value: dict[str, Any] | None, naming: Naming) -> bool:
    if not value:
        return False
    claims = naming.claims(tuple(value))
    around_list = any(isinstance(v, list) and v and isinstance(v[0], dict) for v in value.values())
    has_id = naming.kind in claims and isinstance(value[claims[naming.kind][0]], str)
    return has_id or (bool(claims) and not around_list)


def _members(cursor: JsonCursor, naming: Naming) -> Iterator[tuple[int, dict[str, Any]]]:
    held: list[tuple[int, str, Any]] = []
    list_name, is_by_id = None, False
    for line, key in cursor.members():
        if cursor.peek() == "[" and re.match(r"\[\s*\{", cursor.ahead(200)):
            if list_name is not None or is_by_id:
                what = Message("{key!r} is not the only list of records", key=key)
                raise file_error(cursor.path, line, what, "put each in a file of its own")
            list_name, held = key, []
            yield from (cursor.next_object() for _ in cursor.elements())
            continue
        value = cursor.value()
        if list_name is None:
            held.append((line, key, value))
            is_by_id = is_by_id or len(held) > _MOST_BEFORE_LIST
        if is_by_id:
            yield _by_id(*held.pop(0), naming)
    yield from (_by_id(*member, naming) for member in held)


def _by_id(line: int, key: str, value: Any, naming: Naming) -> tuple[int, dict[str, Any]]:
    record = value if isinstance(value, dict) else {"text": value}
    claims = naming.claims(tuple(record))
    if not claims or naming.role_of(key):
        what = Message(
            "{key!r} does not look like the id of a {kind} with its title or text",
            key=key,
            kind=naming.kind,
        )
        remedy = Remedy("write a list of objects, or choose the columns")
        raise file_error(naming.path, line, what, remedy)
    return line, record if naming.kind in claims else {"id": key, **record}


def are_plain(values: Iterable[Any]) -> bool:
    """Whether each is one text that needs no repair."""
    try:
        text = "".join(values)
    except TypeError:
        return False
    return _repaired(text) is text


def flatten(record: Mapping[str, Any], prefix: str = "") -> Values:
    """JSON as text and lists of text. A nested value is named `outer.inner`."""
    values: Values = {}
    for key, value in record.items():
        name = prefix + _repaired(key)
        if isinstance(value, dict):
            values |= flatten(value, name + ".")
        elif isinstance(value, list):
            values[name] = [_text(item) for item in value if item is not None]
        else:
            values[name] = _text(value)
    return values


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(member)}" for key, member in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value).lower()


def _repaired(text: str) -> str:
    """Text that was cut in the middle of an emoji is no reason to refuse a collection."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
