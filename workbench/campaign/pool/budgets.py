"""Making a step of the campaign's pool from a request."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from workbench.campaign.contents import documents, run_checks, runs
from workbench.campaign.pool import planning, pool_steps, reserves
from workbench.campaign.state.store import Store
from workbench.messages import Message, Remedy
from workbench.pooling.candidates import Candidates
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE
from workbench.pooling.selection import Pick, PoolState, Reserve, as_picks, depth_reason, select

_SAMPLE_IS_WHOLE = Message(
    "To stay random, a sample has its whole budget, whatever is in the pool already."
)


class TopicPool(NamedTuple):
    grades: dict[str, int | None]  # of the pairs that are pooled or judged
    size: int
    steps_begun: set[int]  # those with a graded pick


def topic_pools(store: Store) -> dict[str, TopicPool]:
    def read(topic_id: str) -> TopicPool:
        rows = store.rows(
            "SELECT doc_id, grade, pooled, (SELECT step_id FROM picks WHERE id = pick_id) "
            "FROM live_pairs WHERE topic_id = ? AND (pooled OR grade NOT NULL OR unjudgeable)",
            (topic_id,),
        )
        return TopicPool(
            {doc_id: grade for doc_id, grade, _, _ in rows},
            sum(row["pooled"] for row in rows),
            {step_id for _, grade, _, step_id in rows if grade is not None},
        )

    return store.cached_by_topic("topic pools", lambda ids: {id: read(id) for id in ids})


def pool_state(store: Store) -> PoolState:
    pools = topic_pools(store)
    grades = {topic_id: one.grades for topic_id, one in pools.items()}
    sizes = {topic_id: one.size for topic_id, one in pools.items()}
    return PoolState(grades, sizes, store.settings.scale.relevant_from)


def extend(store: Store, recipe: Recipe, dry_run: bool = False) -> pool_steps.Extension:
    return pool_steps.extend(store, step(store, recipe), dry_run=dry_run)


def step(store: Store, recipe: Recipe) -> pool_steps.Step:
    """A fixed strategy picks everything now. An adaptive one keeps most of it in reserve."""
    stored = planning.runs_to_pool(store, recipe.per_team)
    candidates = cache(partial(planning.candidates, store, stored, recipe.reach))
    if recipe.strategy == SAMPLE:
        seed = store.settings.seed if recipe.seed is None else recipe.seed
        recipe = replace(recipe, seed=seed, candidates=candidates().depth)
    chosen = select(recipe, lambda: runs.load(store, stored), candidates, lambda: pool_state(store))
    stray, misfits = run_checks.stray_topics(store), run_checks.misfits(store)
    picks = [pick for pick in chosen.picks if pick.topic_id not in stray]
    remarks = list(chosen.remarks)
    if recipe.is_adaptive:
        picks = [pick for one in chosen.reserves for pick in _first_picks(store, recipe, one)]
        remarks += _text_remarks(store, candidates())
    if recipe.strategy == SAMPLE and pool_steps.size(store):
        remarks.append(_SAMPLE_IS_WHOLE)
    names = [run.name for run in stored if run.name in misfits]
    remarks += [Message("Run {run}: {problem}.", run=name, problem=misfits[name]) for name in names]
    chosen = chosen._replace(picks=picks, remarks=remarks)
    return pool_steps.Step(recipe.strategy, recipe.settings(), from_runs=stored, **chosen._asdict())


def _first_picks(store: Store, recipe: Recipe, reserve: Reserve) -> list[Pick]:
    shallow = sum(reason == depth_reason(recipe.depth) for _, reason in reserve.choices)
    is_busy = store.value("SELECT 1 FROM pairs WHERE topic_id = ? AND missing", (reserve.topic_id,))
    count = shallow or (0 if is_busy else reserves.FEWEST_AHEAD)
    return as_picks(reserve.topic_id, reserve.choices[:count])


def _text_remarks(store: Store, candidates: Candidates) -> Sequence[str]:
    if not documents.count(store):
        return []
    doc_ids = set(chain.from_iterable(topic.documents for topic in candidates.topics.values()))
    if not (lacking := len(documents.unknown(store, doc_ids))):
        return []
    text = "No text for {lacking:,} of the {count:,} documents that it may choose; {remedy}."
    remedy = Remedy("add the pooled documents")
    return [Message(text, lacking=lacking, count=len(doc_ids), remedy=remedy)]
