import numpy as np
import pytest
import pytrec_eval
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression

from tests.support.invented_runs import campaign, run
from workbench.pooling.candidates import Candidates
from workbench.pooling.expected_ap import expected_ap
from workbench.pooling.learned import Learned
from workbench.pooling.regression import Examples, fit


def test_the_fit_is_scikit_learns_on_the_written_out_problem():
    random = np.random.default_rng(1)
    topics = [
        Examples(
            shared=random.normal(size=(rows, 3)),
            own=random.normal(size=(rows, 8)),
            offset=np.zeros(rows),
            target=random.integers(2, size=rows).astype(float),
            importance=random.uniform(1, 2, rows),
        )
        for rows in (1, 5, 40)
    ]
    shared, own, _, target, importance = zip(*topics, strict=True)
    expected = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1000).fit(
        np.hstack([np.vstack(shared), block_diag(*own)]),
        np.concatenate(target),
        np.concatenate(importance),
    )
    weights, own_weights = fit(topics)
    assert np.concatenate([weights, *own_weights]) == pytest.approx(expected.coef_[0], abs=0.01)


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
