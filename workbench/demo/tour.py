"""What the demo leaves for its visitor, and the notice that leads them through it.

The visitor judges a few pairs of the first topic, and so becomes its owner, whose grade counts
where two differ. The two leading runs rank those documents much alike, so no grades decide between
them. That takes the pairs which are held back from the pool, and they too are few.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mode

from workbench.campaign.results import scores
from workbench.campaign.state.store import Store
from workbench.demo.assessors import ASSESSORS, judgment_by
from workbench.demo.collection import Collection
from workbench.demo.files import POOL_DEPTH
from workbench.formats.runs.reader import read_runs
from workbench.pooling.depth import depth_pool
from workbench.records import Judgment, Pair
from workbench.scoring.measures import Measure

FIRST_TOPIC = "101"
OVERLAP = 2

_RIVALS = ("feedback", "fusion")
_OPEN_TOPICS = ("104", "107")
_, _STRICT, _LENIENT = ASSESSORS
# By title, with who has graded it and their note. The first is a slip, and the others debatable.
_GRADED_ONCE = {
    "Why cats knead": (_STRICT, ""),
    "Can a vibration heal?": (_STRICT, "It gives a reason, but then calls it a guess."),
    "When the vet cannot hear the heart": (_LENIENT, "It is all about purring, if not about why."),
}
# These make the scores move even for a visitor who agrees with every grade above.
_UNGRADED = ("What a purr is saying", "How the sound is made", "Reading your cat from nose to tail")


def held_back(runs: Sequence[Path]) -> set[Pair]:
    """In the open topics, the pairs that just one of the two leading runs has in its top."""
    first, second = (
        set(depth_pool(read_runs(path), POOL_DEPTH).pairs())
        for path in runs
        if path.stem in _RIVALS
    )
    return {pair for pair in first ^ second if pair[0] in _OPEN_TOPICS}


def first_topic_judgments(collection: Collection, pool: Iterable[Pair]) -> list[Judgment]:
    """Its other pairs go to two assessors who agree, so that its disputes are the visitor's."""
    titles, judgments = {one.id: one.title for one in collection.documents}, []
    for pair in (pair for pair in pool if pair[0] == FIRST_TOPIC):
        title, label = titles[pair[1]], collection.label(pair)
        if title in _GRADED_ONCE:
            assessor, note = _GRADED_ONCE[title]
            judgments.append(judgment_by(assessor, pair, label)._replace(note=note))
        elif title not in _UNGRADED:
            given = [judgment_by(assessor, pair, label) for assessor in ASSESSORS]
            commonest = mode(one.grade for one in given)
            judgments += [one for one in given if one.grade == commonest][:OVERLAP]
    return judgments


def notice(store: Store) -> str:
    """It gives the leading run's scores as they stand, so that the visitor can see them move."""
    found, measures = scores.evaluation(store), (Measure("P", 10), Measure("R", 10))
    best = found.best_first(measures[0])[0]
    precision, recall = (found.means(measure)[best] for measure in measures)
    count = len(_GRADED_ONCE) + len(_UNGRADED)
    return (
        "This demo’s text is model-written, its grades are model-labelled and its assessors are "
        f"simulated. As the coordinator, [1. judge {count} documents](/judge), "
        f"[2. see who disagrees with you](/disputes?find={FIRST_TOPIC}), "
        f"[3. see the scores move](/leaderboard) (the run “{found.runs[best]}” began with "
        f"{precision:.1%} precision and {recall:.1%} recall) and [4. settle a verdict](/compare)."
    )
