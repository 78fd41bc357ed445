"""Documents, streamed from collection files and from folders of text or web pages."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any

from workbench.formats.io.columns import DOCUMENT_ID
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import (
    MAX_LINE,
    STDIN,
    Progress,
    Text,
    are_ids,
    check_id,
    empty_file,
    expand,
    too_long,
)
from workbench.formats.io.table import Header, bare_header
from workbench.formats.texts.entries import (
    Entry,
    Naming,
    Values,
    are_plain,
    flatten,
    gather,
    is_json,
    joined,
    tabbed_rows,
)
from workbench.formats.texts.markup import Record, elements, paragraphs
from workbench.formats.texts.web_pages import is_web_page, read_page
from workbench.messages import Message
from workbench.records import NO_FIELDS, Document, Fields

ROLES = {
    "document": [
        f"pid passage* > docno > id {DOCUMENT_ID}"
        " > corduid > pmid > asin > sku > isbn > item > product > doc > document"
        " > 아이디 번호 > 상품 문서"
    ],
    "text": [
        "text > contents > content > body > passage > segment > abstract > document > doc"
        " > pagecontent > description > productdescription > 본문 > 내용 > 설명 상품설명"
    ],
    "title": [
        "title > headline > hl > head > ti > doctitle > producttitle > name > productname"
        " > itemname > articletitle > movietitle > metadatatitle > 제목 > 상품명 제품명 > 이름"
    ],
    "url": ["url > link > uri > articleurl > producturl > metadataurl > 링크"],
}
_COMPRESSION = r"(\.(gz|bz2|xz))?$"
_COLLECTION_FILE = re.compile(
    r"\.(csv|tsv|tab|jsonl?|ndjson|xml|sgml|trec|xlsx|parquet)" + _COMPRESSION, re.I
)
_PAGE_FILE = re.compile(r"\.x?html?" + _COMPRESSION, re.I)
_DOCUMENT_SUFFIX = re.compile(r"(\.(txt|text|md|x?html?))?" + _COMPRESSION, re.I)
_DOCNO = re.compile(r"\s*<DOCNO>\s*([^<&\s]+)\s*</DOCNO>")
_PAGE_START = re.compile(r"</DOCHDR>|(?=<(?:!doctype\s+html|html)\b)", re.I)
_URL = re.compile(r"(?:https?|ftp)://[^\s<]+", re.I)
_ONE_DOCUMENT: str = Message("one document")
_RECORDS_AT_ONCE = 100

Keep = Container[str] | None  # the ids of the documents to read, or None for all


def read_documents(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULTS,
    keep: Keep = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Path, Document]]:
    """Each document whose id is in `keep`, or every one, with the file that holds it."""
    given = [Path(path) for path in paths]
    files = [file for path in given for file in _files(path)]
    is_alone = [path for path, _ in files] == given[:1]
    sizes = [path.stat().st_size if path != STDIN else 0 for path, _ in files]
    total, done = sum(sizes) or 1, 0
    for (path, own_id), size in zip(files, sizes, strict=True):

        def report(share: float, start: int = done, size: int = size) -> None:
            if progress:
                progress((start + share * size) / total)

        with Text(path, options, report) as text:
            naming = Naming(ROLES, path, options)
            if _is_one_document(text, naming, is_alone):
                name, documents = _ONE_DOCUMENT, _whole_file(text, own_id, keep)
            else:
                from_markup = partial(_markup_entry, naming, keep)
                name, entries = naming.entries(text, from_markup, partial(_tabbed, naming, keep))
                documents = from_entries(entries, naming, keep)
            for document in islice(documents, 1):
                first = {"document": document.id, "title": document.title}
                options.report(path, name, **first, text=document.text)
                yield path, document
            yield from zip(repeat(path), documents)
        done += size
    if progress:
        progress(1)


def _files(given: Path) -> Iterator[tuple[Path, str]]:
    """Each with its id, should it prove to be one document."""
    paths = expand([given])
    at_top = {path.name.partition(".")[0]: path for path in paths if path.parent == given}
    if {"corpus", "queries"} <= at_top.keys():  # BEIR's layout: the rest are not documents
        paths = [at_top["corpus"]]
    for path in paths:
        name = path.name if path == given else path.relative_to(given).as_posix()
        yield path, _DOCUMENT_SUFFIX.sub("", name)


def _is_one_document(text: Text, naming: Naming, is_alone: bool) -> bool:
    """Plain text given alone is more likely a collection gone wrong, so that does not count."""
    if _PAGE_FILE.search(str(text.path)) or is_web_page(text.head):
        return "<DOCNO>" not in text.head
    if is_alone or _COLLECTION_FILE.search(str(text.path)):
        return False
    rows = tabbed_rows(text.head)
    is_tabbed = 2 * sum(len(row) > 1 and len(row[0].split()) == 1 for row in rows) > len(rows)
    names = re.split("[,;|]", text.head[:1000].partition("\n")[0])
    is_table = {"document", "text"} <= naming.claims(tuple(names)).keys()
    is_sgml = re.search(r"(?im)^\s?<doc[\s>]", text.head)
    return not (is_tabbed or is_table or is_sgml or is_json(text.head))


def _whole_file(text: Text, name: str, keep: Keep) -> Iterator[Document]:
    check_id(name, "document", text.path, None)
    if keep is not None and name not in keep:
        return
    content = ""
    for block in text.blocks():
        content += block
        if len(content) > MAX_LINE:
            raise too_long(text.path, 1, "document")
    is_page = _PAGE_FILE.search(str(text.path)) or is_web_page(content)
    title, content = read_page(content) if is_page else ("", content.replace("\r\n", "\n").strip())
    yield Document(name, content, title, line=1)


def from_entries(entries: Iterator[Entry], naming: Naming, keep: Keep) -> Iterator[Document]:
    if not (first := list(islice(entries, _RECORDS_AT_ONCE))):
        raise empty_file(naming.path, "documents")
    groups = chain([first], iter(lambda: list(islice(entries, _RECORDS_AT_ONCE)), []))
    found = (_by_column(one, naming, keep) or _one_by_one(one, naming, keep) for one in groups)
    return chain.from_iterable(found)


def _one_by_one(entries: Iterable[Entry], naming: Naming, keep: Keep) -> Iterator[Document]:
    for line, record in entries:
        doc_id = naming.id_of(line, values := flatten(record))
        if keep is None or doc_id in keep:
            yield as_document(doc_id, values, naming, line)


def as_document(doc_id: str, values: Values, naming: Naming, line: int | None = None) -> Document:
    found, fields = naming.divide(values)
    body, title = joined(found.get("text", "")), joined(found.get("title", ""), " ")
    return Document(doc_id, body, title, joined(found.get("url", ""), " "), fields, line)


def _by_column(entries: Iterable[Entry], naming: Naming, keep: Keep) -> Iterator[Document] | None:
    """The quick way, for records that have the same names and only plain, sound values."""
    lines, records = zip(*entries, strict=True)
    names, *others = set(map(tuple, records))
    if others:
        return None
    columns = {name: list(map(itemgetter(name), records)) for name in names}
    # BEIR gives every record an empty object, which adds nothing to it.
    columns = {name: one for name, one in columns.items() if one.count({}) < len(one)}
    id_names = naming.claims(tuple(columns)).get(naming.kind, ())
    if len(id_names) != 1 or "" in columns or not are_plain(chain(columns, *columns.values())):
        return None
    if not are_ids(columns[id_names[0]]):
        return None
    # Reading a record whose values are its names shows which column goes where.
    places = as_document(id_names[0], {name: name for name in columns}, naming)
    parts = (columns.get(name) or repeat("") for name in places[:4])
    fields: Iterable[Fields] = repeat(NO_FIELDS)
    if shown := [(label, joined(name)) for label, name in places.fields.items()]:
        fields = ({label: one[name] for label, name in shown if one[name]} for one in records)
    rows: Iterable[Any] = zip(*parts, fields, lines, strict=False)
    if keep is not None:
        rows = compress(rows, map(keep.__contains__, columns[id_names[0]]))
    return map(tuple.__new__, repeat(Document), rows)  # which is twice as quick as `_make`


def _markup_entry(naming: Naming, keep: Keep, record: Record) -> Entry:
    docno = _DOCNO.match(record.body) if naming.kind not in naming.options.columns else None
    if docno and keep is not None and docno[1] not in keep:
        return record.line, {"docno": docno[1]}  # its id is all that will be needed
    body, *page = _PAGE_START.split(record.body, maxsplit=1)
    has_text = re.search("<text[ >]", body, re.I)

    def is_whole(name: str) -> bool:
        # Newswire wraps its headline and <TEXT> together in <BODY>.
        return naming.role_of(name) in ("text", "title") and not (name == "body" and has_text)

    named = list(record.attributes)
    for name, content in elements(body, is_whole):
        if name == "dochdr":  # the address, then the server's reply
            named += [("url", url) for url in _URL.findall(content)[:1]]
        elif value := paragraphs(content):
            is_title = naming.role_of(name) == "title"
            named.append((name or "text", " ".join(value.split()) if is_title else value))
    if page:
        title, content = read_page(re.sub(r"(?i)(</text>\s*)?</doc>\s*\Z", "", page[0]))
        named += [("title", title), ("text", content)] if title else [("text", content)]
    return record.line, gather(named)


def _tabbed(naming: Naming, keep: Keep, head: str) -> Header:
    """For lines with no header and no quoting, the id first."""
    rows = tabbed_rows(head)
    is_text_first = all(" " in first and len(first) > len("".join(rest)) for first, *rest in rows)
    if is_text_first or len(rows[0]) < 2:
        raise naming.finder.refusal(head)
    naming.check_headerless(rows, head)
    width = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][0]
    names = ["id", *_column_names([row[1:] for row in rows if len(row) == width])]
    # A tab too many is harmless only where the text comes last.
    most = width - 1 if names[-1] == "text" else -1
    header = bare_header(head, names, methodcaller("split", "\t", most))
    if keep is None:
        return replace(header, is_skipped=str.isspace)
    first = rows[0][0]  # which is always read, since a file with no entries is refused

    def is_unwanted(line: str) -> bool:
        id, tab, _ = line.partition("\t")
        return id.strip() not in keep and id != first and tab != ""

    return replace(header, is_skipped=is_unwanted)


def _column_names(rows: list[list[str]]) -> list[str]:
    """Addresses are the URL, the longest column is the text, and the first left is the title."""
    columns = list(zip(*rows, strict=True))
    names = [f"column {number}" for number in range(2, len(columns) + 2)]
    free = list(range(len(columns)))
    urls = [at for at in free if 2 * sum(bool(_URL.match(c)) for c in columns[at]) > len(rows)]
    if urls == [0] and len(columns) == 3:  # MS MARCO's documents
        return ["url", "title", "text"]
    if urls and len(columns) > 1:
        names[free.pop(urls[0])] = "url"
    longest = max(reversed(free), key=lambda at: sum(map(len, columns[at])))
    names[longest] = "text"
    free.remove(longest)
    if free:
        names[free[0]] = "title"
    return names
