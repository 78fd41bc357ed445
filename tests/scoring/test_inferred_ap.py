"""infAP on a stratified sample, and what the audit makes of one."""

import json
import re

import pytest

from tests.support.real_files import parse_qrels

# The second stratum has four documents, of which two were drawn.
FIVE_COLUMNS = "t 0 a 1 1\nt 0 b 1 0\nt 0 c 2 -1\nt 0 d 2 1\nt 0 e 2 0\nt 0 f 2 -1\n"


def scores(cli, options, *paths):
    rows = json.loads(cli(f"score --format json {options}", *paths).stdout)
    return {row["run"]: row["value"] for row in rows}


def test_strata_worked_by_hand(cli, write):
    write("run", "".join(f"t Q0 {d} {r} {-r} run\n" for r, d in enumerate("bcxaed", 1)))
    write("five", FIVE_COLUMNS)
    # Above a: b, not relevant; and c, of a stratum with nothing drawn yet, which counts as a third.
    # Above d: one relevant of the first stratum, and none of the second. d stands for two.
    expected = ((1 + 1 / 3) / 4 + 2 * (1 + 1) / 6) / 3
    assert scores(cli, "run --qrels five -m infAP")["run"] == pytest.approx(expected, abs=1e-4)
    warning = "which could change a conclusion from AP;"
    assert warning in cli("score run --qrels five -m infAP -m AP").stderr
    # With no strata it is trec_eval's: half of the pooled above a are judged, and none is relevant.
    write("four", re.sub(r" \d (-?\d)\n", r" \1\n", FIVE_COLUMNS))
    plain = (1 / 4 + (1 + 4 / 3) / 6) / 2
    assert scores(cli, "run --qrels four -m infAP")["run"] == pytest.approx(plain, abs=1e-4)


@pytest.fixture
def judge_the_pool(cli, write):
    def judge(folder):
        known = parse_qrels((folder / "qrels.txt").read_text())
        pairs = map(str.split, cli("export pool").stdout.splitlines())
        lines = (f"{t} 0 {d} {max(known[t].get(d, 0), 0)}\n" for t, d in pairs)
        cli("add judgments", write("grades.txt", "".join(lines)))

    return judge


def test_a_campaign_and_its_five_columns_give_the_same_figure(data, cli, write, judge_the_pool):
    folder = data / "campaigns" / "dl19-passage"
    cli("init --scale graded")
    cli("add runs", folder / "runs")
    cli("pool --strategy sample --budget 100 --depth 5")
    judge_the_pool(folder)
    found = scores(cli, "-m infAP")
    assert found["bm25base_p"] == pytest.approx(0.446, abs=5e-4)  # by sample_eval
    write("five", cli("export qrels --format sampled").stdout)
    from_files = scores(cli, "-m infAP --qrels five", folder / "runs")
    assert from_files == pytest.approx(found)

    # Pairs that chance did not choose change nothing, and a release keeps its sample.
    cli("release first")
    cli("pool --depth 10")
    judge_the_pool(folder)
    assert scores(cli, "-m infAP") == scores(cli, "-m infAP --release first") == found


def test_an_unfinished_sample_is_not_used_and_the_note_says_so(pooled, cli, write):
    pooled(topics=1, documents=20)
    cli("pool --strategy sample --budget 8")
    cli("add judgments", write("grades.txt", "t1 0 t1-d1 0\nt1 0 t1-d2 1\n"))
    assert scores(cli, "-m infAP")["one"] == pytest.approx(1 / 2, abs=1e-4)
    assert "infAP is just AP" in cli("score -m infAP").stderr


def completeness(cli, options="", *paths):
    rows = json.loads(cli(f"audit --format json {options}", *paths).stdout)
    (row,) = (row for row in rows if row["check"] == "completeness")
    return row["level"], row["answer"]


def test_the_audit_goes_by_the_sample(data, cli, write, judge_the_pool):
    folder = data / "campaigns" / "robust03"
    cli("init --scale graded")
    cli("add runs", folder / "runs", "--teams", folder / "teams.tsv")
    cli("pool --strategy sample --budget 60")
    judge_the_pool(folder)
    write("five", cli("export qrels --format sampled").stdout)
    assert completeness(cli) == completeness(cli, "--qrels five", folder / "runs")
    for _ in range(3):
        cli("audit --add-next")
        judge_the_pool(folder)
    level, answer = completeness(cli)
    assert level == "warning" and answer.startswith("No. The random sample")
    assert 40 <= int(re.search(r"about (\d+)% of what is relevant is found", answer)[1]) <= 60
