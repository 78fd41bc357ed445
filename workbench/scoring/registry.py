"""What a measure is, and the one list of them. The formulas are in `binary` and `gains`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeVar

from numpy.typing import ArrayLike

from workbench.messages import Message

Formula = TypeVar("Formula", bound=Callable[..., Any])


class At(Enum):
    """What follows the @ in a measure's name."""

    NOTHING = ""
    CUTOFF = "@k"
    ANY_CUTOFF = "[@k]"
    LEVEL = "@x"


class Share(NamedTuple):
    """What a formula may return so that pages can show the counts, as in "7 of 10"."""

    part: ArrayLike
    whole: ArrayLike


@dataclass(frozen=True)
class Definition:
    """`formula` takes a `Graded`, cut at the cutoff if there is one, and then any level.

    Its keyword-only arguments are the measure's parameters.
    """

    name: str
    about: str
    formula: Callable[..., Any]
    at: At = At.NOTHING
    unit: Literal["fraction", "percent", "number"] = "fraction"
    summary: Literal["mean", "sum", "geometric"] = "mean"
    uses_recall: bool = False
    uses_sample: bool = False
    lower_is_better: bool = False
    title: str = ""  # in plain words, for a column's heading

    @property
    def parameters(self) -> dict[str, Any]:
        return self.formula.__kwdefaults__ or {}


DEFINITIONS: dict[str, Definition] = {}


def measure(
    name: str, about: str, at: At = At.NOTHING, **traits: Any
) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        DEFINITIONS[name] = Definition(name, Message(about), formula, at, **traits)
        return formula

    return register
