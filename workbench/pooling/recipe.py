"""How a pool is to be extended, as a command or a form asks for it."""

from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates
from workbench.pooling.registry import strategy_named
from workbench.pooling.sample import SAMPLE


class Recipe(NamedTuple):
    strategy: str = "depth"
    budget: int = 0  # pairs in each topic's pool; with none, it is a plain depth pool
    depth: int = 0  # every run's top so many come first
    candidates: int = DEFAULT_CANDIDATES
    per_team: int | None = None
    seed: int | None = None  # of a sample; None for the campaign's

    @property
    def reach(self) -> int:
        """How much of each run is read."""
        return max(self.candidates, self.depth) if self.budget else self.depth

    def non_defaults(self) -> dict[str, object]:
        fields = zip(self._fields, self, Recipe(), strict=True)
        return {name: value for name, value, default in fields if value != default}

    def check(self) -> None:
        if self.strategy != SAMPLE:
            strategy_named(self.strategy)
            if self.seed is not None:
                raise WorkbenchError(
                    "only {sample} draws at random; leave out the seed", sample=SAMPLE
                )
        if not self.budget and self.strategy != "depth":
            raise WorkbenchError(
                "{strategy} needs a budget; give the pairs to judge in each topic, such as 50",
                strategy=self.strategy,
            )
        if not self.budget and not self.depth:
            raise WorkbenchError("nothing says how much to pool; give a depth or a budget")

    def remarks(self, candidates: Candidates) -> list[str]:
        """Where the budget and the candidates do not fit each other."""
        topics = candidates.topics.values()
        cut = sum(int((topic.best_rank <= self.depth).sum()) > self.budget for topic in topics)
        short = sum(len(topic) < self.budget for topic in topics)
        misfits = {
            f"The budget is too small for every run's top {self.depth}": cut,
            f"The runs' top {self.reach} hold fewer pairs than the budget": short,
        }
        return [
            f"{misfit} in {count:,} of {len(topics):,} topics."
            for misfit, count in misfits.items()
            if count
        ]
