"""Tables that come with what their commands can write beside them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from workbench.records import Pair
from workbench.tables import Table


@dataclass(frozen=True, kw_only=True)
class TableWithPlot(Table):
    plot: Callable[[], str] = field(repr=False, compare=False)  # gives SVG text


@dataclass(frozen=True, kw_only=True)
class TableWithTrace(Table):
    trace: list[Pair] = field(repr=False)  # in the order judged
