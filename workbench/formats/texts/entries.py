"""Topics and documents before they are told apart: named values, from a table or JSON."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.formats.io.columns import Roles, listed, match_columns, plain, untyped
from workbench.formats.io.json_text import Member, read_json
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id
from workbench.formats.io.table import ITERATIONS, Header, HeaderFinder, headerless, read_rows
from workbench.formats.texts.markup import Record, is_markup, markup_records
from workbench.messages import Message, Remedy
from workbench.terms import term

Values = dict[str, str | list[str]]
Entry = tuple[int, Mapping[str, Any]]  # with its line; values from JSON may be nested

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\[\]"])')
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_DIGIT = re.compile(r"\d")
_PAIR_ROLES = ("topic", "document", ("grade", "rank"))


class Naming:
    """Finds which of an entry's values plays each role. The first of `roles` is the id."""

    def __init__(self, roles: Roles, path: str | Path, options: ReadOptions) -> None:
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

    def id_of(self, line: int, values: Values) -> str:
        if not (names := self.claims(tuple(values)).get(self.kind)):
            shown = ", ".join(list(values)[:12])
            what = Message("the {kind} has no id among its fields ({n})", kind=self.kind, n=shown)
            remedy = Remedy("choose the column that holds the {kind}", kind=self.kind)
            raise file_error(self.path, line, what, remedy)
        if isinstance(found := values[names[0]], list):
            what = Message(
                "one {kind} has {count} ids, {ids}", kind=self.kind, count=len(found), ids=found[:3]
            )
            raise file_error(self.path, line, what, "give each its own record")
        if any(values[name] != found for name in names):
            raise self.finder.rivalry(names, self.kind, line)
        return check_id(found, self.kind, self.path, line)

    def divide(self, values: Values) -> tuple[Values, Values]:
        """The values that have a role, by role, and the rest that are not empty, by name."""
        rest = {
            name: _repaired(value) if isinstance(value, str) else list(map(_repaired, value))
            for name, value in values.items()
        }
        claims = self.claims(tuple(rest))
        found = {role: rest[names[0]] for role, names in claims.items()}
        for names in claims.values():
            rest.pop(names[0], None)
        short = {name: name.removeprefix("metadata.") for name in rest if rest[name]}
        return found, {name if one in rest else one: rest[name] for name, one in short.items()}

    def entries(
        self, text: Text, from_markup: Callable[[Record], Entry], guess: Callable[[str], Header]
    ) -> tuple[str, Iterator[Entry]]:
        """The format's name, and the entries. `guess` gives the header that plain lines lack."""
        if is_json(text.head):
            records, members = read_json(text.blocks(), self.finder)
            return Message("JSON records"), chain(records, map(self._by_id, members))
        if is_markup(text.head):
            found = markup_records(text, self.kind, lambda name: self.role_of(name) == self.kind)
            return Message("SGML or XML"), map(from_markup, found)
        if not text.head.strip():
            return "", iter(())
        header = self.finder.find(text.head)
        if header is None or is_data(header):
            header = headerless(text.head, ",;", self._id_and_text) or guess(text.head)
        elif len(header.columns) == 1 and HeaderFinder(self.path, _PAIR_ROLES).match(header.names):
            raise self._wrong_kind(header.line)
        names = [untyped(name) or f"column {n}" for n, name in enumerate(header.names, 1)]
        collect: Any = dict if len(set(names)) == len(names) else gather
        named = functools.partial(zip, names)
        return header.format, ((line, collect(named(row))) for line, row in read_rows(text, header))

    def _by_id(self, member: Member) -> Entry:
        line, key, value, _ = member
        record = value if isinstance(value, dict) else {"text": value}
        claims = self.claims(tuple(record))
        if not claims or (not _DIGIT.search(key) and self.role_of(key)):
            what = Message("{key!r} does not look like an id with its title or text", key=key)
            remedy = Remedy("write a list of objects, or choose the columns")
            raise file_error(self.path, line, what, remedy)
        return line, record if self.kind in claims else {"id": key, **record}

    def _id_and_text(self, cells: list[str]) -> list[str] | None:
        """A spreadsheet's two columns need no header."""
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
        numbered = [bool(_DIGIT.search(row[0])) for row in rows]
        is_unlike = len(below) > 1 and all(numbered[1:])
        if first[0] and not numbered[0] and (is_unlike or any(map(self.role_of, first))):
            raise self.finder.refusal(head)


def is_data(header: Header) -> bool:
    """A first line such as `q1<TAB>user` is no header, and prose always splits at spaces."""
    has_id = len(header.columns) < 2 and _DIGIT.search(header.names[0])
    return header.separator == " " or bool(has_id)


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


def is_json(head: str) -> bool:
    return bool(_JSON_START.match(head))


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
