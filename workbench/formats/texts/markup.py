"""SGML and XML, read leniently: tags may be unclosed or mismatched, and no DTD is used."""

import html
import html.entities
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from workbench.formats.io.problems import file_error
from workbench.formats.io.source import MAX_LINE, Text, too_long
from workbench.messages import Message, Remedy

Named = list[tuple[str, str]]

# Words in angle brackets, such as <Emily in Paris>, are text.
_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*+)(\s*+/?|\s[^<>=]*+=[^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ASIDE = re.compile(
    r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->\r?\n?|\Z)|<\?[^<>]*+>"
    r"|<!DOCTYPE[^<>\[]*+(?:>|\[.*?(?:\]\s*>|\Z))",
    re.S | re.I,
)
_INLINE = re.compile(
    r"</?(?:b|i|u|f|em|strong|span|font|sub|sup|a(?=\s)|(?<=/)a)(?:\s[^<>]*+)?>", re.I
)
_BREAK = re.compile(r"</?(?:p|br|li|ul|ol|div)(?:/|\s[^<>]*+)?>", re.I)
_REFERENCE = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")
_CHARACTERS = html.entities.html5 | {"hyph;": "-", "blank;": " "}  # the Federal Register's two
_SENTENCE_ENDS = (".", "?", "!", '"', "''")
_RECORD_NAMES = ("top", "topic", "inex_topic", "query", "doc", "document")


class Record(NamedTuple):
    line: int
    attributes: Named
    body: str


def is_markup(head: str) -> bool:
    """Whether a line starts with a tag, ahead of anything but a short preamble."""
    return bool(re.match(r"\s*<[!?\w]|(?:[^\t\n]*+\n){1,20}?<(top|topic|doc)>", head, re.I))


def markup_records(text: Text, kind: str, is_id: Callable[[str], bool]) -> Iterator[Record]:
    """Each record ends where the next begins."""
    name = re.escape(_record_name(text, kind, is_id))
    pattern = rf"<({name})(\s[^<>]*+)?>"
    if "<DOCNO>" in text.head:
        # The web pages inside may leave a comment open, or hold a <doc> of their own.
        start = re.compile(pattern, re.NOFLAG if "<DOCHDR>" in text.head else re.I)
    else:
        start = re.compile(rf"{pattern}|<!--.*?(-->|\Z)|<!\[CDATA\[.*?(\]\]>|\Z)", re.S | re.I)
    line, rest, opening = 1, "", None
    for block in text.blocks():
        rest += block
        at = 0
        for tag in start.finditer(rest):
            if tag[1]:
                if opening:
                    yield Record(*opening, rest[at : tag.start()])
                line += rest.count("\n", at, tag.start())
                opening = (line, _attributes(tag[2] or ""))
                line, at = line + tag[0].count("\n"), tag.end()
        rest = rest[at:]
        if len(rest) > MAX_LINE:
            raise too_long(text.path, line, "record")
    for aside in start.finditer(rest):
        if "" in aside.groups():
            line += rest.count("\n", 0, aside.start())
            raise file_error(text.path, line, "a comment or CDATA is never closed", "close it")
    if opening:
        yield Record(*opening, rest)


def _record_name(text: Text, kind: str, is_id: Callable[[str], bool]) -> str:
    """The name of the element that holds the first id."""
    head = _without_asides(text.head)
    around: list[str] = []
    for tag in _TAG.finditer(head):
        closes, name, attributes = tag.groups()
        if closes:
            if around[-1:] == [name]:
                around.pop()
            continue
        is_known = name.lower() in _RECORD_NAMES
        has_id = any(is_id(key) for key, _ in _attributes(attributes))
        if has_id and (is_known or head.find(f"<{name} ", tag.end()) > 0):
            return name
        if around and not is_known and is_id(name):
            return next((n for n in reversed(around) if n.lower() in _RECORD_NAMES), around[-1])
        around.append(name)
    what = Message("found no element with a {kind} id", kind=kind)
    remedy = Remedy("choose the tag or attribute that holds the {kind}", kind=kind)
    raise file_error(text.path, None, what, remedy)


def _attributes(text: str) -> Named:
    found = _ATTRIBUTE.findall(text)
    return [(name.lower(), unescape("".join(value))) for name, *value in found]


def elements(body: str, is_whole: Callable[[str], bool]) -> Named:
    """The markup under each tag, by the tag's name; what is under none is named "".

    A closed element keeps the tags inside it if `is_whole`. An unclosed one ends at the next tag.
    """
    body = _BREAK.sub("\n\n", _INLINE.sub("", _without_asides(body)))
    tags = list(_TAG.finditer(body))
    closers = _closers(tags)
    found: Named = []
    around: list[tuple[str, int]] = [("", len(tags))]
    name, at = "", 0
    for number, tag in enumerate(tags):
        if tag.start() < at:
            continue
        found.append((name, body[at : tag.start()]))
        own, closer, at = tag[2].lower(), closers.get(number), tag.end()
        while around[-1][1] <= number:
            around.pop()
        name = around[-1][0]
        if closer and is_whole(own):
            found.append((own, body[at : tags[closer].start()]))
            at = tags[closer].end()
        elif not tag[1] and not tag[3].endswith("/"):
            name = own
            if closer:
                around.append((own, closer))
    found.append((name, body[at:]))
    return [(name, content) for name, content in found if content.strip()]


def _closers(tags: list[re.Match[str]]) -> dict[int, int]:
    """From each tag that is closed before its name is opened again, to its closing tag."""
    opened: dict[str, int] = {}
    closers = {}
    for number, tag in enumerate(tags):
        if not tag[1]:
            opened[tag[2].lower()] = number
        elif tag[2].lower() in opened:
            closers[opened.pop(tag[2].lower())] = number
    return closers


def _without_asides(markup: str) -> str:
    """Less comments and declarations, and with CDATA as ordinary text."""
    return _ASIDE.sub(lambda aside: html.escape(aside[1] or ""), markup)


def paragraphs(markup: str) -> str:
    """Readable text. A tag, a blank line or a first line's indent starts a paragraph."""
    found: list[list[str]] = [[]]
    indent = len(markup)
    for number, line in enumerate(_TAG.sub("\n\n", markup).split("\n")):
        words = line.split()
        was_flush, indent = indent == 0, len(line) - len(line.lstrip())
        # The line that a tag shares says nothing about indents.
        is_indented = number > 1 and was_flush and indent > 1
        if not words or (is_indented and found[-1] and found[-1][-1].endswith(_SENTENCE_ENDS)):
            found.append([])
        found[-1] += words
    return unescape("\n\n".join(" ".join(words) for words in found if words))


def unescape(text: str) -> str:
    """Decode the standard character references, and leave any other entity as it is written."""
    return _REFERENCE.sub(
        lambda it: html.unescape(it[0]) if "#" in it[0] else _CHARACTERS.get(it[1], it[0]), text
    )
