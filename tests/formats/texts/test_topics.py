import contextlib
import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.refusals import refused
from tests.support.text_strategies import ids, mangled, texts
from workbench.errors import InputError
from workbench.formats.io.options import ReadOptions
from workbench.formats.texts.topics import read_topics
from workbench.records import Topic
from workbench.tables import Table

TIDES = Topic("7", "tides")
DESCRIBED = Topic("7", "tides", {"description": "Find sites."})
DIALECTS = {
    "<top>\n<num> Number: 007\n<title> Topic: ti&#100;es\n<desc> Description:\nFind\nsites.": (
        DESCRIBED
    ),
    "<top><num>007</num><title>a <b>b</b> &amp; <Emily in Paris></title></top>": Topic(
        "007", "a b & <Emily in Paris>"
    ),
    "<top><num> 7 </num><EN-title>tides</EN-title><EN-desc>Find sites.</EN-desc></top>": DESCRIBED,
    "<TOPIC><NUM>7</NUM><TITLE>tides</TITLE><NARR><BACK>a</BACK><REL>b</REL></NARR></TOPIC>": Topic(
        "7", "tides", {"narrative": "a\n\nb"}
    ),
    '<SET><TOPIC ID="7"><QUESTION LANG="EN"><![CDATA[a<b]]></QUESTION>'
    '<QUESTION LANG="KO">조수</QUESTION></TOPIC></SET>': Topic(
        "7", "a<b", {"other titles": ["조수"]}
    ),
    '<t><!-- <topic number="6">x</topic> --><topic number="7">\ntides\n</topic></t>': TIDES,
    "<topic number='7' type=f><query>tides</query><s n='1'>a</s><s>b</s></topic>": Topic(
        "7", "tides", {"type": "f", "s": ["a", "b"]}
    ),
    "<set><need><id>7</id><query>tides</query></need></set>": TIDES,
    '<topic number="7"><disease>flu</disease><gene>X</gene></topic>': Topic(
        "7", "flu; X", {"disease": "flu", "gene": "X"}
    ),
    '<!DOCTYPE t [<!ENTITY e "secret">]><t><top><num>7<title>&e;</top></t>': Topic("7", "&e;"),
    '{"_id": 1.10, "text": "tides", "metadata": {"query": "q", "narrative": "n"}}': Topic(
        "1.10", "tides", {"narrative": "n", "query": "q"}
    ),
    '{"query_id": "7", "query": "tides", "answers": ["a", 1], "x": null}': Topic(
        "7", "tides", {"answers": ["a", "1"]}
    ),
    '{"7": "tides"}': TIDES,
    '{"7": {"title": "tides", "desc": "Find sites."}}': DESCRIBED,
    '{"title": "Set", "topics": [{"number": 7, "title": "tides"}], "year": 1}': TIDES,
    "Description;Query;Topic\nFind sites.;tides;7\n": DESCRIBED,
    "7\ttides \r\n\r\n7\ttides\r\n": TIDES,
    '"7"\t"tides"\n': TIDES,
    'q7\t"what is a user"\n': Topic("q7", '"what is a user"'),
    '7,"tides, high"\n': Topic("7", "tides, high"),
    "7;tides, high\n;\n": Topic("7", "tides, high"),
    "id,title\n7 ,tides \n": TIDES,
    '{"topic_id": "7", "topics": [{"topic_title": "tides"}]}': TIDES,
    '{"questions": [{"id": "7", "body": "tides"}]}': TIDES,
    "7:tides: high, low\n": Topic("7", "tides: high, low"),
}


@pytest.mark.parametrize("content", DIALECTS)
def test_dialects(write, content):
    assert read_topics(write("t", content)) == [DIALECTS[content]]


def test_each_turn_of_a_conversation_is_a_topic(write):
    turns = [{"number": 1, "raw_utterance": "Tides?"}, {"number": 2, "raw_utterance": "Why?"}]
    path = write("t", json.dumps([{"number": 31, "title": "sea", "turn": turns}]))
    assert read_topics(path) == [
        Topic("31_1", "Tides?", {"conversation title": "sea"}),
        Topic("31_2", "Why?", {"earlier turns": ["Tides?"], "conversation title": "sea"}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7\ta\n8\tb\n7\tc\n", "t:3: topic '7' differs .* line 1"),
        ("7\ta\nmore\n", "t:2: the row has 1 cell, not 2"),
        ("고유값\t글\n7\ta\n8\tb\n", "t:1: .*--column"),
        ("7 Q0 a 1 2 s\n", "t:1: found no column"),
        ("<top><num>7<title>a</top>\n<top><title>b</top>", "t:2: the topic has no id"),
        ("<top><num>7<title>a</top>\n<num>8<title>b</top>", "t:1: one topic has 2 ids"),
        ("<top><num>7<title>a\n<!-- <top><num>8<title>b", "t:2: a comment .* never closed"),
        ('{"id": "a\\tb", "title": "x"}', "t:1: the topic id .* holds a tab"),
        ('{"id": "\\ud800", "title": "x"}', "t:1: the topic id .* broken character"),
        ('{"key": "7", "title": "x"}', "t:1: the topic has no id .*--column topic=NAME"),
        ("id,title\n,a\n", "t:2: the topic id is empty"),
        ('{"queries": {"7": "a"}, "corpus": {"d": "b"}}', "'queries' does not look like an id"),
        ("", "holds no topics"),
        ("7,a\n8,b\n9,c, d\n", "t:3: the row has 3 cells, not 2"),
        ("Nr;Frage\n7;a\n8;b\n", "t:1: .*--column"),
        ("7\t0\ta\t1\n8\t0\tb\t1\n", "looks like a run or qrels, not topics"),
        ("query-id\tcorpus-id\tscore\n7\ta\t1\n", "looks like a run or qrels, not topics"),
    ],
)
def test_refusals(write, content, message):
    with refused(message):
        read_topics(write("t", content))


@pytest.mark.parametrize("content", ["번호,질의\n7,tides\n", '{"번호": 7, "질의": "tides"}'])
def test_options_name_the_fields(write, content):
    options = ReadOptions(columns={"topic": "번호", "title": "질의"})
    assert read_topics(write("t", content), options) == [TIDES]


def test_real_files_give_their_counts(data):
    with (data / "formats/COUNTS.tsv").open() as file:
        counts = {
            f"formats/{f}": int(n) for f, n, of in csv.reader(file, "excel-tab") if of == "topics"
        }
    counts |= {"campaigns/robust03/topics.txt": 250, "collections/vaswani/query-text.trec": 93}
    for name, count in counts.items():
        topics = read_topics(data / name)
        assert len(topics) == count, name
        assert all(topic.title for topic in topics), name


def test_real_fields_are_kept(data):
    tipster = read_topics(data / "formats/topics/topics.adhoc.51-100.txt")
    assert [topic.id for topic in tipster] == [str(number) for number in range(51, 101)]
    assert all({"description", "narrative", "concepts"} <= set(t.fields) for t in tipster)
    web = read_topics(data / "formats/topics/topics.web.1-50.txt")
    assert sum(len(topic.fields["subtopic"]) for topic in web) == 243


@given(
    written=st.dictionaries(ids, st.tuples(texts, texts), min_size=1, max_size=4),
    save=st.sampled_from([Table.to_csv, Table.to_tsv, Table.to_json]),
)
def test_any_ids_and_text_come_back(tmp_path_factory, written, save):
    rows = [(topic_id, *rest) for topic_id, rest in written.items()]
    path = tmp_path_factory.getbasetemp() / "topics"
    path.write_bytes(save(Table(["id", "title", "narrative"], rows)).encode())
    assert [(t.id, t.title, t.fields.get("narrative", "")) for t in read_topics(path)] == rows


@settings(max_examples=400)
@given(mangled(list(DIALECTS)))
def test_mangled_files_raise_only_our_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "topics"
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert all(topic.id.strip() for topic in read_topics(path))
