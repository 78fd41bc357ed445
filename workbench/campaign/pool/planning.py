"""Planning the pool of a campaign: which runs take part, how fast people judge, what it costs."""

from collections.abc import Sequence
from statistics import fmean

from workbench.campaign.contents import run_checks, runs, topics
from workbench.campaign.state import pairs
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message, Remedy
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates
from workbench.pooling.per_team import first_choices
from workbench.pooling.plan import Pace, TopicWork
from workbench.records import Purpose

_FEWEST_TIMED = 20
_MOST_TIMED = 2000
_BREAK_SECONDS = 600  # anything longer was not all spent judging


def runs_to_pool(store: Store, per_team: int | None = None) -> list[runs.StoredRun]:
    if not (stored := runs.listing(store)):
        raise WorkbenchError(
            "the campaign has no runs to pool; {remedy}", remedy=Remedy("add some runs")
        )
    return first_choices(stored, per_team)


def candidates(store: Store, stored: Sequence[runs.StoredRun], depth: int) -> Candidates:
    """The top of these runs, less the dropped topics and those that the campaign lacks."""
    whole = store.cache.get(
        ("candidates", depth == DEFAULT_CANDIDATES),  # the usual depth is not pushed out by others
        (tuple(stored), depth),
        lambda: Candidates.of(runs.load(store, stored), depth),
    )
    dropped = topics.dropped_ids(store) | run_checks.stray_topics(store)
    kept = {topic_id: topic for topic_id, topic in whole.topics.items() if topic_id not in dropped}
    return Candidates(kept, whole.run_count, whole.depth)


def pace(store: Store) -> Pace:
    """The mean of people's latest timed judgments, or else as assumed."""
    assumed = Pace(overlap=store.settings.overlap)
    timed = store.column(
        "SELECT seconds FROM judgments CROSS JOIN people ON name = assessor "
        "WHERE seconds > 0 AND seconds <= ? AND purpose != ? AND NOT is_model AND NOT excluded "
        "ORDER BY id DESC LIMIT ?",
        (_BREAK_SECONDS, Purpose.ADJUDICATION, _MOST_TIMED),
    )
    if len(timed) < _FEWEST_TIMED:
        return assumed
    source = Message("the mean of the last {count:,} in this campaign", count=len(timed))
    return assumed._replace(seconds=max(round(fmean(timed), 1), 0.1), source=source)


def work(store: Store, overlap: int) -> dict[str, TopicWork]:
    def in_topic(topic_id: str) -> TopicWork:
        needed = pairs.missing_if_picked(store, topic_id, overlap)
        sql = "SELECT doc_id FROM pairs WHERE topic_id = ? AND (grade NOT NULL OR unjudgeable)"
        answered = store.column(sql, (topic_id,))
        return TopicWork([doc_id for doc_id in answered if needed.get(doc_id) == 0], needed)

    return store.cached_by_topic("work", lambda ids: {id: in_topic(id) for id in ids}, overlap)
