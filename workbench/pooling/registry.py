"""Every strategy by name, for commands, forms, docs and errors."""

from workbench.errors import WorkbenchError
from workbench.pooling import published
from workbench.pooling.learned import Learned
from workbench.pooling.sample import SAMPLE
from workbench.pooling.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {
    strategy.name: strategy
    for strategy in (
        published.Depth,
        published.RankBiased,
        published.ReciprocalRank,
        published.MoveToFront,
        published.MaxMean,
        published.Hedge,
        Learned,
    )
}


def strategy_named(name: str) -> type[Strategy]:
    if name not in STRATEGIES:
        text = "there is no strategy {name!r}; choose from {choices}"
        raise WorkbenchError(text, name=name, choices=", ".join([*STRATEGIES, SAMPLE]))
    return STRATEGIES[name]
