"""The rules that resolve several grades for a pair into one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from workbench.messages import Message
from workbench.seeded import draw


class PairGrades(NamedTuple):
    topic_id: str
    doc_id: str
    grades: Mapping[str, int]  # by assessor; never empty
    owner: str | None = None  # of the topic


class Rule(NamedTuple):
    description: str
    resolve: Callable[[Sequence[PairGrades], int], list[int]]  # pairs and a seed to grades


def median(pair: PairGrades, seed: int) -> int:
    grades = sorted(pair.grades.values())
    return _break_tie([grades[(len(grades) - 1) // 2], grades[len(grades) // 2]], pair, seed)


def majority(pair: PairGrades, seed: int) -> int:
    counts = Counter(pair.grades.values())
    most = max(counts.values())
    return _break_tie([grade for grade in counts if counts[grade] == most], pair, seed)


def dawid_skene(pairs: Sequence[PairGrades], seed: int) -> list[int]:
    from workbench.agreement.dawid_skene import likeliest_grades  # numpy is slow to import

    # A lone grade stands, and shows nothing about how its assessor errs.
    likeliest = iter(likeliest_grades([pair.grades for pair in pairs if len(pair.grades) > 1]))
    return [
        _break_tie(next(likeliest) if len(pair.grades) > 1 else [*pair.grades.values()], pair, seed)
        for pair in pairs
    ]


def _break_tie(tied: Sequence[int], pair: PairGrades, seed: int) -> int:
    """Nearest the owner's grade, else by lot. Always taking the lower would tilt the qrels."""
    choices = sorted(set(tied))
    if len(choices) > 1 and pair.owner is not None and pair.owner in pair.grades:
        distance = {grade: abs(grade - pair.grades[pair.owner]) for grade in choices}
        choices = [grade for grade in choices if distance[grade] == min(distance.values())]
    if len(choices) == 1:
        return choices[0]
    return choices[int(draw(seed, "tie", pair.topic_id, pair.doc_id) * len(choices))]


def _pair_by_pair(description: str, rule: Callable[[PairGrades, int], int]) -> Rule:
    return Rule(description, lambda pairs, seed: [rule(pair, seed) for pair in pairs])


DEFAULT_RULE = "median"
RULES = {
    "median": _pair_by_pair(Message("the middle grade"), median),
    "majority": _pair_by_pair(Message("the grade given most often"), majority),
    "strictest": _pair_by_pair(
        Message("the lowest grade"), lambda pair, _: min(pair.grades.values())
    ),
    "lenient": _pair_by_pair(
        Message("the highest grade"), lambda pair, _: max(pair.grades.values())
    ),
    "dawid-skene": Rule(Message("the likeliest grade, given how each assessor errs"), dawid_skene),
}
