"""Runs that the pool's steps would have taken, had they been there in time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.campaign.contents import runs
from workbench.campaign.state.store import Store
from workbench.pooling.per_team import first_choices
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE
from workbench.requests import LARGEST

_BUDGET_FOR_A_RUN = 10  # enough for the run's top ten


class Unpooled(NamedTuple):
    runs: list[str]
    remedy: Recipe  # the step to take next


class _Step(NamedTuple):
    id: int
    recipe: Recipe
    digests: set[str]  # by which a run that is sent again unchanged stays pooled

    def covers(self, other: Recipe) -> bool:
        """Whether a run that took part here has had what the other step would have given it."""
        return bool(other.budget) or (not self.recipe.budget and self.recipe.depth >= other.depth)


def find(store: Store) -> Unpooled | None:
    stored, steps = runs.listing(store), list(_steps_from_runs(store))
    if not steps:
        return _after_pool_files(store, stored)
    lacking = [
        (step.recipe, names)
        for step in steps
        if (names := _lacking(step, steps, stored)) and not _will_take_them(store, step.id)
    ]
    if not lacking:
        return None
    # The deepest depth pool comes first, since it may settle the other steps too.
    recipe, names = max(lacking, key=lambda one: (not one[0].budget, one[0].budget, one[0].depth))
    if recipe.budget and recipe.strategy != SAMPLE:
        budget = max(step.recipe.budget for step in steps if step.recipe.strategy != SAMPLE)
        recipe = replace(recipe, budget=min(budget + _BUDGET_FOR_A_RUN * len(names), LARGEST))
    return Unpooled(sorted({name for _, some in lacking for name in some}), recipe)


def note_joining(store: Store, step_id: int, stored: Iterable[runs.StoredRun]) -> None:
    """Record that an adaptive step now chooses from these runs, if they are in time."""
    with store.batch():
        if _will_take_them(store, step_id):
            held = store.value("SELECT run_digests FROM pool_steps WHERE id = ?", (step_id,))
            digests = sorted({*json.loads(held), *(run.digest for run in stored)})
            sql = "UPDATE pool_steps SET run_digests = ? WHERE id = ?"
            store.execute(sql, (json.dumps(digests), step_id))


def _after_pool_files(store: Store, stored: Sequence[runs.StoredRun]) -> Unpooled | None:
    """A pool file names no runs, so it is taken to come from those that the campaign had then."""
    sql = "SELECT max(created_at) FROM pool_steps WHERE strategy = 'file' AND NOT withdrawn"
    pooled_at = store.value(sql) or 0
    if all(run.added_at > pooled_at for run in runs.listing(store, with_withdrawn=True)):
        return None
    late = sorted(run.name for run in stored if run.added_at > pooled_at)
    return Unpooled(late, Recipe(depth=_BUDGET_FOR_A_RUN)) if late else None


def _steps_from_runs(store: Store) -> Iterator[_Step]:
    for step_id, strategy, settings, digests in store.rows(
        "SELECT id, strategy, settings, run_digests FROM pool_steps "
        "WHERE NOT withdrawn AND run_digests != '[]' "
        "AND id IN (SELECT step_id FROM picks UNION SELECT step_id FROM unspent)"
    ):
        yield _Step(step_id, Recipe.of_step(strategy, settings), set(json.loads(digests)))


def _lacking(step: _Step, steps: Sequence[_Step], stored: Sequence[runs.StoredRun]) -> list[str]:
    pooled = set().union(*(other.digests for other in steps if other.covers(step.recipe)))
    chosen = first_choices(stored, step.recipe.per_team)
    return [run.name for run in chosen if run.digest not in pooled]


def _will_take_them(store: Store, step_id: int) -> bool:
    """An adaptive step takes in a late run by itself while every topic has budget left."""
    ((unspent, reserved),) = store.rows(
        "SELECT (SELECT count(*) FROM unspent WHERE step_id = :step), count(*) FROM reserves "
        "JOIN topics ON topics.id = topic_id WHERE step_id = :step AND NOT dropped",
        {"step": step_id},
    )
    return bool(reserved and unspent == reserved)
