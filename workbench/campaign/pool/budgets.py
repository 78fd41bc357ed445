"""Making a step of the campaign's pool from a request."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from workbench.campaign.contents import documents, run_checks
from workbench.campaign.pool import planning, pool_steps, reserves
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state.store import Store
from workbench.messages import Message, Remedy
from workbench.pooling.candidates import Candidates, topic_groups
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE
from workbench.pooling.selection import Pick, PoolState, Reserve, as_picks, depth_reason, select
from workbench.tracking import tracked

_SAMPLE_IS_WHOLE = Message(
    "To stay random, a sample has its whole budget, whatever is in the pool already."
)


def pool_state(store: Store, topic_ids: Iterable[str]) -> PoolState:
    grades, sizes = defaultdict[str, dict[str, int | None]](dict), Counter[str]()
    for topic_id, doc_id, grade, is_pooled in store.execute(
        "SELECT topic_id, doc_id, grade, pooled FROM live_pairs "
        "WHERE topic_id IN (SELECT value FROM json_each(?)) "
        "AND (pooled OR grade NOT NULL OR unjudgeable)",
        (json.dumps(list(topic_ids)),),
    ):
        grades[topic_id][doc_id] = grade
        sizes[topic_id] += is_pooled
    return PoolState(dict(grades), sizes, store.settings.scale.relevant_from)


def extend(store: Store, recipe: Recipe, dry_run: bool = False) -> pool_steps.Extension:
    return pool_steps.extend(store, step(store, recipe), dry_run=dry_run)


def step(store: Store, recipe: Recipe) -> pool_steps.Step:
    """A fixed strategy picks everything now. An adaptive one keeps most of it in reserve."""
    stored = planning.runs_to_pool(store, recipe.per_team)
    stray, misfits = run_checks.stray_topics(store), run_checks.misfits(store)
    tops, doc_ids = Tops(store, stored, recipe.reach), set[str]()

    def groups() -> Iterator[Candidates]:
        for candidates in map(tops.candidates, tracked(tops.groups())):
            if recipe.is_adaptive:
                doc_ids.update(*(topic.documents for topic in candidates.topics.values()))
            yield candidates

    if recipe.strategy == SAMPLE and recipe.seed is None:
        recipe = replace(recipe, seed=store.settings.seed)
    # A depth pool takes dropped topics too, so that they are pooled if they come back.
    pieces = map(tops.pieces, tracked(topic_groups(tops.topic_ids, len(stored), recipe.reach)))
    chosen = select(recipe, pieces, groups, partial(pool_state, store))
    if recipe.strategy == SAMPLE:
        recipe = replace(recipe, candidates=chosen.reach)
    picks = [pick for pick in chosen.picks if pick.topic_id not in stray]
    remarks = list(chosen.remarks)
    if recipe.is_adaptive:
        picks = [pick for one in chosen.reserves for pick in _first_picks(store, recipe, one)]
        remarks += _text_remarks(store, doc_ids)
    if recipe.strategy == SAMPLE and pool_steps.size(store):
        remarks.append(_SAMPLE_IS_WHOLE)
    names = [run.name for run in stored if run.name in misfits]
    remarks += [Message("Run {run}: {problem}.", run=name, problem=misfits[name]) for name in names]
    return pool_steps.Step(
        recipe.strategy,
        recipe.settings(),
        picks,
        chosen.results_in,
        chosen.reserves,
        remarks,
        stored,
    )


def _first_picks(store: Store, recipe: Recipe, reserve: Reserve) -> list[Pick]:
    shallow = sum(reason == depth_reason(recipe.depth) for _, reason in reserve.choices)
    is_busy = store.value("SELECT 1 FROM pairs WHERE topic_id = ? AND missing", (reserve.topic_id,))
    count = shallow or (0 if is_busy else reserves.FEWEST_AHEAD)
    return as_picks(reserve.topic_id, reserve.choices[:count])


def _text_remarks(store: Store, doc_ids: set[str]) -> Sequence[str]:
    if not documents.count(store) or not (lacking := len(documents.unknown(store, doc_ids))):
        return []
    text = "No text for {lacking:,} of the {count:,} documents that it may choose; {remedy}."
    remedy = Remedy("add the pooled documents")
    return [Message(text, lacking=lacking, count=len(doc_ids), remedy=remedy)]
