import numpy as np
import pytest
import pytrec_eval

from tests.support.invented_runs import campaign, run
from workbench.pooling.candidates import Candidates
from workbench.pooling.expected_ap import expected_ap
from workbench.pooling.learned import Learned


def test_ap_and_its_change_are_trec_evals():
    runs, grades = campaign(topics=1)
    topic = Candidates.of(runs).topics["t0"]
    relevant = [document for document in topic.documents if grades["t0"][document]]

    def trec_eval(documents):
        scorer = pytrec_eval.RelevanceEvaluator({"t0": dict.fromkeys(documents, 1)}, {"map"})
        return sorted(scorer.evaluate(each.to_dict())["t0"]["map"] for each in runs)

    extra = topic.documents[next(n for n, d in enumerate(topic.documents) if d not in relevant)]
    chances = np.isin(topic.documents, relevant).astype(float)
    ap, change = expected_ap(topic, chances, np.array([topic.numbers[extra]]))
    assert sorted(ap) == pytest.approx(trec_eval(relevant))
    assert sorted(ap + change[0]) == pytest.approx(trec_eval([*relevant, extra]))


@pytest.mark.parametrize(("good", "bad"), [("abcdef", "uvwxyz"), ("uvwxyz", "abcdef")])
def test_what_other_topics_show_about_a_run_carries_over(good, bad):
    topics = ["new", *(f"t{number}" for number in range(5))]
    runs = [run(**dict.fromkeys(topics, ids)) for ids in (good, bad)]
    pooled = {topic: dict.fromkeys(good, 1) | dict.fromkeys(bad, 0) for topic in topics[1:]}
    picks = Learned(Candidates.of(runs)).choose({"new": 2}, pooled)["new"]
    assert {pick.document for pick in picks} <= set(good)


def test_a_changed_grade_changes_the_chances_and_the_picks():
    learned = Learned(Candidates.of([run(t="abcdef"), run(t="uvwxyz")]), relevant_from=2)
    numbers, picks = learned.candidates.topics["t"].numbers, set()
    for grades, likelier, other in [((2, 2, 1, 1), "c", "w"), ((1, 1, 2, 2), "w", "c")]:
        pooled = {"t": dict(zip("abuv", grades, strict=True))}
        chances = learned.chances.given({"t": learned.state("t", pooled)})["t"]
        assert chances[numbers[likelier]] > chances[numbers[other]]
        picks.add(learned.choose({"t": 1}, pooled)["t"][0].document)
    assert picks == {"c", "w"}
