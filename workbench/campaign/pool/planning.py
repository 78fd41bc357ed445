"""Planning the pool of a campaign: which runs take part, how fast people judge, what it costs."""

from collections.abc import Iterator
from itertools import compress, groupby
from operator import itemgetter
from statistics import fmean

from workbench.campaign.contents import runs
from workbench.campaign.contents.blocks import Block, by_block
from workbench.campaign.db.packing import digest
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state import pairs
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message, Remedy
from workbench.pooling.per_team import first_choices
from workbench.pooling.plan import BestRanks, DepthCounts, Pace, PlanRequest, TopicWork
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


def depth_counts(
    store: Store, request: PlanRequest, overlap: int, depth: int
) -> Iterator[DepthCounts]:
    tops = Tops(store, runs_to_pool(store, request.per_team), depth)
    key, of_runs = (depth, request.per_team), digest((tops.blocks.runs_version, tops.left_out))

    def count(block: Block) -> DepthCounts:
        best = block.stored(
            ("best ranks", key), of_runs, BestRanks, lambda: BestRanks.of(tops.in_block(block))
        )
        work = {} if request.with_judged else _work(block, overlap)
        return DepthCounts.of(tops.run_count, best, work, overlap)

    asked = "plan", key, overlap, request.with_judged
    return by_block(tops.blocks, asked, of_runs, DepthCounts, count)


def _work(block: Block, overlap: int) -> dict[str, TopicWork]:
    store, where = block.store, "FROM pairs WHERE topic_id > ? AND topic_id <= ?"
    rows = store.execute(
        f"SELECT topic_id, doc_id, missing, picked, grade NOT NULL OR unjudgeable {where}",
        (block.after, block.last),
    )
    work = {}
    for topic_id, of_topic in groupby(rows, itemgetter(0)):
        _, doc_ids, missing, picked, answered = zip(*of_topic, strict=True)
        needed = dict(zip(doc_ids, missing, strict=True))
        if not all(picked) or overlap != store.settings.overlap:
            needed = pairs.missing_if_picked(store, topic_id, overlap)
        work[topic_id] = TopicWork(
            [id for id in compress(doc_ids, answered) if not needed[id]], needed
        )
    return work
