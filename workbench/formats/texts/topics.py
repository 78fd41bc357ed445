"""Topics, from any format that names their fields, or from lines of id and title."""

import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from workbench.formats.io.columns import QUERY_TEXT, TOPIC_ID, USER, candidates, plain
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id, check_repeats, empty_file, open_text
from workbench.formats.io.table import Header, HeaderFinder, bare_lines
from workbench.formats.texts import query_logs
from workbench.formats.texts.entries import (
    Entry,
    Naming,
    Values,
    flatten,
    gather,
    is_json,
    joined,
    json_objects,
    tabbed_rows,
    table_entries,
)
from workbench.formats.texts.markup import Record, elements, is_markup, markup_records, paragraphs
from workbench.messages import Message
from workbench.records import Topic

# `..?` is a language, as in CLEF's <EN-title>.
ROLES = {
    "topic": [
        f"{TOPIC_ID} > num number > id identifier request* 아이디 번호"
        f" > {USER.replace('>', '> topic >')}"
    ],
    "title": [
        "title > query > content > text > question > ..?title > querytext > topictitle"
        " > rawutterance > utterance > body > topic > name"
        f" > 제목 > {QUERY_TEXT} > 주제 > 이름"
    ],
    "description": ["description > desc > ..?desc > topicdescription > metadatadescription > 설명"],
    "narrative": ["narrative > narr > ..?narr > topicnarrative > metadatanarrative"],
}
# The label that TREC's SGML puts after each tag, which is also the field's full name.
_LABELS = {
    "num": "Number",
    "title": "Topic",
    "desc": "Description",
    "narr": "Narrative",
    "smry": "Summary",
    "dom": "Domain",
    "con": "Concepts",
    "fac": "Factors",
    "def": "Definitions",
    "nat": "Nationality",
    "time": "Time",
    "price": "Price",
}
_WHOLE = ("title", "description", "narrative")  # any tags inside these are not fields
_ID_COLON = re.compile(r"[^\s:,;]+:")
_LIKE_AN_ID = re.compile(r"(?i)^(?!(case|doc|anon|session).?id).*(id|key|code|\bno\.?)$")
_RANKLIB_TOPIC = re.compile(r"^# *qid:(?P<id>\w+): *(?P<title>.*\S)", re.M)
_WORDS = re.compile(r".*[^\W\d] +[^\W\d]")
# Lines with an id, with further columns or of long prose are no plain list of queries.
_NO_LIST = re.compile(r"\S*\d\S*( |$)|.*[,;|]|.{300}")


def read_topics(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Topic]:
    naming = Naming(ROLES, path, options)
    with open_text(path, options) as text:
        name, entries = _entries(text, naming)
        return from_entries(entries, naming, name)


def from_entries(entries: Iterable[Entry], naming: Naming, format_name: str) -> list[Topic]:
    """A log may have many rows for one query. The first is kept, with the count of them all."""
    path = naming.path
    topics: dict[str, tuple[int, Topic]] = {}
    searches: dict[str, int | None] = {}
    is_repeated = False
    for count, entry in enumerate(entries):
        check_repeats(path, entry.line, count, len(topics))
        as_query = _query_as_id(entry, naming)
        topic = as_query or _topic(entry, naming)
        if not topics:
            naming.options.report(path, format_name, topic=topic.id, title=topic.title)
        first_line, first = topics.setdefault(topic.id, (entry.line, topic))
        if as_query:
            is_repeated |= topic.id in searches
            before, more = searches.get(topic.id, 0), query_logs.searches_in(topic)
            if more is None:  # it is kept as it is, and refused if it is ever used as a weight
                topics[topic.id] = (entry.line, topic)
            searches[topic.id] = None if before is None or more is None else before + more
        elif first != topic:
            what = Message(
                "topic {id!r} differs from the one with that id on line {line}",
                id=topic.id,
                line=first_line,
            )
            raise file_error(path, entry.line, what, "give each topic its own id")
    if not topics:
        raise empty_file(path, "topics")
    totals = {id: total for id, total in searches.items() if is_repeated and total is not None}
    read = [
        query_logs.with_count(topic, totals[id]) if id in totals else topic
        for id, (_, topic) in topics.items()
    ]
    return query_logs.without_total(read)


def _query_as_id(entry: Entry, naming: Naming) -> Topic | None:
    """Where there are queries and no ids, a query's text is its id, as in rating sheets."""
    names = tuple(entry.values)
    claims = naming.claims(names)
    found = claims.get("title", []) if "title" in naming.options.columns else _query_columns(names)
    if claims.get("topic", found) != found or ("topic" not in claims and _may_hold_ids(names)):
        return None
    if len(found) != 1 or not isinstance(query := entry.values[found[0]], str):
        return None
    topic_id = check_id(query.strip(), "topic", naming.path, entry.line)
    others = {name: value for name, value in entry.values.items() if value and name != found[0]}
    return Topic(topic_id, topic_id, others)


@functools.lru_cache(maxsize=16)
def _query_columns(names: tuple[str, ...]) -> list[str]:
    return [names[at] for at in candidates(list(map(plain, names)), [QUERY_TEXT])]


@functools.lru_cache(maxsize=16)
def _may_hold_ids(names: tuple[str, ...]) -> bool:
    return any(map(_LIKE_AN_ID.search, names))


def _topic(entry: Entry, naming: Naming) -> Topic:
    topic_id = naming.id_of(entry)
    found, others = naming.divide(entry)
    fields: Values = {
        role: joined(found[role]) for role in ("description", "narrative") if found.get(role)
    }
    fields |= {name: value for name, value in others.items() if name not in fields}
    title = found.get("title")
    if title is None:
        title = fields.get("description") or _summary(fields)
    if isinstance(title, list) and len(title) > 1:  # in several languages, say
        fields["other titles"] = title[1:]
    return Topic(topic_id, title if isinstance(title, str) else "".join(title[:1]), fields)


def _summary(fields: Values) -> str:
    """A title for a topic that has none, such as a patient's case: its short fields."""
    texts = [joined(value, ", ") for value in fields.values()]
    return "; ".join([text for text in texts if len(text) <= 200][:3] or texts[:1])


def _entries(text: Text, naming: Naming) -> tuple[str, Iterator[Entry]]:
    """The format's name, and the entries."""
    if is_json(text.head):
        return Message("JSON records"), (
            Entry(line, values)
            for line, record in json_objects(text, naming)
            for values in _turns(_in_first_language(record), naming, line)
        )
    if is_markup(text.head):
        return Message("SGML or XML"), (
            _markup_entry(one, naming) for one in markup_records(text, naming)
        )
    if _RANKLIB_TOPIC.search(text.head):
        found = ((line, _RANKLIB_TOPIC.match(content)) for line, content in enumerate(text, 1))
        return "RankLib", (Entry(line, one.groupdict()) for line, one in found if one)
    if header := naming.header(text.head) or _header_of_queries(text, naming):
        return header.format, table_entries(text, header)
    if not text.head.strip():
        raise empty_file(text.path, "topics")
    return _line_entries(text, naming)


def _header_of_queries(text: Text, naming: Naming) -> Header | None:
    first = text.head.partition("\n")[0].strip(' \r"')
    if _query_columns((first,)) or first == naming.options.columns.get("title"):
        separator = "," if "," in first else "\t"  # after pandas' index, which has no name
        return Header(1, separator, first.split(separator), {})
    finder = HeaderFinder(text.path, ["title"], (), naming.options, {"title": [QUERY_TEXT]})
    header = finder.find(text.head)
    if header is None or header.separator == " " or re.search(r"\d", header.names[0]):
        return None
    if "topic" in naming.options.columns or _may_hold_ids(tuple(header.ignored())):
        raise naming.finder.refusal(text.head)
    return header


def _in_first_language(record: dict[str, Any]) -> dict[str, Any]:
    """NeuCLIR lists a topic once for each language, under `topics`."""
    match record.get("topics"):
        case [dict(first), *others]:
            return {**first, **record, "topics": others}
    return record


def _turns(record: dict[str, Any], naming: Naming, line: int) -> Iterator[Values]:
    """The record; or for a conversation, as in CAsT, a topic such as `31_2` for each turn."""
    name = "turn" if "turn" in record else "turns"
    turns = record.get(name)
    if not (turns and isinstance(turns, list) and all(isinstance(turn, dict) for turn in turns)):
        yield flatten(record)
        return
    whole = flatten({key: value for key, value in record.items() if key != name})
    conversation = naming.id_of(Entry(line, whole))
    shared = {f"conversation {key}": value for key, value in whole.items() if value != conversation}
    earlier: list[str] = []
    for position, turn in enumerate(map(flatten, turns), 1):
        number = turn.pop("number", None) or turn.pop("turn_id", None) or position
        if titles := naming.claims(tuple(turn)).get("title"):
            yield {"qid": f"{conversation}_{number}", **turn, "earlier turns": earlier, **shared}
            earlier = [*earlier, joined(turn[titles[0]])]


def _markup_entry(record: Record, naming: Naming) -> Entry:
    named = list(record.attributes)
    for name, content in elements(record.body, lambda name: naming.role_of(name) in _WHOLE):
        label, labelled = _LABELS.get(name), 0
        if label:
            written = label.removesuffix("s") + r"(s|\(s\))?"
            end = r"(\s*:|(?= *\r?\n))" if name in ("desc", "narr") else r"\s*:"
            content, labelled = re.subn(rf"\A\s*{written}{end}", "", content)
        value = paragraphs(content)
        if label:
            if labelled and name == "num" and value.isascii() and value.isdigit():
                value = value.lstrip("0") or "0"  # as NIST's qrels have it
            elif not naming.role_of(name):
                name = label.lower()
        if naming.role_of(name) == "title":
            value = " ".join(value.split())
        if value:
            named.append((name or "text", value))
    return Entry(record.line, gather(named))


def _line_entries(text: Text, naming: Naming) -> tuple[str, Iterator[Entry]]:
    """Lines of `id<TAB>title`, of `id:title`, or that start with a query and have no id."""
    rows = [row for row in tabbed_rows(text.head) if not row[0].startswith("# ")] or [[""]]

    def mostly(pattern: str | re.Pattern[str], column: int = 0) -> bool:
        cells = ("".join(row[column:][:1]) for row in rows)
        return 2 * sum(bool(re.match(pattern, cell)) for cell in cells) > len(rows)

    separator, names = "\t", ["id", "title"]
    if len(rows[0]) > 1:
        are_counts = [row[-1].isdigit() for row in rows]
        if are_counts[:2] == [False, True] and all(are_counts[1:]) and not mostly(r"\S*\d\S*$"):
            raise naming.finder.refusal(text.head)  # counts, under a header whose names are unusual
        is_log = len(rows[0]) == 2 and mostly(r"\d+$", 1) and not mostly(r".*\d")
        names = ["query"] if is_log or mostly(_WORDS) else names
        if names == ["query"] and len(rows[0]) == 2 and all(are_counts):
            names = ["query", query_logs.COUNT]
        names += (f"column {number}" for number in range(len(names) + 1, len(rows[0]) + 1))
    elif mostly(_ID_COLON) or re.match(r"\d+:", rows[0][0]):
        has_priority = all(re.match(r"\d+:[1-4]:", row[0]) for row in rows)  # Million Query's
        separator, names = ":", ["id", "priority", "title"] if has_priority else names
    elif mostly(_NO_LIST) or rows[0][0].startswith(".I ") or any(row[1:] for row in rows):
        raise naming.finder.refusal(text.head)
    else:
        names = ["query"]
    if names != ["query"]:
        naming.check_headerless([separator.join(row).split(separator) for row in rows], text.head)

    def entries() -> Iterator[Entry]:
        for line, content in bare_lines(text):
            if content.strip() and not content.startswith("# "):
                cells = [cell.strip() for cell in content.split(separator, len(names) - 1)]
                if names == ["query"] and re.fullmatch(r'".*(,|"").*"', cells[0]):
                    cells = [cells[0][1:-1].replace('""', '"')]  # a column saved as CSV
                has_id = separator != ":" or _ID_COLON.match(content.lstrip())
                if len(cells) < len(names) or not has_id:
                    what = Message(
                        "the line does not have {count} parts divided by {separator!r}",
                        count=len(names),
                        separator=separator,
                    )
                    raise file_error(text.path, line, what, "write each topic on one line")
                yield Entry(line, dict(zip(names, cells, strict=True)))

    return Message("queries with no ids") if "query" in names else Message(
        "lines of id and title"
    ), entries()
