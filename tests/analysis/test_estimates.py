from itertools import combinations

import numpy as np
import pytest

from tests.support.real_files import parse_qrels, parse_run
from workbench.analysis.estimates import JudgedSample
from workbench.analysis.replay.sample_replay import SampleReplayer
from workbench.errors import WorkbenchError
from workbench.pooling.sample import Sample, Stratum
from workbench.rankings import Qrels, Run
from workbench.usecases.file_source import FileSource

BELOW = "cdefghij"


def run(documents, name="run"):
    return Run.from_dict({"t": {doc: -rank for rank, doc in enumerate(documents)}}, name)


def judged(drawn, relevant):
    undrawn = [doc for doc in BELOW if doc not in drawn]
    sample = Sample([Stratum("t", 1, ["a", "b"], []), Stratum("t", 2, list(drawn), undrawn)], 10)
    grades = {doc: int(doc in relevant) for doc in "ab" + BELOW}
    return JudgedSample.of(sample, Qrels.from_dict({"t": grades}))


def test_a_sample_worked_by_hand():
    # Each of the four drawn stands for two. The undrawn g and h are relevant, which must not count.
    found = judged("cdef", relevant="acgh").estimates([run("abdgh")], cutoffs=[5])
    # The variance is 8² × (1 − 4/8) × (1/4) / 4 = 2, and one more relevant draw adds one undrawn.
    assert found.relevant.at(0) == pytest.approx([3, 2, 6])
    assert (found.judged, found.found) == (6, 2)
    (at,) = found.cutoffs
    assert at.precision.at(0) == pytest.approx([1 / 5, 1 / 5, 3 / 5])
    assert at.recall.value[0] == pytest.approx(1 / 3)


def test_the_interval_of_a_total():
    below = [f"d{number}" for number in range(1000)]
    sample = Sample([Stratum("t", 1, below[:100], below[100:])], 10)
    qrels = Qrels.from_dict({"t": {doc: int(n < 20) for n, doc in enumerate(below[:100])}})
    variance = 1000**2 * (1 - 0.1) * np.var([1] * 20 + [0] * 80, ddof=1) / 100
    shift = 1.96**2 / 2 * 9
    low, high = 200 - 1.96 * variance**0.5, 200 + shift + (1.96**2 * variance + shift**2) ** 0.5
    found = JudgedSample.of(sample, qrels).estimates([run(below[:10])])
    assert found.relevant.at(0) == pytest.approx([200, low, high], rel=1e-4)


def test_the_mean_over_every_possible_sample_is_the_truth():
    draws = [judged(drawn, "acgh").estimates([run("abc")]) for drawn in combinations(BELOW, 3)]
    assert np.mean([one.relevant.value for one in draws]) == pytest.approx(4)


def test_with_nothing_relevant_drawn_recall_is_unknown():
    found = judged("cd", relevant="").estimates([run("abcdefg")])
    assert found.cutoffs[0].recall.at(0) == [0, 0, 1]
    assert found.relevant.high[0] > 0


def test_a_run_gets_estimates_only_as_far_as_its_results_could_be_drawn():
    table = judged("cd", "a").estimates([run("abz", "late")], cutoffs=[2, 3]).table()
    assert [row[1] for row in table.rows] == ["relevant", "P@2", "SummedR@2"]
    assert "No estimate at 3 for late" in table.notes[-1]


def test_a_cutoff_below_the_sample_is_refused():
    with pytest.raises(WorkbenchError, match="only the top 10"):
        judged("cd", "a").estimates([run("ab")], cutoffs=[11])


def test_intervals_cover_the_truth_of_a_real_campaign(data):
    folder = data / "campaigns" / "robust03"
    qrels = parse_qrels((folder / "qrels.txt").read_text())
    hits = {}
    for tag, results in map(parse_run, (folder / "runs").iterdir()):
        hits[tag] = {
            (topic, doc): rank
            for topic, scores in results.items()
            for rank, doc in enumerate(sorted(scores, key=lambda d: (scores[d], d))[::-1][:100], 1)
            if qrels[topic].get(doc, 0) > 0
        }
    relevant = len(set().union(*hits.values()))
    truth = {("all", "relevant"): relevant}
    for tag, ranks in hits.items():
        for cutoff in (10, 100):
            count = sum(rank <= cutoff for rank in ranks.values())
            truth[tag, f"P@{cutoff}"] = count / cutoff / len(qrels)
            truth[tag, f"SummedR@{cutoff}"] = count / relevant

    sampler = SampleReplayer(FileSource(folder / "runs", folder / "qrels.txt").replayer()[0])
    assert {tuple(row[:2]): row[2] for row in sampler.truth.table().rows} == pytest.approx(truth)
    covered, errors = {}, []
    for seed in range(50):
        for tag, name, value, low, high in (
            sampler.estimates(sampler.draw(100, 5, seed)).table().rows
        ):
            covered.setdefault(name, []).append(low - 1e-9 <= truth[tag, name] <= high + 1e-9)
            errors += [abs(value - truth[tag, name])] * (name == "SummedR@100")
    assert min(map(np.mean, covered.values())) >= 0.9
    assert np.mean(errors) < 0.02
