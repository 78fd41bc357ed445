"""Does the disagreement matter? The order of the runs when other assessors' grades count."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analysis import grade_resampling, topic_sums
from workbench.analysis.grade_resampling import DrawSums, Resampled
from workbench.arrays import Values
from workbench.campaign.contents import people
from workbench.campaign.contents.blocks import Block, by_block
from workbench.campaign.qrels import resolve
from workbench.campaign.results import scores
from workbench.campaign.results.contested import Contested
from workbench.campaign.results.disputes import USUAL_MEASURE
from workbench.campaign.state.pair_judgments import judgments_in
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure


class Stability(NamedTuple):
    measure: Measure
    resampled: Resampled
    judged: int  # pairs in the qrels
    shared: int  # of those, graded by several assessors
    open: int  # of those, the ones whose grades differ with no decision standing
    notes: list[str]  # on the qrels and the measure

    @property
    def caveats(self) -> list[str]:
        caveat = Message(
            "Of the {judged:,} judged pairs, {single:,} have no second grade. They cannot vary "
            "here, though another assessor might have disagreed.",
            judged=self.judged,
            single=self.judged - self.shared,
        )
        return [caveat] if self.shared < self.judged else []


def of(store: Store, measure_name: str | None) -> Stability:
    """A decision stands in every draw, unless it is reopened."""
    measure = parse_measure(measure_name) if measure_name else USUAL_MEASURE

    def draw(block: Block) -> tuple[DrawSums, int, int, int]:
        (graded, qrels), contested = scorer.graded(block, measure), Contested.of(block)
        sums = DrawSums.of(graded, measure, contested.open_pairs(qrels), store.settings.seed)
        return sums, len(qrels), contested.shared, len(contested.open)

    with store.snapshot():
        notes = scores.require_scores(scores.evaluation(store)).method_notes([measure])
        scorer, kind = scores.scorer(store), tuple[DrawSums, int, int, int]
        drawn = by_block(scorer.blocks, ("draws", measure), scorer.version(measure), kind, draw)
        sums, judged, shared, varied = zip(*drawn, strict=True)
    resampled = grade_resampling.resampled(scorer.names, measure, sums)
    return Stability(measure, resampled, sum(judged), sum(shared), sum(varied), notes)


def scores_without(store: Store, measure: Measure, name: str) -> Values:
    """Each run's score as if this assessor were excluded. Decisions stand."""

    def regraded(block: Block) -> tuple[Values, int]:
        graded, qrels = scorer.graded(block, measure)
        others = {
            pair: replace(one, answers=[kept for kept in one.answers if kept.assessor != name])
            for pair, one in judgments_in(store, block.topics).items()
        }
        left = resolver.by_rule(others)
        originals = {(t, doc): (t, id) for t, doc, id in resolve.copies(store, block.topics)}
        grades = [left.get(originals.get(pair, pair), -1) for pair in qrels.pairs()]
        graded = replace(graded, grades=np.array(grades, np.int64))
        is_judged = graded.per_topic(graded.grades >= 0) > 0
        return topic_sums.terms(measure, graded)[:, is_judged].sum(axis=1), int(is_judged.sum())

    with store.snapshot():
        people.named(store, name)
        scorer, resolver = scores.scorer(store), resolve.Resolver(store)
        key, kind = ("without an assessor", measure, name), tuple[Values, int]
        found = by_block(scorer.blocks, key, scorer.version(measure), kind, regraded)
        sums, topics = zip(*found, strict=True)
    if not sum(topics):
        raise WorkbenchError("without {name!r}, no pair has a grade; choose another", name=name)
    return topic_sums.scores(measure, np.sum(sums, axis=0), sum(topics))
