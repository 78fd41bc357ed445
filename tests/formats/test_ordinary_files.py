"""Files as search and recommender teams keep them: each is read rightly, or is a question."""

import csv
import json

import pytest

from tests.support.refusals import refused
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.qrels.reader import judgments_in, read_pairs, read_qrels
from workbench.formats.runs.reader import read_runs
from workbench.formats.texts.documents import read_documents
from workbench.formats.texts.topics import read_topics
from workbench.records import SCALES

GRADES = {"4": {"81": 2, "82": 0}, "5": {"83": 1}}
BY_COLUMN = {"qid": [4, 4, 5], "docno": [81, 82, 83], "label": [2, 0, 1]}
ROWS = list(zip(*BY_COLUMN.values(), strict=True))
RECORDS = [dict(zip(BY_COLUMN, row, strict=True)) for row in ROWS]
SAME_GRADES = {
    "RankLib": "# qid:4: lamp\n2 qid:4 # 81 lamp\n0 qid:4 # 82\n\n1 qid:5 # 83\n",
    "RankLib with features": "2\tqid:4\t1:0.3\t2:7 #81\n0 qid:4 1:0 2:1 #82\n1 qid:5 1:1 2:2 #83",
    "LETOR": "".join(f"{g} qid:{t} 1:0.25 #docid = {d} inc = 1 prob = 0.5\n" for t, d, g in ROWS),
    "pandas by column": {name: dict(enumerate(cells)) for name, cells in BY_COLUMN.items()},
    "pandas lists": BY_COLUMN,
    "pandas by index": dict(enumerate(RECORDS)),
    "pandas split": {"columns": list(BY_COLUMN), "index": [0, 1, 2], "data": ROWS},
    "pandas table": {"schema": {"fields": []}, "data": RECORDS},
    "OpenSearch": {
        "name": "lighting",
        "judgmentRatings": [
            {"query": t, "ratings": [{"docId": d, "rating": f"{g}.000"} for d, g in own.items()]}
            for t, own in GRADES.items()
        ],
    },
    "RecBole": "user_id:token\titem_id:token\trating:float\n4\t81\t2\n4\t82\t0\n5\t83\t1\n",
    "Korean": "검색어,문서 번호,관련도\n4,81,2\n4,82,0\n5,83,1\n",
    "half filled": "query,docid,rating\n4,81,2\n4,99,\n4,82,0\n6,,\n5,83,1\n",
    "Quepid's details": "Team Name,Case Name,Case ID,Query Text,Doc ID,Title,Rating\n"
    + "".join(f"Shop,Lamps,3,{t},{d},A lamp,{g}\n" for t, d, g in ROWS),
}


def text(content):
    return content if isinstance(content, str) else json.dumps(content)


def choosing(**columns):
    return ReadOptions(columns=columns)


def judged(path, options):
    found = judgments_in(PairFile(path, options), options, SCALES["graded"]).judgments
    return [(one.doc_id, one.grade, one.assessor) for one in found]


@pytest.mark.parametrize("content", SAME_GRADES.values(), ids=SAME_GRADES)
def test_grades(write, content):
    assert read_qrels(write("grades", text(content))).to_dict() == GRADES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("   7    12\t0\t0.000000\n   7    40\t0\t0.000000\n", "q:1: the second field"),
        ("   7    12\t0\t0.000000\n", "q:1: the second field"),
        ("7 0 1\n8 0 1\n", "second field is always 0"),
        ("7 lamp-1 mina 2\n7 lamp-2 mina 0\n", "second field seems to hold ids"),
        ("7\t12\t881250949\n", "too large to be a grade"),
        ("2 qid:4 1:0.5 # 81\n1 qid:4 1:0.2\n", "q:2: the line does not name .* its document"),
        ("user_id,query_text,doc_id,rating\nmina,lamp,81,2\n", "'user_id' and 'query_text'"),
        ("user,search phrase,item,rating\nmina,lamp,81,2\n", "'user' and 'search phrase'"),
        ("Lamps\nquery,doc,Mina,Jo\nlamp,81,2,1\n", "q:2: found no column for the grade among"),
        ('{"query": "lamp", "sku": "81", "rating": 1}\n', "no column for the document among"),
        ("query,doc,rating\ndesk lamp,81,1\ndesk\xa0lamp,82,1\n", "q:3: the topic .* is nearly"),
        (
            "query,doc,rating,rater\nlamp,81,1,Jo\nlamp,82,1,jo\n",
            "q:3: the assessor 'jo' is nearly",
        ),
        ('[{"qid": NaN, "docno": 81, "label": 2}]', "the topic id is empty"),
        ('{"t": {"0": 4}, "sku": {"0": 81}, "label": {"0": 2}}', "no column for the topic or"),
        ("query,doc,rating\nlamp,81,3.5\n", r"q:2: the grade '3.5' .*--map"),
        ('{"qid": [4, 4], "docno": [81], "label": [2, 0]}', "do not all have its columns"),
    ],
)
def test_doubtful_grades_are_questions(write, content, message):
    with refused(message):
        read_qrels(write("q", content))


def test_users_beside_the_chosen_queries_are_the_assessors(write):
    path = write("q", "user_id,query_text,doc_id,rating\nmina,lamp,81,2\njo,lamp,81,1\n")
    assert judged(path, choosing(topic="query_text")) == [("81", 2, "mina"), ("81", 1, "jo")]


def test_a_column_for_each_assessor(write):
    path = write("q", "query,docid,Mina Oh,Jo Park\nlamp,81,1.0,3.0\nlamp,82,2.0,\n")
    assert judged(path, choosing(grade=["Mina Oh", "Jo Park"])) == [
        ("81", 1, "Mina Oh"),
        ("81", 3, "Jo Park"),
        ("82", 2, "Mina Oh"),
    ]
    with refused("there is no column"):
        judged(path, choosing(grade=["Mina Oh", "Joe"]))


@pytest.mark.parametrize("start", ["query\tproduct_id\tlabel\n", ""])
def test_grades_as_words_labels_and_half_stars(write, start):
    path = write("q", start + "lamp\t81\tGOOD\nlamp\t82\tNot relevant\nlamp\t83\t2.5\n")
    options = ReadOptions(grade_map={"Good": 3, 2.5: 1})
    assert judged(path, options) == [("81", 3, ""), ("82", 0, ""), ("83", 1, "")]


def ranked(path, **columns):
    runs = read_runs(path, choosing(**columns))
    return {run.name: list(run.pairs()) for run in runs}


TWO_SYSTEMS = "user,item,rank,score,{}\n9,a,1,0.8,knn\n9,b,2,0.6,knn\n9,c,1,0.9,svd\n"
APART = {"knn": [("9", "a"), ("9", "b")], "svd": [("9", "c")]}


def test_two_systems_in_one_table_stay_apart(write):
    assert ranked(write("r", TWO_SYSTEMS.format("Algorithm"))) == APART
    path = write("r", TWO_SYSTEMS.format("variant"))
    with refused(r"r:4: the ranks start again .* 'variant'"):
        ranked(path)
    assert ranked(path, run="variant") == APART
    assert list(ranked(path, run="")) == ["r"]


@pytest.mark.parametrize(
    "rows",
    [
        "9,a,0.8,knn\n9,b,0.6,knn\n9,c,0.9,svd\n",
        "9,c,0.9,svd\n9,a,0.8,knn\n9,d,0.7,svd\n9,b,0.6,knn\n",
        '9,b,0.6,"k,nn"\n9,a,0.8,"k,nn"\n9,c,0.1,svd\n9,d,0.9,svd\n',
    ],
    ids=["one after the other", "sorted together", "unsorted"],
)
@pytest.mark.parametrize("as_json", [False, True])
def test_two_systems_with_only_scores_are_a_question(write, rows, as_json):
    table = f"user,item,score,variant\n{rows}"
    path = write("r", text(list(csv.DictReader(table.splitlines())) if as_json else table))
    with refused("a list for each value of 'variant'"):
        ranked(path)
    assert len(ranked(path, run="variant")) == 2
    assert list(ranked(path, run="")) == ["r"]


def test_an_ignored_field_of_json_may_hold_anything(write):
    notes = ["x", ["y"], None, "\0"]
    records = [
        {"note": one, "user": "9", "item": f"d{n}", "score": -n} for n, one in enumerate(notes)
    ]
    assert ranked(write("r", text(records))) == {"r": [("9", f"d{n}") for n in range(4)]}


def test_an_items_title_and_genre_are_no_second_system(write):
    rows = (
        "8,a,0.9,A,x,1\n8,b,0.8,B,y,1\n8,c,0.7,C,x,1\n9,a,0.2,A,x,1\n9,c,0.6,C,x,1\n9,b,0.1,B,y,1\n"
    )
    assert list(ranked(write("r", f"user,item,score,film,genre,day\n{rows}"))) == ["r"]


def test_tied_ranks_are_no_second_system(write):
    path = write("r", "user,item,rank,score,shelf\n9,a,1,0.8,x\n9,b,1,0.8,y\n9,c,3,0.1,x\n")
    assert ranked(path) == {"r": [("9", "b"), ("9", "a"), ("9", "c")]}


@pytest.mark.parametrize(
    "content",
    [
        "Query Text,Doc ID,Doc Position\n책상 등,b,2\n책상 등,a,1\n",
        "Snapshot Name,Snapshot Time,Case ID,Query Text,Doc ID,Doc Position\n"
        "r,noon,3,책상 등,a,1\nr,noon,3,책상 등,b,2\n",
        "고객,제품,점수\n책상 등,b,0.5\n책상 등,a,7.5\n",
        {"qid": {"0": "책상 등", "1": "책상 등"}, "docno": {"0": "b", "1": "a"}}
        | {"score": {"0": 0.5, "1": 7.5}},
    ],
)
def test_runs(write, content):
    assert ranked(write("r", text(content))) == {"r": [("책상 등", "a"), ("책상 등", "b")]}


QUERIES = ["desk lamp", "where do owls sleep"]


@pytest.mark.parametrize(
    "content",
    [
        "desk lamp\nwhere do owls sleep\n",
        ",query\n0,desk lamp\n1,where do owls sleep\n",
        "Query\ndesk lamp\nwhere do owls sleep\n",
        "desk lamp\t['On a desk']\nwhere do owls sleep\t['In trees']\n",
        "query,count\ndesk lamp,90\nwhere do owls sleep,4\n",
        "time;검색어\n9:00;desk lamp\n9:05;where do owls sleep\n9:07;desk lamp\n",
        '{"queryText": "desk lamp"}\n{"queryText": "where do owls sleep"}\n',
        {"id": "set-1", "name": "Mixed", "querySetQueries": [{"queryText": q} for q in QUERIES]},
        {"query": dict(enumerate(QUERIES)), "count": {"0": 90, "1": 4}},
    ],
)
def test_a_query_with_no_id_is_its_own(write, content):
    assert [topic[:2] for topic in read_topics(write("t", text(content)))] == [
        (query, query) for query in QUERIES
    ]


@pytest.mark.parametrize(
    "content",
    [
        "# qid:31: desk lamp\n# qid:32: where do owls sleep\n2 qid:31 # 81\n",
        "31:2:desk lamp\n32:4:where do owls sleep\n",
        {"qid": {"0": 31, "1": 32}, "query": dict(enumerate(QUERIES))},
        {"queries": [{"id": 31, "text": QUERIES[0]}, {"id": 32, "text": QUERIES[1]}]},
        {"columns": ["qid", "query"], "data": [[31, QUERIES[0]], [32, QUERIES[1]]]},
        "질의 번호,질의\n31,desk lamp\n32,where do owls sleep\n",
    ],
)
def test_topics_with_ids(write, content):
    topics = read_topics(write("t", text(content)))
    assert [topic[:2] for topic in topics] == [("31", QUERIES[0]), ("32", QUERIES[1])]


def test_one_column_may_be_both_id_and_title(write):
    path = write("t", "typed,hits\ndesk lamp,90\n")
    assert read_topics(path, choosing(topic="typed", title="typed")) == [
        ("desk lamp", "desk lamp", {"hits": "90"})
    ]


def test_a_list_of_queries_keeps_quotes_that_csv_did_not_add(write):
    path = write("t", 'owls\n"desk lamp"\n"lamp, red"\n')
    assert [topic.id for topic in read_topics(path)] == ["owls", '"desk lamp"', "lamp, red"]


def test_a_label_needs_no_colon(write):
    path = write("t", "<top>\n<num> 6\n<title> Owls\n<narr> Narrative\nAny roost will do.\n</top>")
    assert read_topics(path)[0].fields == {"narrative": "Any roost will do."}


def test_stray_quotes_on_two_rows_do_not_join_them(write):
    path = write("t", 'qid\tquery\na\t"desk lamp\nb\towls\nc\tscreen 27"\n')
    assert [topic.title for topic in read_topics(path)] == ['"desk lamp', "owls", 'screen 27"']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\towls\n32\tdesk lamp\n33\tbus times\n", "t:1: the topic id is empty"),
        ("user_id,query\n7,owls\n8,desk lamp\n", "could each be the topic"),
        ("req_key,query\n7,owls\n", "no column for the topic"),
        ("typed,hits\ndesk lamp,90\n", "no column for the topic"),
        ("31 desk lamp\n32 owls\n", "no column for the topic"),
        ("typed\thits\ndesk lamp\t90\nbus times\t4\n", "t:1: found no column for the topic"),
        ('{"req_key": "7", "query": "owls"}', "has no id among its fields"),
        ("hits\n90\n4\n", "no column for the topic"),
        (".I 1\n.W\nwhere do owls sleep\n", "no column for the topic"),
    ],
)
def test_doubtful_topics_are_questions(write, content, message):
    with refused(message):
        read_topics(write("t", content))


@pytest.mark.parametrize(
    "content",
    [
        "item_id:token\tmovie_title:token_seq\tyear:token\n81\tOwls\t1999\n",
        "상품코드,상품명,year\n81,Owls,1999\n",
        {"docno": {"0": 81}, "title": {"0": "Owls"}, "year": {"0": 1999}},
    ],
)
def test_documents(write, content):
    ((_, document),) = read_documents([write("d", text(content))])
    assert (document.id, document.title, document.fields) == ("81", "Owls", {"year": "1999"})


def test_histories_are_pairs_without_grades(write):
    path = write("h", "user,item,date\n9,a,May\n9,b,June\n9,a,July\n")
    assert list(read_pairs(path).pairs()) == [("9", "a"), ("9", "b")]
    assert list(read_pairs(write("q", "9 0 c 1\n")).pairs()) == [("9", "c")]


def workbook(*sheets):
    from openpyxl import Workbook

    book = Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"part {number}")
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_workbook_is_a_table(write):
    path = workbook([["Lamp ratings"], [], [*BY_COLUMN, "note"], *ROWS, [5, 84]])
    assert read_qrels(path, ReadOptions("cp949")).to_dict() == GRADES
    path = workbook([["id", "title"], ["007", '"two\nlines" of text']])
    assert read_topics(path) == [("007", '"two\nlines" of text', {})]


def test_doubtful_workbooks_are_questions(write):
    with refused(r"several sheets \(part 0, part 1\)"):
        read_qrels(workbook(ROWS, ROWS))
    with refused("a spreadsheet has rounded"):
        read_qrels(workbook([list(BY_COLUMN), [4, 1.23456789012345e17, 1]]))
    with refused("damaged"):
        read_qrels(write("cut.xlsx", b"PK\x03\x04 and no more"))


def test_a_parquet_file_is_a_table(write):
    pyarrow = pytest.importorskip("pyarrow")
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.table(BY_COLUMN), "q.parquet")
    assert read_qrels("q.parquet").to_dict() == GRADES
