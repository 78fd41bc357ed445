import subprocess
import sys
from itertools import permutations

import pytest

from workbench.cli.wording import worded
from workbench.errors import InputError
from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.run_files import RunLabel, map_runs, name_runs


def tagged(tag, document="a"):
    return f"7 Q0 {document} 1 1 {tag}\n"


def test_results_are_sorted_by_name_whatever_the_order_given(write):
    paths = [write("1.txt", tagged("z")), write("2.txt", tagged("y")), write("x.tsv", "7 b 1\n")]
    for given in permutations(paths):
        assert map_runs(given, lambda run: run.documents.tolist()) == [
            (RunLabel("x", None, "x.tsv"), ["b"]),
            (RunLabel("y", "y", "2.txt"), ["a"]),
            (RunLabel("z", "z", "1.txt"), ["a"]),
        ]


def test_runs_that_share_a_tag_stay_apart(write):
    write("runs/one.txt", tagged("s", "a"))
    write("runs/two.txt", tagged("s", "b"))
    runs = map_runs(["runs", "runs/../runs/one.txt"], lambda run: run.documents.tolist())
    assert {run.name: documents for run, documents in runs} == {"one": ["a"], "two": ["b"]}


@pytest.mark.parametrize(
    ("runs", "taken", "names"),
    [
        ([("s", "f.txt.gz")], ["s"], ["f"]),
        ([("s", "f.txt"), (None, "s.txt")], [], ["s", "s.txt"]),
        ([("s", "a/run.txt"), ("s", "b/run.txt")], [], ["a/run", "b/run"]),
        ([(None, "a/x/r"), (None, "b/x/r")], [], ["a/x/r", "b/x/r"]),
        ([(None, "r.tsv"), (None, "r.json")], [], ["r.tsv", "r.json"]),
        ([("x", "t.csv"), ("y", "t.csv")], ["x"], ["t-x", "y"]),
        ([("s", "f")], ["s", "f", "f-2"], ["f-3"]),
    ],
)
def test_naming(runs, taken, names):
    labels = [RunLabel("", tag, source) for tag, source in runs]
    assert name_runs(labels, taken) == names
    assert name_runs(labels[::-1], taken) == names[::-1]


def test_errors_of_all_files_come_together(write):
    paths = [write("a", "7 Q0 a 1 x s\n"), write("b", tagged("s")), write("c", b"\xff")]
    with pytest.raises(InputError) as raised:
        map_runs(paths, len)
    assert [problem.file for problem in raised.value.problems] == ["a", "c"]


def test_a_script_needs_no_main_guard_and_may_read_a_pipe(write):
    write("a", tagged("file"))
    code = "from workbench.formats.runs.run_files import map_runs\n"
    script = write("script.py", code + "print(*(run.name for run, _ in map_runs(['a', '-'], len)))")
    done = subprocess.run(
        [sys.executable, script], input=tagged("piped"), capture_output=True, text=True
    )
    assert done.stdout == "file piped\n"


def test_nine_covid_runs_are_scored_backwards(data):
    runs = [data / "campaigns/covid-round1/runs"]
    with pytest.raises(InputError) as raised:
        map_runs(runs, len)
    assert ["--order" in worded(one.remedy) for one in raised.value.problems] == [True] * 9
    assert len(map_runs(runs, len, ReadOptions(order="score"))) == 143


def test_clef_runs_keep_apart(data):
    labels = [label for label, _ in map_runs([data / "campaigns/clef-ehealth2016/runs"], len)]
    assert len({label.tag for label in labels}) < len({label.name for label in labels}) == 16
