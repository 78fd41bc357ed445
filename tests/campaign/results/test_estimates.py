import json
from pathlib import Path

import pytest

DESIGN = "--budget 12 --depth 2"
RANKED = {"one": range(1, 31), "two": range(40, 10, -1)}


def grade(pair):
    return int(int(pair[1].rpartition("d")[2]) % 3 == 0)


def write_run(write, name, numbers):
    lines = (f"{t} Q0 {t}d{n} {r} {-r} {name}\n" for t in "xy" for r, n in enumerate(numbers, 1))
    write(f"{name}.run", "".join(lines))


def write_grades(write, pairs):
    return write("grades.txt", "".join(f"{t} 0 {d} {grade((t, d))}\n" for t, d in pairs))


def pairs_of(text):
    return [tuple(line.split("\t")) for line in text.splitlines()]


@pytest.fixture
def drawn(cli, write):
    for name, numbers in RANKED.items():
        write_run(write, name, numbers)
    cli("init")
    cli("add runs one.run two.run")
    cli(f"pool --strategy sample {DESIGN}")
    return pairs_of(cli("export pool").stdout)


@pytest.fixture
def finished(cli, write, drawn):
    cli("add judgments", write_grades(write, drawn))
    return cli("estimate --format json").stdout


def test_files_a_campaign_and_a_replay_give_the_same_estimates(cli, write, drawn, finished):
    assert len(drawn) == 24
    assert pairs_of(cli(f"pool two.run one.run --strategy sample {DESIGN}").stdout) == drawn
    on_files = f"one.run two.run --qrels grades.txt {DESIGN} --format json"
    assert cli(f"estimate {on_files}").stdout == finished

    write_grades(write, [(t, f"{t}d{n}") for t in "xy" for n in range(1, 41)])
    replayed = json.loads(cli(f"replay {on_files} --strategy sample --trace trace").stdout)
    truths = [row.pop("truth") for row in replayed]
    assert (replayed, truths[0]) == (json.loads(finished), 26)
    assert sorted(pairs_of(Path("trace").read_text())) == drawn


def test_files_judged_for_another_sample_are_refused(cli, finished):
    command = f"estimate one.run two.run --qrels grades.txt {DESIGN} --seed 1"
    assert "the qrels have no grade for" in cli(command, fails=True).stderr


def test_sampled_qrels_hold_every_candidate_and_give_the_estimate(cli, write, drawn, finished):
    text = cli("export qrels --format sampled").stdout
    rows = [(t, d, s, int(g)) for t, _, d, s, g in map(str.split, text.splitlines())]
    assert len(rows) == 80
    assert {(t, d): g for t, d, _, g in rows if g != -1} == {pair: grade(pair) for pair in drawn}
    strata = {}
    for topic, _, stratum, value in rows:
        strata.setdefault((topic, stratum), []).append(value)
    total = sum(len(g) * g.count(1) / (len(g) - g.count(-1)) for g in strata.values())
    assert json.loads(finished)[0]["estimate"] == pytest.approx(total)


def test_grades_that_chance_did_not_choose_change_nothing(cli, write, drawn, finished):
    cli("pool --depth 8")
    others = [(t, f"{t}d{n}") for t in "xy" for n in range(3, 41, 3)]
    cli("add judgments --assessor keen", write_grades(write, set(others) - set(drawn)))
    assert cli("estimate --format json").stdout == finished


def test_a_pool_that_is_not_random_gives_no_estimates(cli, pooled, client):
    pooled()
    ann = client("ann", "coordinator")
    ann.judge_all()
    for command in ("estimate", "export qrels --format sampled"):
        assert "no random sample" in cli(command, fails=True).stderr
    assert "No random sample" in ann.get("/audit?show=estimates").text


def test_a_topic_left_unjudged_is_refused_until_it_is_dropped(cli, write, drawn):
    cli("add judgments", write_grades(write, [pair for pair in drawn if pair[0] == "x"]))
    for command in ("estimate", "export qrels --format sampled"):
        assert "1 topic not begun: y" in cli(command, fails=True).stderr
    cli("topics --drop y")
    assert "left out: y" in cli("estimate").stderr


def test_skipped_pairs_are_refused_until_they_are_graded(cli, write, drawn, client):
    ann = client("ann", "coordinator")
    ann.judge_all(grade, most=22)
    broken, hard = ann.next()
    ann.judge(broken, cannot_judge="garbled")
    assert ann.post("/api/later", json={"topic_id": hard[0], "doc_id": hard[1]}).status_code < 300
    for said in (cli("estimate", fails=True).stderr, ann.get("/audit?show=estimates").text):
        assert "1 pair marked “cannot judge”" in said
        assert "1 pair put off for later" in said
    cli("add judgments", write_grades(write, [broken, hard]))
    assert "Recall, summed over topics" in ann.get("/audit?show=estimates").text


def test_pairs_waiting_for_text_are_named(cli, write, drawn):
    cli("add documents", write("texts.jsonl", '{"id": "xd1", "text": "One"}\n'))
    assert "23 pairs waiting for text" in cli("estimate", fails=True).stderr


def test_model_labels_finish_a_sample_only_on_request(cli, write, drawn):
    cli("add judgments --model", write_grades(write, drawn))
    assert "unfinished" in cli("estimate", fails=True).stderr
    assert "Model labels fill" in cli("estimate --with-models").stderr


def test_a_withdrawn_sample_is_refused_until_it_is_restored(cli, finished):
    cli("pool --withdraw 1")
    assert "--restore 1" in cli("estimate", fails=True).stderr
    cli("pool --restore 1")
    assert cli("estimate --format json").stdout == finished


def test_a_later_run_outside_the_sample_needs_a_new_one(cli, write, finished):
    write_run(write, "late", [99, *range(1, 30)])
    cli("add runs late.run")
    result = cli("estimate --format json")
    assert result.stdout == finished
    assert "No estimate at 10 for late" in result.stderr

    cli(f"pool --strategy sample {DESIGN}")
    assert "step 2 is unfinished" in cli("estimate").stderr
    cli("add judgments", write_grades(write, pairs_of(cli("export pool").stdout)))
    assert "late" in cli("estimate").stdout


def test_the_page_shows_the_commands_figures_to_coordinators_alone(finished, client):
    recall = json.loads(finished)[-1]
    page = client("boss", "coordinator").get("/audit?show=estimates").text
    assert f"{recall['low']:.1%} to {recall['high']:.1%}" in page
    assert client("ann").get("/audit?show=estimates").status_code == 403


def test_a_larger_sample_takes_nothing_from_a_release(cli, write, finished, client):
    sampled = cli("export qrels --format sampled").stdout
    cli("release first")
    cli("pool --strategy sample --budget 20 --depth 2")
    assert cli("estimate --format json").stdout == finished
    assert cli("export qrels --format sampled").stdout == sampled
    cli("release second")

    cli("add judgments", write_grades(write, pairs_of(cli("export pool").stdout)))
    assert cli("estimate --format json").stdout != finished
    for change in ("pool --withdraw 1", "topics --drop y", "runs --withdraw two"):
        cli(change)
    for release in ("first", "second"):
        assert cli(f"estimate --release {release} --format json").stdout == finished
        assert cli(f"export qrels --release {release} --format sampled").stdout == sampled
    recall = json.loads(finished)[-1]
    page = client("boss", "coordinator").get("/audit?show=estimates&release=first").text
    assert f"{recall['low']:.1%} to {recall['high']:.1%}" in page


def test_a_release_has_no_estimates_from_a_sample_finished_later(cli, write, drawn):
    cli("add judgments", write_grades(write, [pair for pair in drawn if pair[0] == "x"]))
    cli("release early")
    cli("add judgments", write_grades(write, drawn))
    assert "was unfinished when" in cli("estimate --release early", fails=True).stderr
