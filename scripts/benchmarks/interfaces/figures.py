"""What was measured on each shape, as Markdown tables and against the targets."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from benchmarks.measuring import report

# In place of a figure.
FAILED, STOPPED, REFUSED = -1.0, -2.0, -3.0
_WORDS = {FAILED: "failed", STOPPED: "stopped", REFUSED: "refused"}
_STATED_LIMIT = "a forecast takes at most"


class Quantity(Enum):
    """Each is one table: its title, its first column's heading, its unit and its decimals."""

    TIME = ("Time of the whole process", "Command or function", "s", 2)
    MEMORY = ("Peak memory", "Command or function", "MB", 0)
    NEVER_COMPUTED = ("Never computed", "Page", "s", 2)
    RESTARTED = ("On a restarted server", "Page", "s", 2)
    AFTER_A_SAVE = ("Just after a save", "Page", "s", 2)
    SIZE = ("Size", "Page", "kB", 0)
    SERVER_MEMORY = ("Peak memory of all the server's processes", "While", "MB", 0)
    SAVE = ("A save's 99th percentile", "While coordinators", "ms", 0)
    SAVE_COUNT = ("The saves behind each percentile", "While coordinators", "saves", 0)

    def __init__(self, title: str, heading: str, unit: str, decimals: int) -> None:
        self.title, self.heading, self.unit, self.decimals = title, heading, unit, decimals

    def shown(self, value: float | None) -> str:
        if value is None:
            return ""
        return _WORDS.get(value) or f"{value:,.{self.decimals}f} {self.unit}"


def in_place_of_a_figure(error: RuntimeError) -> float:
    if _STATED_LIMIT in str(error):
        return REFUSED
    print(error, file=sys.stderr)
    return FAILED


class Figures:
    def __init__(self, shape: str, limit: int) -> None:
        self.shape = shape
        self.limit = limit  # the seconds after which a command is stopped, or 0
        self.tables: defaultdict[Quantity, dict[str, float]] = defaultdict(dict)

    def add(self, quantity: Quantity, row: str, value: float) -> None:
        self.tables[quantity][row] = value
        print(f"{self.shape}: {row}: {quantity.title}: {quantity.shown(value)}", file=sys.stderr)


class _Target(NamedTuple):
    name: str
    limit: float
    quantities: Sequence[Quantity]
    shapes: Sequence[str] = ()  # all, if none is named
    rows: str = ""  # how they start


_PAGE_TIMES = (Quantity.RESTARTED, Quantity.AFTER_A_SAVE)
_TARGETS = [
    _Target("Any page, usual", 0.2, _PAGE_TIMES, ["usual"], "`/"),
    _Target("Any page, larger shapes", 1, _PAGE_TIMES, ["ten", "users", "deep"], "`/"),
    _Target("Any page's size", 300, [Quantity.SIZE], rows="`/"),
    _Target("The server's memory", 400, [Quantity.SERVER_MEMORY]),
    _Target("Any command's memory", 600, [Quantity.MEMORY]),
    _Target("A save's 99th percentile", 50, [Quantity.SAVE]),
    # A third of what the first release took.
    _Target("`export packs`, usual", 5.6 / 3, [Quantity.TIME], ["usual"], "`export packs"),
    _Target("`add documents`, ten", 68.06 / 3, [Quantity.TIME], ["ten"], "`add documents"),
    _Target("`add judgments`, ten", 17.66 / 3, [Quantity.TIME], ["ten"], "`add judgments"),
]


def print_tables(shapes: Sequence[Figures]) -> None:
    summary = [row for target in _TARGETS if (row := _against(target, shapes))]
    report(["Target", "Limit", "Worst", "Where", "Met"], summary)
    for quantity in Quantity:
        tables = [one.tables[quantity] for one in shapes]
        if names := dict.fromkeys(name for table in tables for name in table):
            print(f"{quantity.title}:\n")
            rows = [[name, *(quantity.shown(one.get(name)) for one in tables)] for name in names]
            report([quantity.heading, *(one.shape.capitalize() for one in shapes)], rows)


def _against(target: _Target, shapes: Sequence[Figures]) -> list[str]:
    measured = [
        (value, f"{one.shape}, {row}", quantity)
        for one in shapes
        for quantity in target.quantities
        for row, value in one.tables[quantity].items()
        if one.shape in (target.shapes or [one.shape]) and row.startswith(target.rows)
    ]
    if not measured:
        return []
    worst, where, quantity = max(measured, key=lambda one: one[0])
    if len(target.quantities) > 1:
        where += f", {quantity.title.lower()}"
    over = sum(value > target.limit for value, *_ in measured)
    verdict = f"no: {over} of {len(measured)} over" if over else "yes"
    if lacking := sum(value in (FAILED, STOPPED) for value, *_ in measured):
        verdict = f"{verdict if over else 'unknown'}; {lacking} failed or stopped"
    if refused := sum(value == REFUSED for value, *_ in measured):
        verdict += f"; {refused} refused as too large"
    return [target.name, quantity.shown(target.limit), quantity.shown(worst), where, verdict]
