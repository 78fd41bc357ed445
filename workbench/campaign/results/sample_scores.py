"""Giving the campaign's random sample to the measures that are inferred from one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.analysis.estimates import JudgedSample
from workbench.campaign.results import estimates
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.rankings import Qrels, Run
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.graded import SampleJoin
from workbench.scoring.join import Join
from workbench.scoring.method import Method


def finished_sample(store: Store, choice: QrelsChoice) -> JudgedSample | None:
    try:
        return estimates.latest_finished(store, choice)[0]
    except WorkbenchError:
        return None


def with_sample(
    found: Evaluation,
    judged: JudgedSample | None,
    runs: Sequence[Run],
    qrels: Qrels,
    method: Method,
) -> Evaluation:
    """`runs` and `qrels` are those that the evaluation was joined from."""
    if judged is None:
        return found
    sample = cache(partial(_join, judged, runs, qrels, method))
    return replace(found, graded=replace(found.graded, sample=sample))


def _join(judged: JudgedSample, runs: Sequence[Run], qrels: Qrels, method: Method) -> SampleJoin:
    by_topic = method.remaining(judged.qrels).to_dict()
    # A topic that was not sampled is one stratum, judged whole.
    whole = Qrels.from_dict({id: by_topic.get(id, own) for id, own in qrels.to_dict().items()})
    rows = judged.qrels.find(whole)
    strata = np.where(rows >= 0, judged.strata[rows], 0)
    graded_rows = np.where(whole.grades >= 0, qrels.find(whole), -1)
    return SampleJoin(Join.of(runs, whole), strata, graded_rows)
