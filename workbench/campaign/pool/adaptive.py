"""The steps that choose pairs while people judge."""

from workbench.campaign.contents import runs
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state.store import Store
from workbench.pooling.per_team import first_choices
from workbench.pooling.recipe import Recipe
from workbench.pooling.registry import STRATEGIES


def active_steps(store: Store) -> dict[int, Recipe]:
    return {
        step_id: Recipe.of_step(strategy, settings)
        for step_id, strategy, settings in store.rows(
            "SELECT id, strategy, settings FROM pool_steps WHERE NOT withdrawn"
        )
        if strategy in STRATEGIES and STRATEGIES[strategy].adaptive
    }


def candidate_ids(store: Store) -> set[str]:
    """Every document that they may choose."""
    doc_ids: set[str] = set()
    for recipe in active_steps(store).values():
        stored = first_choices(runs.listing(store), recipe.per_team)
        for _, documents in Tops(store, stored, recipe.reach).documents():
            doc_ids.update(documents)
    return doc_ids
