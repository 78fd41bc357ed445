import json

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import kendalltau

from scripts.benchmarks import pooling, sampling
from tests.support.real_files import parse_qrels, parse_run
from workbench.analysis.audit.figures import Audit, AuditRequest
from workbench.formats.qrels.reader import read_qrels
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.usecases.file_source import FileSource


@pytest.fixture
def audit(cli, write):
    """`audit({run: documents}, relevant, judged)` audits one topic; each letter is a document."""

    def run(runs, relevant, judged, options=""):
        for name, documents in runs.items():
            lines = (f"t Q0 {doc} {r} {-r} {name}\n" for r, doc in enumerate(documents, 1))
            write(f"runs/{name}", "".join(lines))
        write("qrels", "".join(f"t 0 {doc} {int(doc in relevant)}\n" for doc in judged))
        return json.loads(cli(f"audit runs --qrels qrels --format json {options}").stdout)

    return run


def levels(findings):
    return {row["check"]: row["level"] for row in findings}


def test_the_lower_bound_worked_by_hand(audit):
    # Seven are found once and one twice: 2/3 × 7 × 6 / (2 × 2) = 7 more, of which z is known.
    runs = {"p": "abc", "q": "ade", "r": "fgh"}
    (topic,) = audit(runs, "abcdefghz", "abcdefghz", "--show topics")
    assert (topic["relevant"], topic["missing_at_least"], topic["flag"]) == (9, 6, "too dense")
    assert "at most about 60%" in audit(runs, "abcdefghz", "abcdefghz")[2]["answer"]


def test_a_bound_of_zero_is_no_reason_to_call_a_pool_complete(audit):
    runs = dict.fromkeys("pqr", "abcdefghijklz")
    _, _, completeness, *_ = audit(runs, "abc", "abcdefghijkl")
    assert completeness["level"] == "warning"
    assert completeness["answer"].startswith("Unknown. It found 3. The lower bound")


def test_runs_of_one_team_count_once(audit, write):
    write("teams.tsv", "run\tteam\np\tus\nq\tus\nr\tthem\n")
    given = ({"p": "abc", "q": "ade", "r": "fgh"}, "abcdefgh", "abcdefgh")
    teams = audit(*given, "--teams teams.tsv --show teams")
    assert {row["team"]: row["unique_relevant"] for row in teams} == {"us": 5, "them": 3}
    assert audit(*given, "--teams teams.tsv --show topics")[0]["missing_at_least"] is None


def test_a_find_below_the_pool_does_not_share_the_credit(audit):
    teams = audit({"p": "ax", "q": "bya"}, "ab", "ab", "--show teams")
    assert [row["unique_relevant"] for row in teams] == [1, 1]


@pytest.mark.parametrize(
    ("relevant", "flag"),
    [("", "none relevant"), ("ab", "too few"), ("abc", ""), ("abcd", "too dense")],
)
def test_topics_are_flagged(audit, relevant, flag):
    assert audit({"p": "abcdefghi"}, relevant, "abcdefghi", "--show topics")[0]["flag"] == flag


def test_sound_qrels_pass_and_each_fault_changes_the_verdict(audit, write):
    runs = {"p": "abcdefghi", "q": "dabcefghi", "r": "deabcfghi"}
    write("teams.tsv", "run\tteam\np\tus\nq\tyou\nr\tthem\n")
    assert set(levels(audit(runs, "abc", "abcdefghi", "--teams teams.tsv")).values()) == {"good"}

    thin = levels(audit(runs | {"s": "ihgfedcxyabz"}, "abc", "abcdefghi"))
    assert (thin["runs"], thin["verdict"]) == ("warning", "warning")

    unfair = levels(audit(runs | {"s": "wxyzabc"}, "abcwxyz", "abcdefghijklmnopqrstuwxyz"))
    assert (unfair["fairness"], unfair["verdict"]) == ("problem", "problem")


def test_with_no_teams_given_the_qrels_are_not_called_fair(audit, write):
    given = ({"p": "axyz", "q": "aywx", "r": "xwzb", "s": "wzxb"}, "ab", "abwxyz")
    write("teams.tsv", "run\tteam\np\tus\nq\tus\nr\tthem\ns\tthem\n")
    assert levels(audit(*given, "--teams teams.tsv"))["fairness"] == "problem"
    assert levels(audit(*given))["fairness"] == "warning"


def test_qrels_that_judge_none_of_the_results_are_refused(cli, write):
    write("run", "t Q0 a 1 1 p\n")
    write("qrels", "t 0 A 1\n")
    assert "write document ids alike" in cli("audit run --qrels qrels", fails=True).stderr


def test_leaving_teams_out_agrees_with_trec_eval_and_scipy(cli, data):
    folder = data / "campaigns" / "clef-ehealth2016"
    qrels = parse_qrels((folder / "qrels.txt").read_text())
    team_of = dict(line.split("\t") for line in (folder / "teams.tsv").read_text().splitlines()[1:])
    runs = [(team_of[path.stem], parse_run(path)[1]) for path in (folder / "runs").iterdir()]
    finders = {}
    for team, run in runs:
        for topic, scores in run.items():
            for doc in sorted(scores, key=lambda doc: (scores[doc], doc))[::-1][:100]:
                finders.setdefault((topic, doc), set()).add(team)

    def scores_by(grades):
        evaluator = pytrec_eval.RelevanceEvaluator(grades, {"map"})
        results = (evaluator.evaluate(run).values() for _, run in runs)
        return [sum(one["map"] for one in result) / len(qrels) for result in results]

    files = [folder / "runs", "--qrels", folder / "qrels.txt", "--teams", folder / "teams.tsv"]
    rows = json.loads(cli("audit --depth 100 --show teams --format json", *files).stdout)
    official = scores_by(qrels)
    assert len(rows) == 6
    for row in rows[:3]:
        kept = {
            topic: {d: g for d, g in grades.items() if finders.get((topic, d)) != {row["team"]}}
            for topic, grades in qrels.items()
        }
        without = scores_by(kept)
        run = min(range(len(runs)), key=lambda index: abs(official[index] - row["score"]))
        assert row["score_without"] == pytest.approx(without[run], abs=1e-4)
        assert row["rank_without"] == 1 + sum(score > without[run] for score in without)
        assert row["tau"] == pytest.approx(kendalltau(official, without).statistic)


@pytest.mark.parametrize("name", ["dl19-passage", "robust03"])
def test_a_shallow_pool_of_a_real_campaign(data, name):
    _, _, bound, missed, _, relevant_next, _, deeper = sampling.audit(pooling.read(data, name), 5)
    assert 0 < bound < missed
    assert relevant_next > 2 * deeper


def test_qrels_that_hold_every_relevant_document_show_none_missing():
    chance = np.random.default_rng(0)
    worth = chance.normal(size=(40, 300))

    def by_topic(values):
        return {f"t{t}": {f"d{d}": v for d, v in enumerate(row)} for t, row in enumerate(values)}

    qrels = Qrels.from_dict(by_topic((worth > 1.3).astype(int)))
    runs = [
        Run.from_dict(by_topic(worth + chance.normal(size=worth.shape)), name).top(20)
        for name in "pqrst"
    ]
    teams = {run.name: run.name for run in runs}
    graded = Graded(Join.of(runs, qrels), qrels.grades)
    assert Audit.of(lambda: [graded], teams, list, AuditRequest()).missing == 0


def test_the_depth_of_an_official_pool_is_told_from_its_qrels(data):
    folder = data / "campaigns" / "dl19-passage"
    qrels = read_qrels(folder / "qrels.txt")
    assert (
        FileSource(folder / "runs", qrels, folder / "teams.tsv")
        .audit(AuditRequest(relevant_from=2))
        .depth
        == 10
    )
