"""Documents, streamed from collection files and from folders of text or web pages."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from workbench.formats.io.columns import DOCUMENT_ID
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import (
    MAX_LINE,
    STDIN,
    Progress,
    Text,
    are_ids,
    check_id,
    empty_file,
    expand,
    open_text,
    too_long,
)
from workbench.formats.io.table import bare_lines, is_all_quoted
from workbench.formats.texts.entries import (
    Entry,
    Naming,
    are_plain,
    flatten,
    gather,
    is_json,
    joined,
    json_objects,
    tabbed_rows,
    table_entries,
)
from workbench.formats.texts.markup import Record, elements, is_markup, markup_records, paragraphs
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
_RECORDS_AT_ONCE = 100

Keep = Container[str] | None  # the ids of the documents to read, or None for all
Records = Iterable[tuple[int, Mapping[str, Any]]]  # each with its line; values may be nested


class _File(NamedTuple):
    path: Path
    name: str  # its id, if it proves to be one document
    size: int


def read_documents(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULTS,
    keep: Keep = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Path, Document]]:
    """Each document whose id is in `keep`, or every one, with the file that holds it."""
    given = [Path(path) for path in paths]
    files = [file for path in given for file in _files(path)]
    is_alone = [file.path for file in files] == given[:1]
    total, done = sum(file.size for file in files) or 1, 0
    for file in files:

        def report(share: float, start: int = done, size: int = file.size) -> None:
            if progress:
                progress((start + share * size) / total)

        with open_text(file.path, options, report) as text:
            naming = Naming(ROLES, file.path, options)
            name: str
            if _is_one_document(text, naming, is_alone):
                name, documents = Message("one document"), _whole_file(text, file.name, keep)
            else:
                name, documents = _collection(text, naming, keep)
            for document in islice(documents, 1):
                first = {"document": document.id, "title": document.title}
                options.report(file.path, name, **first, text=document.text)
                yield file.path, document
            yield from zip(repeat(file.path), documents)
        done += file.size
    if progress:
        progress(1)


def _files(given: Path) -> Iterator[_File]:
    paths = expand([given])
    at_top = {path.name.partition(".")[0]: path for path in paths if path.parent == given}
    if {"corpus", "queries"} <= at_top.keys():  # BEIR's layout: the rest are not documents
        paths = [at_top["corpus"]]
    for path in paths:
        name = path.name if path == given else path.relative_to(given).as_posix()
        size = path.stat().st_size if path != STDIN and path.exists() else 0
        yield _File(path, _DOCUMENT_SUFFIX.sub("", name), size)


def _is_one_document(text: Text, naming: Naming, is_alone: bool) -> bool:
    """Plain text given alone is more likely a collection gone wrong, so that does not count."""
    if _PAGE_FILE.search(text.path.name) or is_web_page(text.head):
        return "<DOCNO>" not in text.head
    if is_alone or _COLLECTION_FILE.search(text.path.name):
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
    if _PAGE_FILE.search(text.path.name) or is_web_page(content):
        title, content = read_page(content)
        yield Document(name, content, title, line=1)
    else:
        yield Document(name, content.replace("\r\n", "\n").strip(), line=1)


def _collection(text: Text, naming: Naming, keep: Keep) -> tuple[str, Iterator[Document]]:
    """The format's name, and the documents."""
    name: str
    entries: Records
    if is_json(text.head):
        name, entries = Message("JSON records"), json_objects(text, naming)
    elif is_markup(text.head):
        name, entries = Message("SGML or XML"), _markup_entries(text, naming, keep)
    elif header := naming.header(text.head):
        name, entries = header.format, table_entries(text, header)
    elif text.head.strip():
        return Message("TSV with no header"), _tabbed(text, naming, keep)
    else:
        raise empty_file(text.path, "documents")
    return name, from_entries(entries, naming, keep)


def from_entries(entries: Records, naming: Naming, keep: Keep) -> Iterator[Document]:
    return chain.from_iterable(_groups(iter(entries), naming, keep))


def _groups(entries: Records, naming: Naming, keep: Keep) -> Iterator[Iterable[Document]]:
    is_empty = True
    while group := list(islice(entries, _RECORDS_AT_ONCE)):
        is_empty = False
        documents = _by_column(group, naming)
        if documents is None:
            yield _one_by_one(group, naming, keep)
        else:
            yield documents if keep is None else [one for one in documents if one.id in keep]
    if is_empty:
        raise empty_file(naming.path, "documents")


def _one_by_one(entries: Records, naming: Naming, keep: Keep) -> Iterator[Document]:
    for line, record in entries:
        entry = Entry(line, flatten(record))
        doc_id = naming.id_of(entry)
        if keep is None or doc_id in keep:
            yield _document(doc_id, entry, naming)


def _document(doc_id: str, entry: Entry, naming: Naming) -> Document:
    found, fields = naming.divide(entry)
    body, title = joined(found.get("text", "")), joined(found.get("title", ""), " ")
    return Document(doc_id, body, title, joined(found.get("url", ""), " "), fields, entry.line)


def _by_column(entries: Records, naming: Naming) -> Iterator[Document] | None:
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
    places = _document(id_names[0], Entry(0, {name: name for name in columns}), naming)
    parts = (columns.get(name) or repeat("") for name in places[:4])
    fields: Iterable[Fields] = repeat(NO_FIELDS)
    if shown := [(label, joined(name)) for label, name in places.fields.items()]:
        fields = ({label: one[name] for label, name in shown if one[name]} for one in records)
    return map(Document._make, zip(*parts, fields, lines, strict=False))


def _markup_entries(text: Text, naming: Naming, keep: Keep) -> Iterator[Entry]:
    by_docno = naming.kind not in naming.options.columns
    for record in markup_records(text, naming):
        docno = _DOCNO.match(record.body)
        if by_docno and docno and keep is not None and docno[1] not in keep:
            yield Entry(record.line, {"docno": docno[1]})  # its id is all that will be needed
        else:
            yield _markup_entry(record, naming)


def _markup_entry(record: Record, naming: Naming) -> Entry:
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
    return Entry(record.line, gather(named))


def _tabbed(text: Text, naming: Naming, keep: Keep) -> Iterator[Document]:
    """Lines with no header and no quoting, the id first."""
    rows = tabbed_rows(text.head)
    if not rows or len(rows[0]) < 2:
        raise naming.finder.refusal(text.head)
    naming.check_headerless(rows, text.head)
    width = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][0]
    names = _column_names([row[1:] for row in rows if len(row) == width])
    is_exact = is_all_quoted(text.head)
    for line, content in bare_lines(text):
        doc_id, tab, rest = content.partition("\t")
        doc_id = doc_id if is_exact else doc_id.strip()
        if (tab and keep is not None and doc_id not in keep) or not content.strip():
            continue
        # A tab too many is harmless only where the text comes last.
        cells = rest.rstrip("\r\n").split("\t", width - 2 if names[-1] == "text" else -1)
        if not tab or len(cells) != len(names):
            what = Message(
                "the line does not have {width} parts divided by tabs, as the others do",
                width=width,
            )
            raise file_error(text.path, line, what, "write each document on one line")
        fields = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
        body, title, url = fields.pop("text", ""), fields.pop("title", ""), fields.pop("url", "")
        check_id(doc_id, "document", text.path, line)
        yield Document(doc_id, body, title, url, fields, line)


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
