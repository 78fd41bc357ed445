"""Saving one judgment."""

import time
from typing import NamedTuple

from workbench.campaign.contents.people import Person
from workbench.campaign.judging import queues
from workbench.campaign.judging.preconditions import (
    ANSWER,
    NO_PRECONDITIONS,
    REMARKS,
    Preconditions,
    answers_version,
    check_grade,
    merge,
)
from workbench.campaign.state import pairs, queue_entries, rounds, stale_marks
from workbench.campaign.state.pair_judgments import (
    is_answer,
    is_no_older,
    judgments_of,
    newest,
    stored_judgments,
)
from workbench.campaign.state.store import Store
from workbench.errors import ConflictError, NotFoundError, WorkbenchError
from workbench.records import Judgment, Pair, Purpose


class Saved(NamedTuple):
    counts: bool  # false where a judgment that was made later stands in its place
    latest: Judgment  # the one that counts, which may only take back an earlier one


def save(
    store: Store,
    assessor: Person,
    judgment: Judgment,
    client_id: str | None = None,
    preconditions: Preconditions = NO_PRECONDITIONS,
) -> Saved:
    """Append the judgment; it is on disk on return. A retry with the same id changes nothing.

    The purpose and round are settled here, except that the caller may ask for an adjudication.
    A pair is accepted even if it has left the assessor's queue, since the work has been done.
    """
    pair = (judgment.topic_id, judgment.doc_id)
    judgment = judgment._replace(assessor=assessor.name)
    require_pair(store, pair)
    with store.transaction():
        earlier = latest(store, assessor.name, pair, _is_decision(judgment))
        if stored := _stored_under(store, client_id, judgment, preconditions):
            return Saved(stored == earlier, earlier or stored)
        _check(store, judgment, preconditions)
        stored = _append(store, assessor, judgment, earlier, client_id, preconditions)
    counts = is_no_older(stored, earlier)
    return Saved(counts, earlier if earlier and not counts else stored)


def latest(store: Store, assessor: str, pair: Pair, is_decision: bool = False) -> Judgment | None:
    """The assessor's judgment of the pair that counts, or the last decision by any coordinator."""
    whose = "purpose = :decision" if is_decision else "purpose != :decision AND +assessor = :me"
    values = {"topic": pair[0], "doc": pair[1], "me": assessor, "decision": Purpose.ADJUDICATION}
    return newest(
        stored_judgments(store, f"topic_id = :topic AND doc_id = :doc AND {whose}", values)
    )


def require_pair(store: Store, pair: Pair) -> None:
    exists = "SELECT 1 FROM pairs WHERE topic_id = ? AND doc_id = ?"
    if store.value(exists, pair):
        return
    stale_marks.spread(store)
    store.catch_up([pair[0]])
    if not store.value(exists, pair):
        raise NotFoundError(
            "document {document!r} is not in the pool of topic {topic!r}; judge the pairs that "
            "you are given",
            document=pair[1],
            topic=pair[0],
        )


def _is_decision(judgment: Judgment) -> bool:
    return judgment.purpose == Purpose.ADJUDICATION


def _stored_under(
    store: Store, client_id: str | None, judgment: Judgment, preconditions: Preconditions
) -> Judgment | None:
    """What an earlier try of this request stored."""
    if client_id is None:
        return None
    stored = newest(
        stored_judgments(store, "assessor = ? AND client_id = ?", (judgment.assessor, client_id))
    )
    sent = [
        name
        for name in ("topic_id", "doc_id", *ANSWER, *REMARKS)
        if name not in preconditions.keeps
    ]
    if stored and (
        _is_decision(stored) != _is_decision(judgment)
        or any(getattr(stored, name) != getattr(judgment, name) for name in sent)
    ):
        raise WorkbenchError(
            "the id {client_id!r} belongs to another judgment; make a new id", client_id=client_id
        )
    return stored


def _check(store: Store, judgment: Judgment, preconditions: Preconditions) -> None:
    pair = (judgment.topic_id, judgment.doc_id)
    if judgment.grade is not None:
        check_grade(store.settings.scale, judgment.grade, preconditions.scale)
    if judgment.grade is not None and judgment.cannot_judge:
        raise WorkbenchError('a "cannot judge" has no grade; send one or the other')
    if judgment.grade is not None and preconditions.answers is not None:
        judgments = judgments_of(store, pair[0], [pair[1]]).get(pair)
        if preconditions.answers != answers_version(judgments.weighed if judgments else []):
            raise ConflictError("an assessor's grade has changed; look at the document again")
    revoked = "SELECT 1 FROM revocations WHERE name = :me AND began_at < :at AND :at < ended_at"
    if store.value(revoked, {"me": judgment.assessor, "at": judgment.made_at}):
        raise ConflictError("it was made after your link was revoked; judge the document again")


def _append(
    store: Store,
    assessor: Person,
    judgment: Judgment,
    earlier: Judgment | None,
    client_id: str | None,
    preconditions: Preconditions,
) -> Judgment:
    pair = (judgment.topic_id, judgment.doc_id)
    now_round = rounds.of_pair(store, pair)
    is_decision = _is_decision(judgment)
    asked_for = None if is_decision else _asked_for(store, judgment, earlier, now_round)
    # A pair that is handed out again, as in a new round, is shown without its old answer.
    starts_afresh = asked_for and preconditions.replaces and not is_answer(preconditions.replaces)
    current = earlier if earlier and not starts_afresh else Judgment(*pair, grade=None)
    judgment = merge(judgment, current, preconditions)._replace(
        made_at=_time_of(judgment, earlier, preconditions)
    )
    changes_answer = is_no_older(judgment, earlier) and "grade" not in preconditions.keeps
    if is_decision:
        judgment = judgment._replace(round=now_round)
    elif earlier and not (asked_for and changes_answer and is_answer(judgment)):
        # A change, an undo or a late retry stays with the answer that it follows.
        judgment = judgment._replace(purpose=Purpose(earlier.purpose), round=earlier.round)
    else:
        purpose = asked_for or _unasked_purpose(store, pair)
        judgment = judgment._replace(purpose=purpose, round=now_round)
    store.insert(
        "judgment_rows", **judgment._asdict(), client_id=client_id, restores=preconditions.restores
    )
    pairs.refresh(store, *pair)
    if not is_decision and changes_answer and judgment.round == now_round:
        if is_answer(judgment):
            queues.finish(store, assessor, pair)
        elif earlier and is_answer(earlier):
            queues.put_back(store, assessor, pair, judgment.purpose)
    return judgment


def _time_of(judgment: Judgment, earlier: Judgment | None, preconditions: Preconditions) -> float:
    # Neither a client's fast clock nor the server's being set back may pin an old judgment.
    previous = (earlier and earlier.made_at) or 0
    now = max(time.time(), previous)
    made_at = now if judgment.made_at is None else min(judgment.made_at, now)
    # Whoever saw the earlier judgment came after it, whatever their clock says.
    return made_at if preconditions.replaces is None else max(made_at, previous)


def _asked_for(
    store: Store, judgment: Judgment, earlier: Judgment | None, now_round: int
) -> Purpose | None:
    """What the pair was handed out for, if the assessor has still to answer that."""
    is_this_rounds = earlier and (earlier.purpose, earlier.round) == (Purpose.GRADE, now_round)
    if earlier and is_this_rounds and is_answer(earlier):
        return None
    return queue_entries.purpose_of(store, judgment.assessor, (judgment.topic_id, judgment.doc_id))


def _unasked_purpose(store: Store, pair: Pair) -> Purpose:
    only_known = "SELECT known_grade IS NOT NULL AND pick_id IS NULL FROM pairs"
    is_check = store.value(f"{only_known} WHERE topic_id = ? AND doc_id = ?", pair)
    return Purpose.CHECK if is_check else Purpose.GRADE
