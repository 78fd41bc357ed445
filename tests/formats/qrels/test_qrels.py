import csv
import gzip
import random
import re
from contextlib import suppress
from datetime import UTC, datetime

import ir_measures
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.refusals import refused
from workbench.cli.wording import worded
from workbench.errors import InputError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.times import read_times
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.qrels.qrels_text import format_qrels
from workbench.formats.qrels.reader import judgments_in, read_qrels
from workbench.formats.runs.reader import read_runs
from workbench.rankings import Qrels
from workbench.records import SCALES, Judgment

GRADES = {"7": {"a": 2, "b": 0}, "8": {"c": 1}}
FORMS = [
    "7 0 a 2\n7 0 b 0\n8 0 c 1\n",
    "\ufeff# round one\n7\tQ0\ta\t2\r\n\r\n8\t0.5\tc\t1.0\r\n7\t0\tb\t0\r\n7\t0\ta\t2",
    "7 0\ta\t2\n7 0\tb\t0\n8 0\tc\t1\n",
    "7 a L2\n7 b L0\n8 c L1\n",
    "7\ta\t2\n7\tb\t0\n8\tc\t1\n",
    "7 0 a 1 2\n7 0 b 2 0\n8 0 c 1 1\n",
    "query-id\tcorpus-id\tscore\n7\ta\t2\n7\tb\t0\n8\tc\t1\n",
    "Rating;Item;User\n2,0;a;7\n0;b;7\n;;\n1;c;8\n",
    "topic,doc,label,worker\n7,a,0,x\n7,a,2,x\n7,b,-1,y\n7,b,0,x\n8,c,1,x\n8,c,1,y\n",
    "user,item,rating,timestamp\n7,a,2,1700000009\n7,a,1,1700000000\n7,b,0,5\n8,c,1,6\n",
    '{"7": {"a": 2, "b": 0}, "8": {"c": 1}}',
    "7,0,a,2\n7,0,b,0\n8,0,c,1\n",
    "7, a, 2\n7, b, 0\n8, c, 1\n",
    "7;a;2,0\n7;b;0\n;;\n8;c;1\n",
    "topic,doc,grade\n7,a ,2\n7 ,b,FALSE\n8,c,TRUE\n",
    "#topic iteration document grade\n7 0 a 2\n7 0 b 0\n# 7 0 d 1\n8 0 c 1\n",
    '{"query_id": 7, "doc_id": "a", "relevance": 2, "iteration": "0"}\n'
    '{"query_id": 7, "doc_id": "b", "relevance": 0}\n'
    '{"query_id": 8, "doc_id": "c", "relevance": 1}',
]


def read_judgments(path, options=DEFAULTS, scale=None):
    return judgments_in(PairFile(path, options), options, scale).judgments


@pytest.mark.parametrize("content", FORMS)
def test_every_form_gives_the_same_qrels(write, content):
    assert read_qrels(write("q", content)).to_dict() == GRADES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "q: the file holds no grades"),
        ("7 0 a 1\n7 0 b 1.6\n", "q:2: the grade '1.6' is not a whole number"),
        ("7 0 a yes\n", "q:1: the grade 'yes'"),
        ("7 0 a 1e30\n", "q:1: the grade '1e30'"),
        ("7 0 a 1\n7 0 a 0\n", "q:2: document 'a' of topic '7' has grade 0, but 1 on line 1"),
        ("topic,doc,grade\n7,a,1\n7,a,0\n", "q:3: document 'a'"),
        ('{"7": {"a": 1, "a": 0}}', "two different values"),
        ("7 0 a 1\n7 0 b\n7 0 c 1\n", "q:2: the line has 3 fields, not 4"),
        ("7 0 blue hat 1\n", "the stratum 'hat' is not a number"),
        ("7 a 0 1 0.5\n", "prels"),
        ("7 Q0 a 1 2.5 s\n", "looks like a run"),
        ("".join(f"7 d{rank} {rank}\n" for rank in range(1, 11)), "looks like a run"),
        ("topic,doc,grade,assessor\n7,a,1,x\n7,a,0,y\n", "add judgments"),
        ("topic,doc,grade,assessor\n7,a,1,\n", "q:2: the assessor is empty"),
        ("topic,doc,grade,date\n7,a,1,03/04/2024\n7,a,0,04/03/2024\n", "write every time as"),
        ("7 0 a 1\n#metoo 0 b 1\n", "q:2: the line starts with #"),
        ("qid,doc,rank,score\n7,a,1,2\n7,b,2,1\n", "looks like a run"),
        ("7\ta\t1\t3\n7\tb\t2\t2\n", "the second field seems to hold ids"),
        ("19\t24\t3\t881250949\n18\t30\t3\t891717742\n", "add a header"),
        ("0,1,2\n7,a,1\n", "found no column"),
        ('topic,doc,grade,assessor\n7,a,1,"a\nb"\n', "q:2: the assessor is 'a\\nb'"),
        ("7,a,kim,1\n7,b,kim,0\n", "found no column"),
        (
            '[{"qid": 7, "doc": "a", "grade": 1}, {"qid": 7, "doc": "b"}]',
            "q:1: the object lacks one value for each of qid, doc, grade",
        ),
        ("who,what,much\n7,a,1\n", "--column"),
    ],
)
def test_faults_are_named(write, content, message):
    with refused(re.escape(message)):
        read_qrels(write("q", content))


def test_the_only_line_of_data_needs_no_ending(write):
    assert read_qrels(write("q", "# round one\n7 0 a 1")).to_dict() == {"7": {"a": 1}}


def test_negative_grades_are_in_qrels_but_are_no_judgments(write):
    path = write("q", "8 0 c 1\n7 0 a -2\n7 0 b 0\n")
    assert read_qrels(path).to_dict() == {"7": {"a": -2, "b": 0}, "8": {"c": 1}}
    assert read_judgments(path) == [Judgment("8", "c", 1), Judgment("7", "b", 0)]


def test_judgments_keep_assessor_time_and_note(write):
    table = (
        "topic,document,grade,assessor,time,note\n"
        "7,a,1,민준,1970-01-02,on reflection\n7,a,0,민준,1970-01-01 00:01,\n7,a,0,bo,,\n"
    )
    assert read_judgments(write("j.csv", table)) == [
        Judgment("7", "a", 1, "민준", 86400, "on reflection"),
        Judgment("7", "a", 0, "bo"),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15T21:00:00+09:00",
        "2024/03/15 12:00",
        "15/03/2024 12:00",
        "3/15/2024 12:00:00 PM",
        "15.03.2024 12:00",
        "Mar 15, 2024 12:00",
        "45366.5",
        "1710504000",
        "1710504000000",
    ],
)
def test_spellings_of_a_time(cell):
    assert read_times([cell, ""]) == [datetime(2024, 3, 15, 12, tzinfo=UTC).timestamp(), None]


def test_an_uncertain_time_is_not_guessed():
    assert read_times(["02/01/1970"]) == [None]
    assert read_times(["02/01/1970", "13/01/1970"]) == [86400, 12 * 86400]
    assert read_times(["noon PM", "3 PM", "1:2:3:4 PM"]) == [None] * 3


def test_a_grade_off_the_scale_offers_map(write):
    path, scale = write("q", "7 0 a 3\n7 0 b 5\n7 0 c 5\n"), SCALES["graded"]
    with refused(r"q:2: the grade 5 .* 1 more.* --map 5=3"):
        read_judgments(path, scale=scale)
    judgments = read_judgments(path, ReadOptions(grade_map={5: 3, 3: 2}), scale)
    assert [judgment.grade for judgment in judgments] == [2, 3, 3]


an_id = st.one_of(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\t\n\r"), min_size=1, max_size=6),
    st.text("#[{\"' ,;=1a\ufeff\u2028\x1f", min_size=1, max_size=4),
    st.sampled_from(["007", "1.10", "NA", "topic", "document", "query-id", "sep=,", "BZh9"]),
).filter(str.strip)


@pytest.mark.parametrize("layout", ["trec", "tsv", "json"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.dictionaries(
        an_id,
        st.dictionaries(an_id, st.integers(-2, 16), min_size=1, max_size=3),
        min_size=1,
        max_size=3,
    )
)
def test_what_is_written_reads_back(write, layout, grades):
    try:
        text = format_qrels(Qrels.from_dict(grades), layout)
    except WorkbenchError as error:
        assert layout == "trec" and "--format tsv" in worded(error)
    else:
        assert read_qrels(write("q", text)).to_dict() == grades


def test_trec_refuses_spaces():
    with pytest.raises(WorkbenchError, match="white space, such as '보고서 3'"):
        format_qrels(Qrels.from_dict({"7": {"보고서 3": 1}}), "trec")


def test_ir_measures_reads_the_trec_layout(write):
    path = write("q", format_qrels(Qrels.from_dict(GRADES), "trec"))
    read = [tuple(qrel[:3]) for qrel in ir_measures.read_trec_qrels(str(path))]
    assert read == [("7", "a", 2), ("7", "b", 0), ("8", "c", 1)]


def test_mangled_files_raise_only_our_own_error(write):
    rng = random.Random(0)
    runs = [
        "7 Q0 a 1 2.5 s\n7\tQ0\tb\t2\t1e-05\ts\n",
        "run,qid,doc,rank,score\nx,7,a,1,2\nx,7,b,2,1",
    ]
    scraps = [*(bytes([byte]) for byte in b'\0\t\n\r "#,-.19;L[e{}\xff'), b"", b"nan", b"inf"]
    read = 0
    for _ in range(1500):
        content = bytearray(rng.choice([*FORMS, *runs * 3]).encode())
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(content) + 1)
            content[at : at + rng.choice([0, 1, 1, 4, 99])] = rng.choice(scraps)
        path = write("f", bytes(content))
        options = ReadOptions(order=rng.choice([None, "rank", "score"]), lenient=rng.random() < 0.2)
        for reader in (read_runs, read_qrels, read_judgments):
            with suppress(InputError):
                read += bool(reader(path, options))
    assert 0 < read < 3 * 1500


def test_real_files_have_their_known_counts(data):
    with (data / "formats/COUNTS.tsv").open(encoding="utf-8") as table:
        counts = {row["file"]: row["count"] for row in csv.DictReader(table, delimiter="\t")}
    readers = {"qrels": read_judgments, "runs": lambda path: read_runs(path)[0]}
    counts = {name: count for name, count in counts.items() if name.split("/")[0] in readers}

    def count(name):
        try:
            return str(len(readers[name.split("/")[0]](data / "formats" / name)))
        except InputError:
            return ""

    assert {name: count(name) for name in counts} == counts != {}


def test_the_crowds_last_grades_count(data):
    path = data / "labels/rf10-crowd/labels.tsv.gz"
    rows = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]]
    last = {(topic, doc, worker): int(grade) for topic, worker, doc, _, grade in rows}
    read = {(j.topic_id, j.doc_id, j.assessor): j.grade for j in read_judgments(path)}
    assert read == {key: grade for key, grade in last.items() if grade >= 0}
