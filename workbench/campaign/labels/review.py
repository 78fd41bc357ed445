"""How one model's labels compare with people's grades, and pooling pairs to find out more."""

import json
from collections import Counter, defaultdict
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

import numpy as np

from workbench.agreement.confusion import Confusion
from workbench.arrays import summed
from workbench.campaign.contents import people
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.labels.requests import VERDICT_DEPTH, Check
from workbench.campaign.pool import forecasts, pool_steps
from workbench.campaign.results import scores
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.forecasting.reports import VerdictRequest
from workbench.labelling.favouritism import Checked, RunBias, run_biases
from workbench.pooling.selection import Pick
from workbench.rankings import Qrels
from workbench.records import Pair
from workbench.seeded import draw

_CHECK_TIER = -1  # ahead of the rest of the pool


class Disagreement(NamedTuple):
    topic_id: str
    doc_id: str
    own: int
    other: int


class Review(NamedTuple):
    labels: int
    confusion: Confusion  # the model's labels by row, and people's grades by column
    biases: list[RunBias]
    disagreements: list[Disagreement]  # the widest first


class _Compared(NamedTuple):
    """One block's part of a review."""

    labels: int
    both: dict[tuple[int, int], int]
    checked: Checked
    disagreements: list[Disagreement]


def of(store: Store, name: str, other_model: str | None = None) -> Review:
    """The disagreements are with people, or with that model."""

    def compare(block: Block) -> _Compared:
        (graded, qrels), own = scorer.graded(block), _labels(block, name)
        label = np.append(own.grades, -1)[own.find(qrels)]
        both = np.column_stack([label, qrels.grades])[label >= 0]
        hits = graded.join.top(VERDICT_DEPTH).hits
        returned = np.zeros((len(scorer.names), len(qrels)), np.bool_)
        returned[hits.ranking // hits.shape[1], hits.row] = True
        kept = returned.any(axis=0) & (label >= 0)
        return _Compared(
            len(own),
            Counter(map(tuple, both.tolist())),
            Checked(qrels.topic_index()[kept], label[kept], qrels.grades[kept], returned[:, kept]),
            _disagreements(own, _labels(block, other_model) if other_model else qrels),
        )

    with store.snapshot():
        for model in filter(None, (name, other_model)):
            _require_model(store, model)
        scorer, key = scores.scorer(store), ("review", name, other_model)
        blocks = by_block(scorer.blocks, key, scorer.version(), _Compared, compare)
        labels, both, checked, differing = zip(*blocks, strict=True)
    return Review(
        sum(labels),
        Confusion.of(summed(both), store.settings.scale.values),
        run_biases(scorer.names, checked),
        sorted(chain(*differing), key=lambda one: -abs(one.own - one.other)),
    )


def reason(store: Store, name: str, pair: Pair) -> str:
    sql = (
        "SELECT note FROM standing_judgments WHERE topic_id = ? AND doc_id = ? AND +assessor = ? "
        "AND grade NOT NULL ORDER BY round DESC"
    )
    return store.value(sql, (*pair, name)) or ""


def models(store: Store) -> list[str]:
    return [person.name for person in people.everyone(store) if person.is_model]


def _require_model(store: Store, name: str) -> None:
    if name not in models(store):
        raise NotFoundError("there is no model {name!r}; check its name", name=name)


def _labels(block: Block, name: str) -> Qrels:
    labels: dict[str, dict[str, int]] = defaultdict(dict)
    for topic_id, doc_id, grade in block.store.execute(
        "SELECT topic_id, doc_id, grade FROM standing_judgments WHERE assessor = ? "
        "AND topic_id IN (SELECT value FROM json_each(?)) AND grade NOT NULL "
        "ORDER BY topic_id, doc_id, round",
        (name, json.dumps(block.topics)),
    ):
        labels[topic_id][doc_id] = grade
    return Qrels.from_dict(labels)


def _disagreements(own: Qrels, others: Qrels) -> list[Disagreement]:
    other = np.append(others.grades, -1)[others.find(own)]
    differs = (other >= 0) & (other != own.grades)
    rows = zip(
        own.where(differs).pairs(),
        own.grades[differs].tolist(),
        other[differs].tolist(),
        strict=True,
    )
    return [Disagreement(*pair, *grades) for pair, *grades in rows]


def pool_check(store: Store, name: str, check: Check) -> pool_steps.Extension:
    """Asking again before they are judged chooses the same pairs, and so changes nothing."""
    _require_model(store, name)
    count = check.count
    chosen = _at_random(store, name, count) if check.by == "random" else _most_needed(store, count)
    if not chosen:
        raise WorkbenchError("there is nothing left for people to check; label more pairs first")
    by_topic = defaultdict(list)
    for topic_id, doc_id in sorted(chosen):
        by_topic[topic_id].append(doc_id)
    reason = "to check a model's labels"
    picks = [Pick(id, doc_ids, reason, _CHECK_TIER) for id, doc_ids in by_topic.items()]
    step = pool_steps.Step("check", {"model": name, "by": check.by}, picks)
    return pool_steps.extend(store, step)


def _at_random(store: Store, name: str, count: int) -> list[Pair]:
    sql = (
        "SELECT topic_id, doc_id FROM pairs WHERE topic_id > ? AND topic_id <= ? "
        "AND grade IS NULL AND NOT waiting AND NOT unjudgeable"
    )

    def unjudged(block: Block) -> set[Pair]:
        rows = store.execute(sql, (block.after, block.last))
        return set(_labels(block, name).pairs()).intersection(map(tuple, rows))

    pairs, seed = chain.from_iterable(map(unjudged, Blocks(store).all())), store.settings.seed
    return nsmallest(count, pairs, key=lambda pair: draw(seed, "check", *pair))


def _most_needed(store: Store, count: int) -> list[Pair]:
    """To settle the order of all the runs, by the measure that a verdict uses by default."""
    measure = VerdictRequest().parsed_measure
    ranked = forecasts.lazily(store, forecasts.active_runs(store))
    return forecasts.outlook(store, ranked, measure).forecast.to_judge(count)
