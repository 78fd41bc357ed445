"""The request to build or extend a pool."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from workbench.errors import RequestError, WorkbenchError
from workbench.messages import Message
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates
from workbench.pooling.registry import STRATEGIES, strategy_named
from workbench.pooling.sample import SAMPLE, Sample, draw_sample
from workbench.pooling.strategy import Strategy
from workbench.requests import LARGEST, Count, Request, Seed, option, options_of

PER_TEAM = (Message("Use at most N runs of each team, by the team's priority."), "N")


@dataclass(frozen=True)
class Recipe(Request):
    """With no budget, it asks for a plain depth pool."""

    strategy: str = option(
        "depth",
        Message("How to spend the budget: {names}.", names=", ".join([*STRATEGIES, SAMPLE])),
        "S",
    )
    budget: Count = option(
        0, "Bring each topic's pool up to N pairs, counting those in it and the depth.", "N"
    )
    depth: Count = option(0, "Take every run's top K.", "K")
    candidates: Count = option(
        DEFAULT_CANDIDATES, "Spend the budget within every run's top N.", "N"
    )
    per_team: Count | None = option(None, *PER_TEAM)
    seed: Seed | None = option(None, "For a sample.  [default: the campaign's, else 0]", "N")

    def check(self) -> None:
        if self.strategy != SAMPLE:
            strategy_named(self.strategy)
            if self.seed is not None:
                raise WorkbenchError("only a sample is drawn at random; leave out the seed")
        if self.budget:
            return
        if self.strategy != "depth":
            raise WorkbenchError(
                "{strategy} needs a budget; give the pairs to judge in each topic, such as 50",
                strategy=self.strategy,
            )
        if not self.depth:
            raise RequestError("say how much to pool, such as a depth of 10 or a budget of 50")
        if self.candidates != DEFAULT_CANDIDATES:
            raise RequestError("the candidates are what a budget is spent on; give a budget too")

    @classmethod
    def of_step(cls, strategy: str, settings: str) -> "Recipe":
        """From a stored step, less its seed. Old steps may hold numbers past today's limits."""
        stored = json.loads(settings) | {"seed": None}
        return cls(strategy, **{name: min(n, LARGEST) for name, n in stored.items() if n})

    def settings(self) -> dict[str, int | None]:
        """As a step stores them."""
        if not self.budget:
            return {"depth": self.depth, "per_team": self.per_team}
        return {name: value for name, value in asdict(self).items() if name != "strategy"}

    def non_defaults(self) -> dict[str, object]:
        values = ((one, getattr(self, one.field)) for one in options_of(Recipe))
        return {one.name: value for one, value in values if value != one.default}

    @property
    def reach(self) -> int:
        """How much of each run is read."""
        return max(self.candidates, self.depth) if self.budget else self.depth

    @property
    def is_adaptive(self) -> bool:
        return self.strategy != SAMPLE and STRATEGIES[self.strategy].adaptive

    def set_up(self, candidates: Candidates, relevant_from: int) -> Strategy:
        return STRATEGIES[self.strategy](candidates, relevant_from=relevant_from, depth=self.depth)

    def draw(self, groups: Iterable[Candidates]) -> Sample:
        return draw_sample(groups, self.budget, self.depth, self.seed or 0)
