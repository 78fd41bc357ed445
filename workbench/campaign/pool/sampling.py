"""Drawing a random sample as a step of the pool."""

from workbench.campaign.pool import planning, pool_steps
from workbench.campaign.state.store import Store
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE, Stratum, draw_sample

_ON_TOP = "To stay random, a sample has its whole budget, whatever is in the pool already."


def step(store: Store, recipe: Recipe) -> pool_steps.Step:
    seed = store.settings.seed if recipe.seed is None else recipe.seed
    stored = planning.runs_to_pool(store, recipe.per_team)
    candidates = planning.candidates(store, stored, recipe.reach)
    sample = draw_sample(candidates, recipe.budget, recipe.depth, seed)
    settings = recipe._replace(seed=seed, candidates=sample.candidates)._asdict()
    del settings["strategy"]
    remarks = [*sample.remarks, _ON_TOP] if pool_steps.size(store) else sample.remarks
    return pool_steps.Step(
        SAMPLE, settings, list(map(_pick, sample.strata)), remarks=remarks, from_runs=stored
    )


def _pick(stratum: Stratum) -> pool_steps.Pick:
    # All strata share a tier, so that assessors meet them mixed and cannot tell which is which.
    how = f"with probability {stratum.probability:.3g}" if stratum.undrawn else "whole"
    return pool_steps.Pick(
        stratum.topic,
        stratum.drawn,
        f"sample, stratum {stratum.number}, drawn {how}",
        stratum=stratum.number,
        probability=stratum.probability,
        undrawn=stratum.undrawn,
    )
