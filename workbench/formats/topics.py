"""Topics, from any format that names their fields, or from lines of id and title."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.formats.entries import (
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
from workbench.formats.markup import Record, elements, is_markup, markup_records, paragraphs
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import Text, empty_file, open_text
from workbench.formats.table import bare_lines, no_header
from workbench.records import Topic

# `..?` is a language, as in CLEF's <EN-title>.
ROLES = {
    "topic": [
        "qid topic* query* question* > num number > id identifier request* > user* > topic > user"
    ],
    "title": [
        "title > query > content > text > question > ..?title > querytext > topictitle"
        " > rawutterance > utterance > body > topic > name"
    ],
    "description": ["description > desc > ..?desc > topicdescription > metadatadescription"],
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


def read_topics(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Topic]:
    naming = Naming(ROLES, path, options)
    topics: dict[str, tuple[int, Topic]] = {}
    with open_text(path, options) as text:
        for entry in _entries(text, naming):
            topic = _topic(entry, naming)
            first_line, first = topics.setdefault(topic.id, (entry.line, topic))
            if first != topic:
                what = f"topic {topic.id!r} differs from the one with that id on line {first_line}"
                raise InputError.at(path, entry.line, what, "give each topic its own id")
    if not topics:
        raise empty_file(path, "topics")
    return [topic for _, topic in topics.values()]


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


def _entries(text: Text, naming: Naming) -> Iterator[Entry]:
    if is_json(text.head):
        for line, record in json_objects(text, naming):
            turns = _turns(_in_first_language(record), naming, line)
            yield from (Entry(line, values) for values in turns)
    elif is_markup(text.head):
        yield from (_markup_entry(record, naming) for record in markup_records(text, naming))
    elif header := naming.header(text.head):
        yield from table_entries(text, header)
    elif text.head.strip():
        yield from _line_entries(text, naming)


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
        if said := naming.claims(tuple(turn)).get("title"):
            yield {"qid": f"{conversation}_{number}", **turn, "earlier turns": earlier, **shared}
            earlier = [*earlier, joined(turn[said[0]])]


def _markup_entry(record: Record, naming: Naming) -> Entry:
    named = list(record.attributes)
    for name, content in elements(record.body, lambda name: naming.role_of(name) in _WHOLE):
        value = paragraphs(content)
        if label := _LABELS.get(name):
            written = label.removesuffix("s") + r"(s|\(s\))?"
            value, labelled = re.subn(rf"\A{written}\s*:\s*", "", value)
            if labelled and name == "num" and value.isascii() and value.isdigit():
                value = value.lstrip("0") or "0"  # as NIST's qrels have it
            elif not naming.role_of(name):
                name = label.lower()
        if naming.role_of(name) == "title":
            value = " ".join(value.split())
        if value:
            named.append((name or "text", value))
    return Entry(record.line, gather(named))


def _line_entries(text: Text, naming: Naming) -> Iterator[Entry]:
    """Lines of `id<TAB>title` or `id:title`."""
    rows = [row for row in tabbed_rows(text.head) if not row[0].startswith("# ")]
    if rows and len(rows[0]) > 1:
        separator, width = "\t", len(rows[0])
    elif rows and _ID_COLON.match(rows[0][0]):
        separator, width = ":", 2
    else:
        raise no_header(text.head, text.path, ["topic", "title"])
    naming.check_headerless([separator.join(row).split(separator) for row in rows], text.head)
    names = ["id", "title", *(f"column {number}" for number in range(3, width + 1))]
    for line, content in bare_lines(text):
        if content.strip() and not content.startswith("# "):
            cells = [cell.strip() for cell in content.split(separator, width - 1)]
            if len(cells) < width or (separator == ":" and not _ID_COLON.match(content.lstrip())):
                what = f"the line does not have {width} parts divided by {separator!r}"
                raise InputError.at(text.path, line, what, "write each topic on one line")
            yield Entry(line, dict(zip(names, cells, strict=True)))
