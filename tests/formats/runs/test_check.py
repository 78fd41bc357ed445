import pytest

from workbench.cli.wording import worded
from workbench.formats.runs.checker import Expected, check_runs
from workbench.rankings import Run

RUN = "7 Q0 a 1 3 s\n7 Q0 b 2 2 s\n7 Q0 c 3 1 s\n8 Q0 a 1 1 s\n"
DIGEST = Run.from_dict({"7": {"a": 9, "b": 8, "c": 7}, "8": {"a": 5}}).digest()


def lacking(*known):
    return lambda ids: set(ids).difference(known)


def test_a_sound_run_has_no_problems(write):
    expected = Expected(topics=["7", "8"], unknown_documents=lacking(*"abc"), max_results=3)
    (file,) = check_runs([write("r", RUN)], expected=expected)
    assert (file.problems, [run.results for run in file.runs]) == ([], [4])


@pytest.mark.parametrize(
    ("content", "expected", "message"),
    [
        (RUN, Expected(topics=["7"]), "r:4: warning: the run has 1 unknown topic ('8')"),
        (RUN, Expected(topics=["7", "8", "9"]), "no results for 1 topic ('9')"),
        (RUN, Expected(topics=["MB007"]), "(such as '7') and the topics (such as 'MB007')"),
        (RUN, Expected(max_results=2), "r:3: warning: the run has more than 2 results"),
        (RUN, Expected(unknown_documents=lacking("a")), "r:2: warning: the run has 2 unknown doc"),
        (
            RUN,
            Expected(unknown_documents=lacking("D1"), example_document="D1"),
            "(such as 'a') and the documents (such as 'D1')",
        ),
        (RUN, Expected(digests={DIGEST: "old"}), "a duplicate of the campaign's run 'old'"),
        (RUN.replace("b 2", "b 9"), Expected(), "r:2: warning: the ranks of 's' contradict"),
        ("7 Q0 a 1 0 s\n7 Q0 b 2 0 s\n", Expected(), "the scores of 's' are all tied"),
        (
            'qid,doc,score\n7,a,2\n7,"b ",1\n',
            Expected(),
            "r:3: warning: the id 'b ' has white space",
        ),
        (RUN + "#tag Q0 a 1 1 s\n", Expected(), "r:5: warning: the line starts with #"),
    ],
)
def test_warnings(write, content, expected, message):
    (file,) = check_runs([write("r", content)], expected=expected)
    (problem,) = file.problems
    assert message in worded(problem)
    assert file.runs and not file.errors


def test_a_duplicate_among_the_files(write):
    first, second = check_runs([write("b", RUN.replace(" s", " t")), write("a", RUN)])
    assert first.problems == []
    assert "a duplicate of 's' in a" in str(second.problems[0])


def test_errors_and_warnings_come_together(write):
    paths = [write("a", RUN + "8 Q0 b 2 x s\n8 Q0 a 3 0 t\n9 Q0\n"), write("b", b"\xff")]
    broken, unreadable = check_runs(paths, expected=Expected(topics=["7"]))
    found = [(problem.line, problem.is_error) for problem in broken.problems]
    assert found == [(5, True), (6, True), (6, True), (7, True), (4, False)]
    assert broken.runs == []
    assert "--encoding" in worded(unreadable.errors[0])


def test_the_command_passes_warnings(cli, write):
    write("r", RUN)
    write("topics.tsv", "7\ttides\n9\twind\n")
    result = cli("check r --topics topics.tsv --max-results 2 --format tsv")
    assert result.stdout.splitlines()[1] == "r\twarnings\t1\t2\t4"
    assert result.stderr.count("warning:") == 3


def test_the_command_fails_on_errors(cli, write):
    write("runs/good", RUN)
    write("runs/far", "7 Q0 a 1 0.1 d\n7 Q0 b 2 0.2 d\n")
    result = cli("check runs", fails=True)
    assert "far:1: the scores of 'd' run against the ranks" in result.stderr
    assert "refused" in result.stdout
    assert cli("check runs --order rank").stderr == "Checked 2 files, and found no problem.\n"


def test_the_command_checks_against_the_campaign(cli, write):
    write("r", RUN)
    write("again", RUN.replace(" s", " t"))
    write("topics.tsv", "7\ttides\n")
    for command in ("init", "add topics topics.tsv", "add runs r"):
        cli(command)
    problems = cli("check again").stderr
    assert "1 unknown topic ('8')" in problems
    assert "a duplicate of the campaign's run 's'" in problems


def test_a_file_that_is_given_up_keeps_its_count_of_problems(write):
    (file,) = check_runs([write("r", RUN + "cut short\n" * 10_010)])
    assert file.problems[-1].what == "10,000 more problems like that on line 14"
