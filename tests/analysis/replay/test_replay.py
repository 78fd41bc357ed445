import json
from pathlib import Path

import pytest
import pytrec_eval
from scipy.stats import kendalltau

from tests.support.invented_runs import campaign, run
from workbench.analysis.replay.cost import JudgmentsNeeded, cost, drops_when_left_out
from workbench.analysis.replay.replayer import Replayer
from workbench.pooling.registry import STRATEGIES
from workbench.rankings import Qrels
from workbench.usecases.file_source import FileSource


@pytest.fixture
def files(write):
    for name, documents in {"one": "abc", "two": "xyz", "three": "ayq"}.items():
        lines = [f"1 Q0 {d} {rank} {9 - rank} {name}\n" for rank, d in enumerate(documents, 1)]
        write(f"runs/{name}", "".join(lines) + f"2 Q0 a 1 1 {name}\n")
    write("qrels", "1 0 a 1\n1 0 b 0\n1 0 x 2\n1 0 z 2\n1 0 unreturned 2\n")
    write("teams.tsv", "run\tteam\none\tA\nthree\tA\ntwo\tB\n")
    return "replay runs --qrels qrels"


def test_the_table_and_the_trace(cli, files):
    result = cli(f"{files} --budget 2 --trace trace --format json")
    # AP is 1/2 for each run after a and x, so no order can be compared.
    assert json.loads(result.stdout) == [
        {"budget": 2, "judgments": 2, "relevant": 2, "share_found": 2 / 3, "tau": None}
    ]
    assert Path("trace").read_text() == "1\ta\n1\tx\n"
    assert "the qrels lack them: 1" in result.stderr


def test_a_budget_beyond_the_candidates_reaches_the_truth(cli, files):
    result = cli(f"{files} --strategy learned --budget 999999 --relevant-from 2 --format json")
    last = json.loads(result.stdout)[-1]
    assert last == {"budget": 7, "judgments": 7, "relevant": 2, "share_found": 1, "tau": 1}


def test_no_relevant_candidate(cli, files):
    result = cli(f"{files} --strategy learned --budget 4 --relevant-from 3 --format tsv")
    assert result.stdout.splitlines()[1] == "4\t4\t0\t\t"


def test_fairness_leaves_each_team_out(cli, files):
    result = cli(f"{files} --budget 9 --teams teams.tsv --fairness --format tsv")
    # Without its own x and z, B's run falls from first to last. Without a, A's stay joint second.
    assert result.stdout == "team\tworst_drop_at_9\nA\t0\nB\t2\n"


def test_topic_ids_that_do_not_meet(cli, files, write):
    write("qrels", "MB1 0 a 1\n")
    assert "no topic id is in both" in cli(f"{files} --budget 2", fails=True).stderr


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_smaller_budget_is_a_prefix_and_unasked_grades_play_no_part(name):
    runs, grades = campaign()
    longer = Replayer(runs, Qrels.from_dict(grades)).play(STRATEGIES[name], 20).trace
    asked = set(longer)
    flipped = {
        topic: {d: grade if (topic, d) in asked else 2 - grade for d, grade in known.items()}
        for topic, known in grades.items()
    }
    shorter = Replayer(runs, Qrels.from_dict(flipped)).play(STRATEGIES[name], 13).trace
    for topic in grades:
        assert [d for t, d in shorter if t == topic] == [d for t, d in longer if t == topic][:13]


def test_tau_is_scipys_over_trec_evals_mean_ap():
    runs, grades = campaign(runs=12)
    played = Replayer(runs, Qrels.from_dict(grades)).play(STRATEGIES["rrf"], 5)

    def mean_ap(pairs):
        qrels = {topic: {d: grades[t][d] for t, d in pairs if t == topic} for topic in grades}
        scorer = pytrec_eval.RelevanceEvaluator(qrels, {"map"})
        return [sum(t["map"] for t in scorer.evaluate(each.to_dict()).values()) for each in runs]

    truth = mean_ap({pair for each in runs for pair in each.pairs()})
    assert played.tau(5) == pytest.approx(kendalltau(mean_ap(played.trace), truth).statistic)
    assert played.tau(5) < 1


def test_a_figure_never_reached_counts_as_one_step_more():
    runs = [run("one", t="abcdefgh"), run("two", t="stuvwxyz")]
    played = Replayer(runs, Qrels.from_dict({"t": {"z": 1}})).play(STRATEGIES["depth"], 10)
    assert JudgmentsNeeded.of(played, 10) == (15, 15)


def test_cost_is_a_geometric_mean():
    assert cost([JudgmentsNeeded(10, 40)], [JudgmentsNeeded(40, 40)]) == pytest.approx(0.5)


@pytest.fixture(scope="module")
def dl19(data):
    folder = data / "campaigns" / "dl19-passage"
    files = [folder / "runs"], folder / "qrels.txt", folder / "teams.tsv"
    return FileSource(*files).replayer(relevant_from=2)


@pytest.mark.parametrize(
    ("name", "found"),
    [("depth", 150), ("rbp", 145), ("rrf", 115), ("mtf", 115), ("maxmean", 100), ("hedge", 100)],
)
def test_baselines_match_a_separate_implementation(dl19, name, found):
    assert JudgmentsNeeded.of(dl19[0].play(STRATEGIES[name], 160), 160).found == pytest.approx(
        found, abs=5
    )


def test_learned_is_cheaper_than_depth_and_as_fair(dl19):
    replayer, teams = dl19
    kinds = STRATEGIES["learned"], STRATEGIES["depth"]
    learned, depth = (JudgmentsNeeded.of(replayer.play(kind, 300)) for kind in kinds)
    assert cost([learned], [depth]) < 0.62
    learned, depth = (drops_when_left_out(replayer, kind, teams, [50]).values() for kind in kinds)
    assert sum(drop for (drop,) in learned) <= sum(drop for (drop,) in depth)
