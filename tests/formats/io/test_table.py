import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.refusals import refused
from tests.support.text_strategies import ids, texts
from workbench.errors import InputError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.table import HeaderFinder, read_table
from workbench.tables import Table

GRADED = ["topic", "document", "grade"]


def read(path, roles=GRADED, options=DEFAULTS):
    rows = read_table(HeaderFinder(path, roles, options=options), "rows")
    return [list(row[: len(roles)]) for _, row, _ in rows]


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\n7\ta\t1\n",
        "\ufeffRating;Item;User\r\n\r\n1;a;7\r\n;;\r\n",
        "sep=;\nqid;doc_id;label\n7;a;1",
        "Topic document grade export,,\n,,\nTopic ID,DocNo,Grade\n7,a,1\n",
        "Topic document grade export\ntopic,doc,grade\n7,a,1\n",
        'topic, doc, grade\n7, "a", 1\n',
        '"topic"|"doc"|"grade"\n"7"|"a"|"1"\n',
        "topic doc  grade\n7 a 1\n",
        "topic,doc,grade\n7 ,\u00a0a\u3000, 1\n",
        'topic\tdoc\tgrade\tnote\n 7\ta \t"1"\t""\n',
        "topic,doc,grade,,\n7,a,1,,\n",
        ",qid,query,docid,pid,rel\n0,7,tides,parent,a,1\n",
        "topic,doc,grade\r7,a,1\r",
        "topic,doc,grade\n7,a,1\ntopic,doc,grade\n",
    ],
)
def test_tables_as_people_save_them(write, content):
    assert read(write("t", content)) == [["7", "a", "1"]]


@pytest.mark.parametrize(
    "head",
    [
        "user Q0 item 1\n",
        "user 1\titem 2\n",
        "# topic doc grade\n7 0 a 1\n",
        "# topic, doc, grade\n7 0 a 1\n",
        "7,a\ntopic,doc\n",
    ],
)
def test_data_and_comments_are_not_headers(head):
    assert HeaderFinder("t", ["topic", "document"]).find(head) is None


def test_ambiguous_columns_are_settled_by_an_option(write):
    path = write("t", "topic,user,sku,grade\n7,kim,a,1\n")
    with refused(r"t:1: found no column for the document among .*'sku'.*--column ROLE=NAME"):
        read(path)
    with refused(r"t:1: .*'topic' and 'user'.*--column ROLE=NAME"):
        read(path, options=ReadOptions(columns={"document": "SKU"}))
    options = ReadOptions(columns={"document": "SKU", "assessor": "user"})
    assert read(path, [*GRADED, "assessor"], options) == [["7", "a", "1", "kim"]]


def test_every_faulty_row_is_reported_with_its_line(write):
    path = write("t", 'topic,doc,grade\n7,"a\nb",1\n7,a\n7,a,1,2\n7,"a,1\n7,b,1\n')
    with pytest.raises(InputError) as refusal:
        read(path)
    assert [problem.line for problem in refusal.value.problems] == [4, 5, 6]


def test_only_quotes_keep_spaces_around_a_cell(write):
    path = write("t", 'topic,doc,grade\n"7 ""x"" ",a ,  " 1\n"\n 8 ," b",1 \n')
    assert read(path) == [['7 "x" ', "a", " 1\n"], ["8", " b", "1"]]


def test_stray_quotes_in_tsv_are_text(write):
    path = write("t", 'doc\tnote\na\t"Hi" she said\nb\t"open\nc\t5" nail\n')
    assert read(path, ["note"]) == [['"Hi" she said'], ['"open'], ['5" nail']]


def test_a_comma_is_decimal_only_where_the_table_shows_it():
    def header(text):
        return HeaderFinder("t", ["document", "score"]).find(text)

    assert header("doc;score\na;1,234\n").number("1,234") == 1.234
    assert header("doc\tscore\na\t1,234\nb\t0,5\n").number("1,234") == 1.234
    assert math.isnan(header("doc\tscore\na\t1,234\nb\t987\n").number("1,234"))


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1\u00a0234,5", "1'234.5"])
def test_thousands_are_plain_beside_a_decimal_mark(cell):
    assert HeaderFinder("t", ["document", "score"]).find("doc,score\n").number(cell) == 1234.5


def test_the_likeliest_header_need_not_have_every_role():
    header = HeaderFinder("t", GRADED).likeliest("My list\nuser;sku\n7;a\n8;b\n")
    assert (header.names, header.columns) == (["user", "sku"], {"topic": 0})


@given(
    rows=st.lists(st.tuples(ids, texts), min_size=1, max_size=5),
    save=st.sampled_from(["csv", "tsv"]),
)
def test_our_own_tables_come_back_exactly(tmp_path_factory, rows, save):
    table = Table(["topic", "note"], rows)
    path = tmp_path_factory.getbasetemp() / "table"
    path.write_bytes(getattr(table, f"to_{save}")().encode())
    assert read(path, table.columns) == list(map(list, rows))
