import contextlib
import csv
import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.refusals import refused
from tests.support.text_strategies import ids, mangled, texts
from workbench.errors import InputError
from workbench.formats.io.source import MB
from workbench.formats.texts.documents import read_documents
from workbench.records import Document
from workbench.tables import Table

URL = "http://example.org/a"
PAGE = (
    "<html><head><title>Tides</title><style>p {}</style></head><body><script>x('<p>')</script>"
    "<h1>High &amp; low</h1><p>Twi<b>ce</b>\na day<table><tr><td>a<td>b</table></body></html>"
)
PAGE_TEXT = "High & low\n\nTwice a day\n\na b"
DIALECTS = {
    'd\t"Hi" she said\n': Document("d", '"Hi" she said'),
    f"d\t{URL}\tA long title\tshort\n": Document("d", "short", "A long title", URL),
    "d \ttides\n": Document("d", "tides"),
    'd1,"a, b"\n': Document("d1", "a, b"),
    '{"id": "d", "page_content": "t"}': Document("d", "t"),
    "d\tthe longer text\tTides\n": Document("d", "the longer text", "Tides"),
    'id\ttext\ttitle\nd\t"a ""b"""\tT\n': Document("d", 'a "b"', "T"),
    'movieId,title,genres\n1,"Heat, The",Crime|Drama\n': Document(
        "1", "", "Heat, The", fields={"genres": "Crime|Drama"}
    ),
    json.dumps({"_id": "d", "text": "t", "metadata": {"url": URL, "by": ["a"]}}): Document(
        "d", "t", url=URL, fields={"by": ["a"]}
    ),
    '[{"docid": "whole", "pid": 1.10, "passage": "cut \\ud83d"}]': Document(
        "1.10", "cut \ufffd", fields={"docid": "whole"}
    ),
    '{"d": {"title": "T", "text": ["a", "b"]}}': Document("d", "a\n\nb", "T"),
    "<DOC>\n<DOCNO> LA1 </DOCNO><DOCID> 1 </DOCID><DATE><P>May</P></DATE><HEADLINE><P>A\nB</P>"
    "</HEADLINE><TEXT><P>One\ntwo.</P><P>R&amp;D &c</P></TEXT></DOC>": Document(
        "LA1", "One two.\n\nR&D &c", "A B", fields={"docid": "1", "date": "May"}
    ),
    "<DOC><DOCNO>FBIS1</DOCNO><HEADER><H2><DATE1>May</DATE1></H2><H3><TI>T</TI></H3></HEADER>"
    "<TEXT>\nLanguage: <F P=105>Thai</F>.\n  Next\none\n</TEXT></DOC>": Document(
        "FBIS1", "Language: Thai.\n\nNext one", "T", fields={"date1": "May"}
    ),
    "<DOC><DOCNO>FR1</DOCNO><TEXT>\na&hyph;b\n<!-- PJG 1 -->\nc"
    "<AGENCY>d</AGENCY></TEXT></DOC>": Document("FR1", "a-b c\n\nd"),
    '<DOC id="N1"><BODY><HEADLINE>T</HEADLINE><TEXT>a</TEXT><TEXT>b</TEXT></BODY></DOC>': Document(
        "N1", "a\n\nb", "T"
    ),
    "<DOC>\n<DOCNO>1</DOCNO>\nloose\ntext\n</DOC>\n": Document("1", "loose text"),
    f"<DOC>\n<DOCNO>W1</DOCNO>\n<DOCHDR>\n{URL} 1.2.3.4\nServer: x\n</DOCHDR>\n"
    f"{PAGE}\n</DOC>\n": Document("W1", PAGE_TEXT, "Tides", URL),
    "<all><item><id>d</id><name>T</name><body>b</body></item></all>": Document("d", "b", "T"),
}
WRITERS = {
    "tsv": lambda rows: "".join(f"{key}\t{text}\n" for key, text in rows),
    "csv": lambda rows: Table(["id", "text"], rows).to_csv(),
    "json": lambda rows: Table(["id", "text"], rows).to_json(),
    "json by id": lambda rows: json.dumps(dict(rows)),
    "jsonl": lambda rows: "".join(json.dumps({"id": k, "text": t}) + "\n" for k, t in rows),
    "sgml": lambda rows: "".join(f"<DOC><DOCNO>{k}</DOCNO>{t}</DOC>\n" for k, t in rows),
}


def read(*paths, **given):
    return [document._replace(line=None) for _, document in read_documents(paths, **given)]


@pytest.mark.parametrize("content", DIALECTS)
def test_dialects(write, content):
    assert read(write("f", content)) == [DIALECTS[content]]


def test_a_folder_of_files(write):
    write("c/news/a.1.txt", "One, id, two.\r\n\r\nThree.\r\n")
    write("c/b.html.gz", gzip.compress(PAGE.encode()))
    write("c/more.txt", "7\tseven\n")
    write("c/table.txt", "id,text\n8,eight\n")
    assert read("c") == [
        Document("b", PAGE_TEXT, "Tides"),
        Document("7", "seven"),
        Document("news/a.1", "One, id, two.\n\nThree."),
        Document("8", "eight"),
    ]


def test_the_queries_in_a_beir_folder_are_not_documents(write):
    write("c/corpus.jsonl", '{"_id": "d", "text": "a"}')
    write("c/queries.jsonl", '{"_id": "q", "text": "b"}')
    assert read("c") == [Document("d", "a")]


@pytest.mark.parametrize("form", WRITERS)
def test_keep_lines_and_progress_across_blocks(write, form):
    path = write("f", WRITERS[form]([(f"d{n}", "가" * 500) for n in range(1500)]))
    shares = []
    found = read_documents([path], keep={"d1", "d1499"}, progress=shares.append)
    lines = {"csv": (3, 1501), "json": (1, 1), "json by id": (1, 1)}.get(form, (2, 1500))
    assert [(d.id, d.text, d.line) for _, d in found] == [
        ("d1", "가" * 500, lines[0]),
        ("d1499", "가" * 500, lines[1]),
    ]
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


@pytest.mark.parametrize("form", ["tsv", "json", "sgml"])
def test_memory_is_less_than_the_file(write, form):
    path = write("f", WRITERS[form]([(f"d{n}", "x" * 20_000) for n in range(1500)]))
    tracemalloc.start()
    count = sum(1 for _ in read_documents([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1500
    assert peak < 15 * MB < path.stat().st_size


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ta\nrest of it\n", "f:2: the row has 1 cell, not 2"),
        ("A red kettle.\td1\nA mug.\td2\n", "f:1: found no column for the document"),
        ("1\ta\n\tb\n", "f:2: the document id is empty"),
        ("query-id\tcorpus-id\tscore\n7\ta\t1\n", "looks like a run or qrels, not documents"),
        ("code\tblurb\n1\ta\n2\tb\n", "f:1: .*--column"),
        ('{"id": "1", "docid": "2", "text": "a"}', "f:1: .*could each be the document"),
        ('{"id": "1", "text": "a"}\n{"id": "2", "te', "f:2: this is not valid JSON"),
        ('[{"id": "1", "text": "a"},\n{"id": "2", "text": "b"}', "f:2: this is not valid JSON"),
        ('{"k": "1", "v": "a"}\n{"k": "2", "v": "b"}', "f:1: .*--column document=NAME"),
        ('{"id": "1", "text": "a", "text": "b"}', "f:1: the key 'text' has two"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><TEXT>a</TEXT></DOC>", "f:2: the document has no id"),
        ("id,text\n", "holds no documents"),
        ("Only prose.\n", "f:1: found no column"),
    ],
)
def test_refusals(write, content, message):
    with refused(message):
        read(write("f", content))


@pytest.mark.parametrize("start", ['[{"id": "1", "text": "', "<DOC><DOCNO>1</DOCNO>", "1\t"])
def test_an_endless_record_is_refused(write, start):
    with refused(r"f:1: .* limit of 16 MB"):
        read(write("f", start + "x" * 18 * MB))


def test_real_files_give_their_counts(data):
    with (data / "formats/COUNTS.tsv").open() as file:
        rows = csv.reader(file, "excel-tab")
        counts = {f"formats/{name}": int(n) for name, n, of in rows if of == "documents"}
    counts |= {
        "collections/scifact": 5183,
        "collections/korean/corpus.jsonl": 720,
        "collections/vaswani/doc-text.trec": 11429,
        "campaigns/dl19-passage/passages.jsonl.gz": 4507,
    }
    for name, count in counts.items():
        assert len({document.id for document in read(data / name) if document.text}) == count, name


@given(
    rows=st.lists(st.tuples(ids, texts), min_size=1, max_size=4),
    form=st.sampled_from(["csv", "json", "jsonl"]),
)
def test_any_ids_and_text_come_back(tmp_path_factory, rows, form):
    path = tmp_path_factory.getbasetemp() / "documents"
    path.write_bytes(WRITERS[form](rows).encode())
    assert read(path) == [Document(*row) for row in rows]


@settings(max_examples=400)
@given(mangled(list(DIALECTS)))
def test_mangled_files_raise_only_our_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "documents"
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert all(document.id.strip() for document in read(path))


def among_plain_lines(write, line, ending="\n"):
    """Far enough in for the reader to be taking many lines at once."""
    plain = [f'{{"id": "d{n}", "text": "t{n}", "metadata": {{}}}}' for n in range(300)]
    return write("many.jsonl", ending.join([*plain[:150], line, *plain[150:], ""]))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('{"id": "x", "text": "\\u0022a\\"", "metadata": {}}', Document("x", '"a"')),
        ('{"id": "x", "text": "a\\ud83d", "metadata": {}}', Document("x", "a\ufffd")),
        ('{"id": 1.10, "text": "a", "metadata": {}}', Document("1.10", "a")),
        ('{"id": "x", "text": null, "metadata": {}}', Document("x", "")),
        ('{"id": "x", "text": "a", "metadata": {"k": "v"}}', Document("x", "a", fields={"k": "v"})),
        ('{"text": "a", "title": "b", "id": "x", "id": "x"}', Document("x", "a", "b")),
    ],
)
def test_an_unusual_line_is_read_alike_among_many_plain_ones(write, line, expected, ending):
    found = [one for _, one in read_documents([among_plain_lines(write, line, ending)])]
    assert found[149:152] == [
        Document("d149", "t149", line=150),
        expected._replace(line=151),
        Document("d150", "t150", line=152),
    ]
    assert len(found) == 301


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"id": "x", "text": "a", "text": "\\u0022\\u0022", "metadata": {}}', "two different"),
        ('{"id": " ", "text": "a", "metadata": {}}', "id is empty"),
        ('{"id": "x", "text": "a" "metadata": {}}', "not valid JSON"),
        ('"x"', "not an object"),
    ],
)
def test_a_bad_line_among_many_plain_ones_is_named(write, line, fault):
    with pytest.raises(InputError, match=f"151.*{fault}"):
        list(read_documents([among_plain_lines(write, line)]))
