"""The pairs that wait for the coordinator's decision, and how much they matter."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

from workbench.analysis.dispute_effects import Changes, Effect, Leaderboard
from workbench.arrays import summed
from workbench.campaign.contents import people, runs
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.contents.people import Person, Role
from workbench.campaign.db.batches import in_batches
from workbench.campaign.judging import saving
from workbench.campaign.judging.preconditions import NO_PRECONDITIONS, Preconditions
from workbench.campaign.results import near_copy_groups, scores
from workbench.campaign.results.contested import Contested, State
from workbench.campaign.state.pair_judgments import PairJudgments, judgments_where
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.records import Judgment, Pair, Purpose
from workbench.requests import Request, option
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.tables import Table
from workbench.tracking import tracked

# It tells every grade apart, so any dispute can move it.
USUAL_MEASURE = Measure("nDCG", 10)
_PAIRS_READ_AT_ONCE = 2000


@dataclass(frozen=True)
class DisputesRequest(Request):
    show: Literal[State, "near-copies"] = option("disputed", "Which pairs to list.")
    measure: str = option(str(USUAL_MEASURE), "What to rank the runs by.", "MEASURE", short="-m")


class Listed(NamedTuple):
    topic_id: str
    doc_id: str
    effect: Effect | None = None  # None where there is no leaderboard to move
    group_id: str | None = None  # the first of its near-copies, where it is listed as one


class Dispute(NamedTuple):
    topic_id: str
    doc_id: str
    judgments: PairJudgments
    grade: int | None  # in the official qrels
    effect: Effect | None
    group_id: str | None

    @property
    def answers(self) -> list[Judgment]:
        return self.judgments.weighed

    @property
    def state(self) -> str:
        if self.group_id:
            return f"near-copy in group {self.group_id}"
        if self.judgments.decision:
            return "reopened" if self.judgments.reopened else "decided"
        return "disputed" if self.judgments.disputed else "cannot-judge"


def counts(store: Store) -> dict[State, int]:
    def count(block: Block) -> dict[State, int]:
        return {state: len(pairs) for state, pairs in Contested.of(block).by_state.items()}

    return summed(by_block(Blocks(store), "dispute counts", None, dict[State, int], count))


def listing(store: Store, request: DisputesRequest) -> list[Listed]:
    """Disputes that move the leaderboard most come first; decisions, the newest first.

    Call it outside a snapshot, since a search for near-copies writes what it finds.
    """
    measure = parse_measure(request.measure)
    if request.show == "near-copies":
        groups = (group for group in near_copy_groups.listing(store) if group.conflicts)
        return [Listed(topic_id, id, None, ids[0]) for topic_id, ids, *_ in groups for id in ids]
    with store.snapshot():
        contested = {block: Contested.of(block) for block in tracked(Blocks(store).all())}
        has_effects = request.show == "disputed" and any(one.open for one in contested.values())
        effects = _effects(store, contested, measure) if has_effects else {}
    pairs = chain.from_iterable(one.by_state[request.show] for one in contested.values())
    found = [(Listed(*one[:2], effects.get(one[:2])), one[2]) for one in pairs]
    found.sort(key=lambda one: (one[0].effect or (), one[1]), reverse=True)
    return [listed for listed, _ in found]


def with_judgments(store: Store, listed: Iterable[Listed]) -> Iterator[Dispute]:
    where = (
        "(topic_id, doc_id) IN "
        "(SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
    )
    for some in in_batches(listed, _PAIRS_READ_AT_ONCE, lambda _: 1):
        pairs = (json.dumps([one[:2] for one in some]),)
        by_pair = judgments_where(store, where, pairs)
        rows = store.execute(f"SELECT topic_id, doc_id, grade FROM pairs WHERE {where}", pairs)
        grades = {row[:2]: row[2] for row in rows}
        for one in some:
            judgments = by_pair.get(one[:2], PairJudgments())
            yield Dispute(*one[:2], judgments, grades.get(one[:2]), *one[2:])


def of_pair(store: Store, pair: Pair) -> Dispute:
    """Any pair of the pool can be decided, whether or not it is in dispute."""
    saving.require_pair(store, pair)
    return next(with_judgments(store, [Listed(*pair)]))


def decide(
    store: Store,
    coordinator: Person,
    decision: Judgment,
    client_id: str | None = None,
    preconditions: Preconditions = NO_PRECONDITIONS,
) -> saving.Saved:
    """The decision overrides any rule and erases nothing. One with no grade takes it back."""
    if decision.cannot_judge:
        raise WorkbenchError('a decision cannot be "cannot judge"; give a grade, or take it back')
    decision = decision._replace(purpose=Purpose.ADJUDICATION)
    return saving.save(store, coordinator, decision, client_id, preconditions)


def decide_as(store: Store, name: str, decision: Judgment) -> None:
    """For a command, where nobody is signed in. A new name becomes a coordinator's."""
    saving.require_pair(store, (decision.topic_id, decision.doc_id))
    with store.transaction():
        people.enrol(store, name, Role.COORDINATOR)
        keeps_note = decision.grade is not None and not decision.note
        preconditions = Preconditions(keeps=("note",)) if keeps_note else NO_PRECONDITIONS
        decide(store, people.named(store, name), decision, preconditions=preconditions)


def table(store: Store, request: DisputesRequest) -> Table:
    columns = ["topic", "document", "answers", "grade", "state", "swaps", "shift"]
    listed = listing(store, request)
    with store.snapshot():
        rows = [
            [*one[:2], _in_words(one.answers), one.grade, one.state, *(one.effect or (None, None))]
            for one in with_judgments(store, listed)
        ]
    return Table(columns, rows)


def _effects(
    store: Store, contested: dict[Block, Contested], measure: Measure
) -> dict[Pair, Effect]:
    if len(runs.listing(store)) < 2:
        return {}
    scored, scorer = scores.evaluation(store), scores.scorer(store)
    leaderboard = Leaderboard(measure, scored.means(measure), len(scored.topics))
    key, version = ("dispute effects", measure), scorer.version(measure)

    def changes(block: Block) -> Changes:
        graded, qrels = scorer.graded(block)
        return Changes.of(graded, measure, contested[block].open_pairs(qrels))

    effects: dict[Pair, Effect] = {}
    for block in tracked([block for block in contested if contested[block].open]):
        pairs = contested[block].open
        found = block.stored(key, (version, block.revision), Changes, partial(changes, block))
        swaps, shifts = leaderboard.effects(found, len(pairs))
        effects |= zip(pairs, map(Effect, swaps.tolist(), shifts.tolist()), strict=True)
    return effects


def _in_words(answers: list[Judgment]) -> str:
    return "; ".join(
        f"{one.assessor}: cannot judge ({one.cannot_judge})"
        if one.grade is None
        else f"{one.assessor}: {one.grade}"
        for one in answers
    )
