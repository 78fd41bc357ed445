"""Commands on files work by blocks of topics, and hold no run for long."""

import tracemalloc

import pytest

import workbench
from tests.support import invented_runs
from workbench.formats.runs import run_files
from workbench.formats.runs.run_text import format_run
from workbench.pooling import candidates, tops
from workbench.scoring import in_memory

RUNS, GRADES = invented_runs.campaign(topics=9)
# Some results are unjudged, one topic has no grades, and one run lacks a topic.
QRELS = {topic: dict(list(own.items())[::2]) for topic, own in GRADES.items() if topic != "t4"}
RUNS[0] = RUNS[0].where(RUNS[0].topic_index() != 2)
MEASURES = ["AP", "nDCG@10", "R@5", "Bpref", "P(judged_only=True)@5"]


def audited(show):
    return lambda: workbench.audit(QRELS, RUNS, show)


def scored(qrels, **method):
    return lambda: workbench.evaluate(qrels, RUNS, MEASURES, **method).table()


@pytest.mark.parametrize(
    "work",
    [
        scored(QRELS),
        scored(QRELS, reference=["r1", "r2"], depth=5),
        scored(None, consensus=2),
        audited("teams"),
        audited("runs"),
        lambda: workbench.plan(RUNS, qrels=QRELS),
    ],
)
def test_a_table_is_the_same_however_the_topics_are_divided(work, monkeypatch):
    whole = work()
    monkeypatch.setattr(in_memory, "HITS_IN_A_BLOCK", 300)
    monkeypatch.setattr(candidates, "_MOST_TOPICS_IN_A_GROUP", 2)
    monkeypatch.setattr(tops, "_BYTES_IN_MEMORY", 100)
    divided = work()
    assert divided.notes == whole.notes
    assert list(map(list, divided.rows)) == [pytest.approx(list(row)) for row in whole.rows]


def test_a_pool_by_groups_is_the_union_of_the_tops(monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_TOPICS_IN_A_GROUP", 2)
    found = [(topic, id) for topic, ids in workbench.pool(RUNS, 3).items() for id in ids]
    assert found == sorted({pair for run in RUNS for pair in run.top(3).pairs()})


@pytest.mark.parametrize(
    "command", ["check {}", "add runs {}", "compare {} --qrels qrels.txt --baseline many0"]
)
def test_memory_does_not_follow_the_number_of_runs(cli, write, monkeypatch, command):
    monkeypatch.setattr(run_files, "_LARGEST_READ_TOGETHER", 0)
    write("qrels.txt", "t 0 d1 1\nu 0 d1 1\n")
    ranking = [f"d{n}" for n in range(5000)]
    for number in range(24):
        run = invented_runs.run(f"many{number}", t=ranking[number:], u=ranking)
        write(f"{'few' if number < 4 else 'many'}/{number}.txt", format_run(run, as_trec=True))
    cli("init")

    def peak(folders):
        tracemalloc.start()
        cli(command.format(folders))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    cli(command.format("few"))  # which imports all that it needs
    # The twenty more runs would take 7 MB.
    assert peak("few many") < peak("few") + 1_500_000


def test_a_comparison_gives_the_same_verdict_on_a_run_that_cannot_be_read_again(cli, write):
    write("qrels.txt", "".join(f"{t} 0 {d} {g}\n" for t in QRELS for d, g in QRELS[t].items()))
    for run in RUNS[1:3]:
        write(f"{run.name}.txt", format_run(run, as_trec=True))
    from_files = cli("compare --details --qrels qrels.txt r1.txt r2.txt")
    piped = cli(
        "compare --details --qrels qrels.txt r1.txt -", stdin=format_run(RUNS[2], as_trec=True)
    )
    assert "full judging" in from_files.output
    assert piped.output == from_files.output


def test_an_error_in_the_last_file_takes_back_the_runs_already_written(cli, write, open_store):
    for run in RUNS:
        write(f"runs/{run.name}.txt", format_run(run, as_trec=True))
    write("runs/z.txt", "t0 Q0 d1 1 high z\n")
    cli("init")
    assert "z.txt" in cli("add runs runs", fails=True).output
    for table in ("imports", "run_rows", "run_parts"):
        assert open_store().value(f"SELECT count(*) FROM {table}") == 0
