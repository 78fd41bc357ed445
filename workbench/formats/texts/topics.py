"""Topics, from any format that names their fields, or from lines of id and title."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from workbench.formats.io.columns import QUERY_TEXT, TOPIC_ID, USER
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id, check_repeats, empty_file, text_lines
from workbench.formats.io.table import Header, HeaderFinder, bare_header
from workbench.formats.texts.entries import (
    Entry,
    Naming,
    Values,
    flatten,
    gather,
    is_data,
    is_json,
    joined,
    tabbed_rows,
)
from workbench.formats.texts.markup import Record, elements, paragraphs
from workbench.formats.texts.query_logs import COUNT, named, summed, without_total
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
_WHO_AND_WHEN = f"{USER} anon* session* ip (query|search)?(date|time)+(stamp)? createdat 일시 날짜"
_WHOLE = ("title", "description", "narrative")  # any tags inside these are not fields
_ID_COLON = re.compile(r"\s*[^\s:,;]+:")
_COUNT = re.compile(r"\d[\d,]*$")
_LIKE_AN_ID = re.compile(r"(?i)(?!(case|doc|anon|session).?id).*(id|key|code|\bno\.?)$")
_RANKLIB_TOPIC = re.compile(r"^# *qid:(?P<id>\w+): *(?P<title>.*\S)", re.M)
_WORDS = re.compile(r".*[^\W\d] +[^\W\d]")
# Lines with an id, with further columns or of long prose are no plain list of queries.
_NO_LIST = re.compile(r"\S*\d\S*( |$)|.*[,;|]|.{300}")


def read_topics(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Topic]:
    naming = Naming(ROLES, path, options)
    with Text(path, options) as text:
        entries: Iterator[tuple[int, Any]]
        if _RANKLIB_TOPIC.search(text.head):
            found = enumerate(map(_RANKLIB_TOPIC.match, text_lines(text.pieces())), 1)
            name, entries = "RankLib", ((n, one.groupdict()) for n, one in found if one)
        else:
            from_markup = partial(_from_markup, naming)
            name, entries = naming.entries(text, from_markup, partial(_header, naming))
        if is_json(text.head):
            entries = (one for line, each in entries for one in _turns(line, each, naming))
        return from_entries(entries, naming, name)


def from_entries(
    entries: Iterable[tuple[int, Any]], naming: Naming, format_name: str
) -> list[Topic]:
    """A log may have many rows for one query. The first is kept, with the count of them all."""
    path = naming.path
    topics: dict[str, tuple[int, Topic]] = {}
    # What differs between searches for one query, such as who made them, is not for assessors.
    is_log, varying = False, set[str]()
    for count, (line, values) in enumerate(entries):
        check_repeats(path, line, count, len(topics))
        as_query = _query_as_id(line, values, naming)
        topic = as_query or _topic(line, values, naming)
        if not topics:
            naming.options.report(path, format_name, topic=topic.id, title=topic.title)
        first_line, first = topics.setdefault(topic.id, (line or 1, topic))
        if as_query and first is not topic:
            varying.update(key for key, it in topic.fields.items() if first.fields.get(key) != it)
            is_log, topics[topic.id] = True, (first_line, summed(first, topic))
        elif first != topic:
            what = "topic {id!r} differs from the one with that id on line {n}"
            raise file_error(path, line, what, "give each its own id", id=topic.id, n=first_line)
    if not topics:
        raise empty_file(path, "topics")
    read = [summed(t, without=varying) if is_log else t for _, t in topics.values()]
    return without_total(read)


def _query_as_id(line: int, values: Values, naming: Naming) -> Topic | None:
    """Where there are queries and no ids, a query's text is its id, as in rating sheets."""
    claims, found = naming.claims(tuple(values)), named(QUERY_TEXT, *values)
    found = claims.get("title", []) if "title" in naming.options.columns else found
    has_ids = claims["topic"] != found if "topic" in claims else _may_hold_ids(*values)
    if has_ids or len(found) != 1 or not isinstance(query := values[found[0]], str):
        return None
    topic_id = check_id(query.strip(), "topic", naming.path, line)
    others = {k: v for k, v in values.items() if v and k not in (*found, *named(_WHO_AND_WHEN, k))}
    return Topic(topic_id, topic_id, others)


@lru_cache(maxsize=16)
def _may_hold_ids(*names: str) -> bool:
    return any(map(_LIKE_AN_ID.match, names))


def _topic(line: int, values: Values, naming: Naming) -> Topic:
    topic_id = naming.id_of(line, values)
    found, others = naming.divide(values)
    prose = {role: joined(found[role]) for role in _WHOLE[1:] if found.get(role)}
    fields = prose | others | prose  # they come first, and keep their names
    if (title := found.get("title")) is None:  # a patient's case has only its short fields
        texts = [joined(value, ", ") for value in fields.values()]
        short = [text for text in texts if len(text) <= 200]
        title = fields.get("description") or "; ".join(short[:3] or texts[:1])
    if isinstance(title, list) and len(title) > 1:  # in several languages, say
        fields["other titles"] = title[1:]
    return Topic(topic_id, title if isinstance(title, str) else "".join(title[:1]), fields)


def _header(naming: Naming, head: str) -> Header:
    """For a file in which no column of ids was found."""
    first = head.partition("\n")[0].strip(' \r"')
    if named(QUERY_TEXT, first) or first == naming.options.columns.get("title"):
        separator = "," if "," in first else "\t"  # after pandas' index, which has no name
        return Header(1, separator, first.split(separator), {})
    finder = HeaderFinder(naming.path, ["title"], (), naming.options, {"title": [QUERY_TEXT]})
    if not (header := finder.find(head)) or is_data(header):
        header = _line_header(head, naming)
        name = "lines of id and title" if "id" in header.names else "queries with no ids"
        return replace(header, format=Message(name))
    if "topic" in naming.options.columns or _may_hold_ids(*header.ignored()):
        raise naming.finder.refusal(head)
    return header


def _turns(line: int, record: Mapping[str, Any], naming: Naming) -> Iterator[tuple[int, Values]]:
    """The record; or for a conversation, as in CAsT, a topic such as `31_2` for each turn."""
    match record.get("topics"):
        case [dict(first), *others]:  # NeuCLIR lists a topic once for each language
            record = {**first, **record, "topics": others}
    name = "turn" if "turn" in record else "turns"
    turns = record.get(name)
    if not (turns and isinstance(turns, list) and all(isinstance(turn, dict) for turn in turns)):
        yield line, flatten(record)
        return
    whole = flatten({key: value for key, value in record.items() if key != name})
    conversation = naming.id_of(line, whole)
    shared = {f"conversation {key}": value for key, value in whole.items() if value != conversation}
    earlier: list[str] = []
    for position, turn in enumerate(map(flatten, turns), 1):
        number = turn.pop("number", None) or turn.pop("turn_id", None) or position
        if titles := naming.claims(tuple(turn)).get("title"):
            topic_id = f"{conversation}_{number}"
            yield line, {"qid": topic_id, **turn, "earlier turns": earlier, **shared}
            earlier = [*earlier, joined(turn[titles[0]])]


def _from_markup(naming: Naming, record: Record) -> Entry:
    fields = list(record.attributes)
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
            fields.append((name or "text", value))
    return record.line, gather(fields)


def _line_header(head: str, naming: Naming) -> Header:
    """For lines of `id<TAB>title`, of `id:title`, or that start with a query and have no id."""
    rows = [row for row in tabbed_rows(head) if not row[0].startswith("# ")] or [[""]]
    width = len(rows[0])

    def mostly(pattern: str | re.Pattern[str]) -> bool:
        return 2 * sum(bool(re.match(pattern, row[0])) for row in rows) > len(rows)

    if width > 1:
        below = rows[1:] or rows
        counts = sum(bool(_COUNT.match(row[-1])) for row in below)
        has_counts = 2 * counts > len(below) and not mostly(r"\S*\d\S*$")
        if has_counts and not _COUNT.match(rows[0][-1]):
            raise naming.finder.refusal(head)  # it has a header, whose names are unusual
        names = ["query"] if mostly(_WORDS) else ["id", "title"]
        names = ["query", COUNT] if has_counts and width == 2 else names
        names += (f"column {number}" for number in range(len(names) + 1, width + 1))
        naming.check_headerless(rows, head)
        return bare_header(head, names, lambda line: line.split("\t", width - 1))
    if mostly(_ID_COLON) or re.match(r"\d+:", rows[0][0]):
        has_priority = all(re.match(r"\d+:[1-4]:", row[0]) for row in rows)  # Million Query's
        names = ["id", "priority", "title"] if has_priority else ["id", "title"]
        naming.check_headerless([row[0].split(":") for row in rows], head)
        most = len(names) - 1
        return bare_header(
            head, names, lambda it: it.split(":", most if _ID_COLON.match(it) else 0)
        )
    if mostly(_NO_LIST) or rows[0][0].startswith(".I ") or any(row[1:] for row in rows):
        raise naming.finder.refusal(head)
    return bare_header(head, ["query"], _query)


def _query(line: str) -> list[str]:
    """A list that was saved as CSV has quotes where a query holds a comma or a quote."""
    saved = re.fullmatch(r'\s*"(.*(,|"").*)"\s*', line)
    return [saved[1].replace('""', '"') if saved else line]
