"""The rules that resolve several grades for a pair into one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workbench.messages import Message
from workbench.seeded import draw

if TYPE_CHECKING:
    from workbench.agreement.matrix import Given


class PairGrades(NamedTuple):
    topic_id: str
    doc_id: str
    grades: Mapping[str, int]  # by assessor; never empty
    owner: str | None = None  # of the topic


class Rule(NamedTuple):
    description: str
    # From a pair and a seed to its grade. None for the rule that must first learn from all pairs.
    resolve: Callable[[PairGrades, int], int] | None


def median(pair: PairGrades, seed: int) -> int:
    grades = sorted(pair.grades.values())
    return _break_tie([grades[(len(grades) - 1) // 2], grades[len(grades) // 2]], pair, seed)


def majority(pair: PairGrades, seed: int) -> int:
    counts = Counter(pair.grades.values())
    most = max(counts.values())
    return _break_tie([grade for grade in counts if counts[grade] == most], pair, seed)


def by_likeliest(likeliest: Mapping["Given", Sequence[int]], pair: PairGrades, seed: int) -> int:
    """`likeliest` is what `dawid_skene.likeliest_grades` has learnt."""
    tied = likeliest.get(tuple(sorted(pair.grades.items())), [*pair.grades.values()])
    return _break_tie(tied, pair, seed)


def _break_tie(tied: Sequence[int], pair: PairGrades, seed: int) -> int:
    """Nearest the owner's grade, else by lot. Always taking the lower would tilt the qrels."""
    choices = sorted(set(tied))
    if len(choices) > 1 and pair.owner is not None and pair.owner in pair.grades:
        distance = {grade: abs(grade - pair.grades[pair.owner]) for grade in choices}
        choices = [grade for grade in choices if distance[grade] == min(distance.values())]
    if len(choices) == 1:
        return choices[0]
    return choices[int(draw(seed, "tie", pair.topic_id, pair.doc_id) * len(choices))]


DEFAULT_RULE = "median"
RULES = {
    "median": Rule(Message("the middle grade"), median),
    "majority": Rule(Message("the grade given most often"), majority),
    "strictest": Rule(Message("the lowest grade"), lambda pair, _: min(pair.grades.values())),
    "lenient": Rule(Message("the highest grade"), lambda pair, _: max(pair.grades.values())),
    "dawid-skene": Rule(Message("the likeliest grade, given how each assessor errs"), None),
}
