"""Saving one judgment."""

import time

from workbench.campaign import handouts, pairs, queues
from workbench.campaign.people import Person
from workbench.campaign.standings import history, is_answer, is_no_older, newest
from workbench.campaign.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.records import Judgment, Pair, Purpose


def save(store: Store, assessor: Person, judgment: Judgment, client_id: str | None = None) -> None:
    """Append the judgment; it is on disk on return. A retry with the same id changes nothing.

    The purpose and round are settled here, except that the caller may ask for an adjudication.
    A pair is accepted even if it has left the assessor's queue, since the work has been done.
    """
    pair = (judgment.topic_id, judgment.doc_id)
    require_pair(store, pair)
    with store.transaction():
        _check(store, judgment)
        if client_id is not None and _is_retry(store, assessor, judgment, client_id):
            return
        is_decision = judgment.purpose == Purpose.ADJUDICATION
        earlier = latest(store, assessor.name, pair, is_decision)
        judgment = judgment._replace(assessor=assessor.name, made_at=_time_of(judgment, earlier))
        now_round = store.value("SELECT round FROM topics WHERE id = ?", (judgment.topic_id,))
        if is_decision:
            judgment = judgment._replace(round=now_round)
        else:
            judgment = _placed(store, judgment, earlier, now_round)
        store.insert("judgment_rows", **judgment._asdict(), client_id=client_id)
        pairs.refresh(store, *pair)
        if is_decision or not is_no_older(judgment, earlier) or judgment.round != now_round:
            return
        if is_answer(judgment):
            queues.finish(store, assessor, pair)
        elif earlier and is_answer(earlier):
            queues.put_back(store, assessor, pair, judgment.purpose)


def latest(store: Store, assessor: str, pair: Pair, is_decision: bool = False) -> Judgment | None:
    """The assessor's judgment of the pair that counts, or their decision on it."""
    where = "topic_id = ? AND doc_id = ? AND +assessor = ? AND (purpose = ?) = ?"
    return newest(history(store, where, (*pair, assessor, Purpose.ADJUDICATION, is_decision)))


def require_pair(store: Store, pair: Pair) -> None:
    exists = "SELECT 1 FROM pairs WHERE topic_id = ? AND doc_id = ?"
    if store.value(exists, pair):
        return
    pairs.catch_up(store)
    if not store.value(exists, pair):
        raise NotFoundError(
            f"document {pair[1]!r} is not in the pool of topic {pair[0]!r}; "
            "judge the pairs that you are given"
        )


def _check(store: Store, judgment: Judgment) -> None:
    scale = store.settings.scale
    if judgment.grade is not None and judgment.grade not in scale.values:
        raise WorkbenchError(f"grade {judgment.grade} is not on the scale; use one of {scale}")
    if judgment.grade is not None and judgment.cannot_judge:
        raise WorkbenchError('a "cannot judge" has no grade; send one or the other')


def _is_retry(store: Store, assessor: Person, judgment: Judgment, client_id: str) -> bool:
    saved = store.row(
        "SELECT topic_id, doc_id, grade FROM judgment_rows WHERE assessor = ? AND client_id = ?",
        (assessor.name, client_id),
    )
    if saved and tuple(saved) != judgment[:3]:
        raise WorkbenchError(f"the id {client_id!r} belongs to another judgment; make a new id")
    return saved is not None


def _time_of(judgment: Judgment, earlier: Judgment | None) -> float:
    # Neither a client's fast clock nor the server's being set back may pin an old judgment.
    now = max(time.time(), (earlier and earlier.made_at) or 0)
    return now if judgment.made_at is None else min(judgment.made_at, now)


def _placed(store: Store, judgment: Judgment, earlier: Judgment | None, now_round: int) -> Judgment:
    """With its purpose and round. A change, an undo or a late retry takes those of `earlier`."""
    pair = (judgment.topic_id, judgment.doc_id)
    handed_for = handouts.purpose_of(store, judgment.assessor, pair)
    if earlier:
        has_graded = (
            is_answer(earlier) and earlier.purpose == Purpose.GRADE and earlier.round == now_round
        )
        is_asked_anew = handed_for and not has_graded
        if not (is_asked_anew and is_answer(judgment) and is_no_older(judgment, earlier)):
            return judgment._replace(purpose=Purpose(earlier.purpose), round=earlier.round)
    return judgment._replace(purpose=handed_for or _unasked_purpose(store, pair), round=now_round)


def _unasked_purpose(store: Store, pair: Pair) -> Purpose:
    only_known = "SELECT known_grade IS NOT NULL AND pick_id IS NULL FROM pairs"
    is_check = store.value(f"{only_known} WHERE topic_id = ? AND doc_id = ?", pair)
    return Purpose.CHECK if is_check else Purpose.GRADE
