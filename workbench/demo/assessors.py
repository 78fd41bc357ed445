"""Three simulated assessors, who stray from the model's labels much as people would."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.demo.collection import SEED, Collection, DemoLabel
from workbench.records import SCALES, Judgment, Pair
from workbench.seeded import draw

JUDGED_TOPICS = frozenset({"102", "103", "105", "106", "108", "109"})
COVERAGE = 0.9  # the share of those topics' pairs that each assessor judges
SLIPS = 0.15  # how often a pair that is not borderline is graded one off


class Assessor(NamedTuple):
    name: str
    leniency: float  # the chance of taking the higher of two grades


ASSESSORS = (Assessor("assessor-a", 0.5), Assessor("assessor-b", 0.1), Assessor("assessor-c", 0.9))


def simulate(assessor: Assessor, pool: Sequence[Pair], collection: Collection) -> dict[Pair, int]:
    return {
        pair: _grade(assessor, pair, collection.label(pair))
        for pair in pool
        if pair[0] in JUDGED_TOPICS and draw(SEED, "judges", assessor.name, *pair) < COVERAGE
    }


def judgment_by(assessor: Assessor, pair: Pair, label: DemoLabel) -> Judgment:
    return Judgment(*pair, _grade(assessor, pair, label), assessor.name)


def _grade(assessor: Assessor, pair: Pair, label: DemoLabel) -> int:
    higher = draw(SEED, "leans", assessor.name, *pair) < assessor.leniency
    if label.or_grade is not None:
        return (max if higher else min)(label.grade, label.or_grade)
    # Nobody hesitates over a document on another subject altogether.
    if label.grade and draw(SEED, "slips", assessor.name, *pair) < SLIPS:
        return min(label.grade + (1 if higher else -1), max(SCALES["graded"].values))
    return label.grade
