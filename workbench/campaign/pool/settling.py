"""Steps that judge until a verdict, or the order of a leaderboard, is settled.

Such a step keeps a short list of unjudged pairs in the pool, and adds to it before it runs out.
Once the verdict is settled it takes back those that nobody has answered. It decides all that from
the campaign as it stands, so an undo, a changed grade or a restart needs no care.
"""

import json
import time
from collections.abc import Callable, Hashable, Sequence
from enum import StrEnum
from typing import NamedTuple

from workbench.campaign.contents import documents
from workbench.campaign.pool import forecasts, pool_steps
from workbench.campaign.qrels.revisions import fingerprint
from workbench.campaign.state import queue_entries
from workbench.campaign.state.pairs import SETTLING
from workbench.campaign.state.store import Store
from workbench.errors import StorageError, WorkbenchError
from workbench.forecasting import visits
from workbench.forecasting.reports import AnnotatedForecast, VerdictRequest
from workbench.messages import Message, Remedy, counted
from workbench.pooling.selection import Pick
from workbench.records import Pair

# For this long, a pair that was handed to one assessor is not handed to another.
HOLD_SECONDS = 5 * 60
# A pair that is on the list can no longer profit from new grades, so a round is short. It grows
# with the work, so that a large step takes no more rounds than a small one.
_SMALLEST_ROUND, _LARGEST_ROUND = 20, 5000
_ROUNDS = 10
# A round is chosen from this many times as many pairs. More gives longer stays on each topic.
_LOOKAHEAD = 4
# Looking after every grade would stop at the first lucky streak, and be wrong more often. So a
# step stops only if its verdict also holds without this many of its latest answers.
_CONFIRMING = 10
_JUST_NOW_SECONDS = 10


class SettlingState(StrEnum):
    JUDGING = "judging"
    SETTLED = "settled"
    SPENT = "budget spent"
    NEEDS_TEXT = "waiting for text"
    PAUSED = "paused"


UNFINISHED = (SettlingState.JUDGING, SettlingState.NEEDS_TEXT)


class SettlingStep(NamedTuple):
    id: int
    request: VerdictRequest
    progress: SettlingState
    to_go: int  # an estimate

    @property
    def message(self) -> Message:
        match self.progress:
            case SettlingState.JUDGING:
                return Message(
                    "Step {step} is handing out the pairs that matter: about {judgments} to go.",
                    step=self.id,
                    judgments=counted(self.to_go, "judgment"),
                )
            case SettlingState.SETTLED:
                return Message("Step {step} has stopped: it is settled.", step=self.id)
            case SettlingState.SPENT:
                return Message(
                    "Step {step} has spent its budget; give a larger one to go on.", step=self.id
                )
            case SettlingState.NEEDS_TEXT:
                return Message(
                    "Step {step} is waiting for the text of the pairs that are left; {remedy}.",
                    step=self.id,
                    remedy=Remedy("add the retrieved documents"),
                )
        return Message("Step {step} is paused until its runs and topics are back.", step=self.id)


class _Listed(NamedTuple):
    """A pair that a step has picked."""

    pair: Pair
    is_open: bool  # it has neither a grade nor a "cannot judge"
    was_answered: bool  # if only to be undone
    lacks_text: bool
    is_held: bool
    was_given_back: bool  # somebody declined its topic, who may be the only assessor

    @property
    def is_free(self) -> bool:
        return self.is_open and not (self.lacks_text or self.is_held or self.was_given_back)

    @property
    def is_untouched(self) -> bool:
        return self.is_open and not self.was_answered


def active_steps(store: Store) -> list[SettlingStep]:
    rows = store.rows(
        "SELECT * FROM pool_steps WHERE strategy = ? AND NOT withdrawn ORDER BY id", (SETTLING,)
    )
    return [
        SettlingStep(
            row["id"], _request(row["settings"]), SettlingState(row["progress"]), row["to_go"]
        )
        for row in rows
    ]


def find(store: Store, request: VerdictRequest) -> SettlingStep | None:
    """The step for these runs, in either order, and this measure."""
    asked = (set(request.runs), request.parsed_measure)
    steps = reversed(active_steps(store))
    return next(
        (one for one in steps if (set(one.request.runs), one.request.parsed_measure) == asked), None
    )


def start(store: Store, request: VerdictRequest) -> SettlingStep | None:
    """Safe to repeat: a step that stands goes on, with the new budget. None if none is needed."""
    outlook = _outlook(store, request)
    if not find(store, request) and not _to_go(outlook, request):
        return None
    settings = dict(zip(("run", "against"), request.runs, strict=False))
    stored = json.dumps(
        settings | {"measure": str(request.parsed_measure), "budget": request.budget}
    )
    with store.transaction():
        if step := find(store, request):
            step_id = step.id
            store.execute("UPDATE pool_steps SET settings = ? WHERE id = ?", (stored, step_id))
        else:
            values = {"progress": SettlingState.JUDGING, "to_go": 0, "created_at": time.time()}
            step_id = store.insert("pool_steps", strategy=SETTLING, settings=stored, **values)
        # Otherwise the verdict would narrow to the topics of the first round.
        sql = "INSERT OR IGNORE INTO topics (id) VALUES (?)"
        store.execute_many(sql, [(topic_id,) for topic_id in outlook.forecast.topics])
    _advance(store, step_id, request)
    return find(store, request)


def _watched(steps: Sequence[SettlingStep]) -> list[SettlingStep]:
    """Each costs a fit for every grade, so of those that have ended only the newest is watched."""
    ended = (SettlingState.SETTLED, SettlingState.SPENT)
    return [step for step in steps if step.progress not in ended or step is steps[-1]]


def advance(store: Store, seen: dict[int, Hashable] | None = None) -> list[SettlingStep]:
    """Bring the steps up to date, and give those that moved. `seen` saves a second look."""
    seen, before = {} if seen is None else seen, active_steps(store)
    for step in _watched(before):
        free = sum(one.is_free for one in _listed(store, step.id))
        version = (step, free, fingerprint(store), documents.count(store))
        if seen.get(step.id) != version:
            _advance(store, step.id, step.request)
            seen[step.id] = version
    return [step for step in active_steps(store) if step not in before]


def catch_up(store: Store, assessor: str, advancing: Callable[[Store], object]) -> bool:
    """Have the steps advanced if a list has run out. Says whether any may have new pairs.

    Grades that were on their way when a step stopped can unsettle it again.
    """
    states = {SettlingState.JUDGING}
    latest = "SELECT assessor = ? AND made_at > ? FROM judgment_rows ORDER BY id DESC LIMIT 1"
    if store.value(latest, (assessor, time.time() - _JUST_NOW_SECONDS)):
        states.add(SettlingState.SETTLED)
    going = [step for step in _watched(active_steps(store)) if step.progress in states]
    if not all(open_pairs(store, step.id) for step in going):
        advancing(store)
    return bool(going)


def open_pairs(store: Store, step_id: int) -> list[Pair]:
    """What the step wants judged now, topic by topic."""
    return [one.pair for one in _listed(store, step_id) if one.is_open and not one.lacks_text]


def candidate_ids(store: Store) -> set[str]:
    """Every document that the unfinished steps may ask for."""
    steps = [step for step in active_steps(store) if step.progress in UNFINISHED]
    of_steps = (_outlook(store, step.request).forecast.unjudged_documents() for step in steps)
    return set().union(*of_steps)


def _request(settings: str) -> VerdictRequest:
    stored = json.loads(settings)
    names = tuple(stored[role] for role in ("run", "against") if role in stored)
    return VerdictRequest(names, stored["measure"], judge=True, budget=stored["budget"])


def _outlook(
    store: Store, request: VerdictRequest, ungraded: Sequence[Pair] = ()
) -> AnnotatedForecast:
    ranked = forecasts.lazily(store, forecasts.active_runs(store, request.runs))
    return forecasts.outlook(store, ranked, request.parsed_measure, ungraded=ungraded)


def _to_go(outlook: AnnotatedForecast, request: VerdictRequest) -> int:
    if request.runs:
        return outlook.forecast.to_settle(*request.runs)
    return 0 if outlook.leaderboard().is_settled else outlook.forecast.unjudged


def _is_confirmed(
    store: Store, request: VerdictRequest, outlook: AnnotatedForecast, listed: Sequence[_Listed]
) -> bool:
    if not outlook.forecast.unjudged:
        return True
    earlier = _outlook(
        store, request, [one.pair for one in listed if not one.is_open][-_CONFIRMING:]
    )
    if request.runs:
        return earlier.forecast.verdict(*request.runs) == outlook.forecast.verdict(*request.runs)
    return earlier.leaderboard().is_settled


def _advance(store: Store, step_id: int, request: VerdictRequest) -> None:
    began, listed = _standing(store, step_id), _listed(store, step_id)
    try:
        outlook = _outlook(store, request)
    except StorageError:
        raise
    except WorkbenchError:  # a run was withdrawn, or the topics were dropped
        _stop(store, step_id, began, SettlingState.PAUSED)
        return
    to_settle = _to_go(outlook, request)
    if not to_settle and _is_confirmed(store, request, outlook, listed):
        _stop(store, step_id, began, SettlingState.SETTLED)
        return
    # The list keeps only what is still of use, as after a run was replaced, and within the budget.
    useful = outlook.forecast.wanted([one.pair for one in listed if one.is_untouched])
    judgeable = outlook.forecast.unjudged - outlook.forecast.without_text
    spent = sum(not one.is_untouched for one in listed)
    room = max(request.budget - spent, 0) if request.budget else judgeable
    kept = {
        one.pair
        for one in [one for one in listed if one.is_untouched and one.pair in useful][:room]
    }
    needless = {one.pair for one in listed if one.is_untouched} - kept
    coming = [one for one in listed if one.pair in kept or (one.is_open and one.was_answered)]
    to_confirm = _CONFIRMING if to_settle else _CONFIRMING // 2
    to_go = min(to_settle + to_confirm, outlook.forecast.unjudged, room + len(coming) - len(kept))
    chosen = _next_round(outlook, request, coming, to_go, room - len(kept))
    if coming or chosen:
        progress = SettlingState.JUDGING
    elif not to_settle:
        progress = SettlingState.SETTLED
    else:
        progress = SettlingState.NEEDS_TEXT if room or not request.budget else SettlingState.SPENT
    with store.transaction():
        if _standing(store, step_id) == began:
            _take_back(store, step_id, needless)
            reason = f"chosen to settle {request.parsed_measure}"
            picks = [Pick(topic_id, ids, reason) for topic_id, ids in chosen.items()]
            pool_steps.add_picks(store, step_id, picks)
            _note(store, step_id, progress, to_go)


def _next_round(
    outlook: AnnotatedForecast,
    request: VerdictRequest,
    coming: Sequence[_Listed],
    to_go: int,
    room: int,
) -> dict[str, list[str]]:
    """By topic, the documents to add to the list; none while it has enough for everybody."""
    held = sum(one.is_held for one in coming)
    share = min(to_go, request.budget or to_go) // _ROUNDS
    size = max(_SMALLEST_ROUND, held, min(share, _LARGEST_ROUND))
    if not room or sum(one.is_free for one in coming) > size // 3:
        return {}
    waiting = {one.pair for one in coming}
    # Where little is unjudged, a long look ahead would reach pairs that hardly matter.
    reach = min(size * _LOOKAHEAD, outlook.forecast.unjudged // _LOOKAHEAD)
    count = min(max(reach, size), room)
    ranked = outlook.forecast.to_judge(count, *request.runs, waiting=waiting)
    return visits.by_topic(ranked, size)


def _standing(store: Store, step_id: int) -> Hashable:
    """Two processes may work on a step at once. Once one has changed this, the other gives up."""
    progress = store.value("SELECT progress FROM pool_steps WHERE id = ?", (step_id,))
    return progress, tuple(one.pair for one in _listed(store, step_id))


def _stop(store: Store, step_id: int, began: Hashable, progress: SettlingState) -> None:
    with store.transaction():
        if _standing(store, step_id) == began:
            untouched = {one.pair for one in _listed(store, step_id) if one.is_untouched}
            _take_back(store, step_id, untouched)
            _note(store, step_id, progress, 0)


def _note(store: Store, step_id: int, progress: SettlingState, to_go: int) -> None:
    sql = "UPDATE pool_steps SET progress = ?, to_go = ? WHERE id = ?"
    store.execute(sql, (progress, to_go, step_id))


def _take_back(store: Store, step_id: int, pairs: set[Pair]) -> None:
    """Inside a transaction. An answer that is already on its way is still saved, and counts."""
    topic_ids = {topic_id for topic_id, _ in pairs}
    store.mark_stale(topic_ids)
    for pair in pairs:
        queue_entries.recall(store, "topic_id = ? AND doc_id = ?", pair)
    picks = store.rows("SELECT id, topic_id, documents FROM picks WHERE step_id = ?", (step_id,))
    for pick_id, topic_id, doc_ids in picks:
        if topic_id in topic_ids:
            left = [one for one in json.loads(doc_ids) if (topic_id, one) not in pairs]
            sql = "UPDATE picks SET documents = ? WHERE id = ?"
            store.execute(sql, (json.dumps(left), pick_id))


def _listed(store: Store, step_id: int) -> list[_Listed]:
    """Where a document is a copy, it is the original that somebody judges."""
    rows = store.execute(
        """SELECT picks.topic_id, value, p.grade IS NULL AND NOT coalesce(p.unjudgeable, 0),
            EXISTS (SELECT 1 FROM judgments j CROSS JOIN people ON name = assessor
                WHERE j.topic_id = p.topic_id AND j.doc_id = p.doc_id
                AND NOT is_model AND NOT excluded AND purpose = 'grade'),
            p.waiting,
            EXISTS (SELECT 1 FROM queues q CROSS JOIN people ON name = assessor
                WHERE q.topic_id = p.topic_id AND q.doc_id = p.doc_id
                AND NOT is_model AND (handed_at > :held_since OR put_off)),
            EXISTS (SELECT 1 FROM assignments WHERE topic_id = picks.topic_id AND given_back)
        FROM picks CROSS JOIN json_each(documents)
        LEFT JOIN pairs own ON own.topic_id = picks.topic_id AND own.doc_id = value
        LEFT JOIN pairs p ON p.topic_id = picks.topic_id AND p.doc_id = coalesce(own.copy_of, value)
        WHERE step_id = :step ORDER BY picks.id, key""",
        {"step": step_id, "held_since": time.time() - HOLD_SECONDS},
    )
    return [_Listed((topic_id, doc_id), *map(bool, facts)) for topic_id, doc_id, *facts in rows]
