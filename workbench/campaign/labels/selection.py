"""Which pairs a model is asked about, and in what order."""

from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

from workbench.campaign.contents import documents, runs
from workbench.campaign.contents.blocks import Block, by_block
from workbench.campaign.db.packing import digest
from workbench.campaign.labels.requests import VERDICT_DEPTH, Scope
from workbench.campaign.pool import pool_steps, settling
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state.store import Store
from workbench.records import Pair
from workbench.seeded import draw
from workbench.tracking import tracked

# A forecast learns what labels are worth from pairs that also have a grade. Where those would be
# left out, up to one pair in ten is a judged one, until the model has labelled this many.
_ENOUGH_JUDGED = 100
_PAIRS_FOR_EACH_JUDGED = 10
PAIRS_MEASURED = 500  # for an estimate of the tokens


class PairsToLabel(NamedTuple):
    pairs: list[Pair]
    judged: int  # how many of them have a grade from people
    without_text: int  # left out, since there is nothing to show
    depth: int


class Left(NamedTuple):
    """What a job with no limits would ask about."""

    pairs: int
    judged: int
    without_text: int
    sample: list[tuple[float, Pair]]  # some of the pairs, each after its lot


class _Wanted(NamedTuple):
    """One block's pairs that the model has yet to label, and that can be shown to it."""

    pairs: set[Pair]
    pooled: set[Pair]
    graded: set[Pair]
    checked: int  # the pairs that it has labelled and people have graded
    without_text: int


def select(store: Store, name: str, scope: Scope, needs_text: bool = True) -> PairsToLabel:
    """Unjudged pairs come first. Their order is random, so any part of them is a fair sample."""
    depth = _default_depth(store, name, scope) if scope.depth is None else scope.depth
    tops, seed = Tops(store, runs.listing(store), depth), store.settings.seed
    failed = _pairs(store, "label_failures WHERE name = ?", name)
    keyed, checked, without_text = [], 0, 0
    for block in tracked(tops.blocks.all()):
        wanted = _wanted(block, tops, name, needs_text)
        checked, without_text = checked + wanted.checked, without_text + wanted.without_text
        for pair in wanted.pairs:
            tier = 2 * (pair in failed) + (pair not in wanted.pooled)
            keyed.append((tier + draw(seed, "label", *pair), pair in wanted.graded, pair))
    ordered = sorted(keyed)
    unjudged = [pair for _, is_graded, pair in ordered if not is_graded]
    judged = [pair for _, is_graded, pair in ordered if is_graded]
    limit = scope.limit or len(ordered)
    lacking = max(0, _ENOUGH_JUDGED - checked)
    checks = min(lacking, len(judged), min(limit, len(unjudged)) // _PAIRS_FOR_EACH_JUDGED)
    unjudged = unjudged[: limit - checks]
    judged = judged[: checks if scope.holes else limit - len(unjudged)]
    # Pairs that have failed before go last, or they could end each job before it reached the rest.
    chosen = sorted([*unjudged, *judged], key=failed.__contains__)
    return PairsToLabel(chosen, len(judged), without_text, depth)


def left(store: Store, name: str) -> Left:
    """Unlike `select`, it keeps each block's counts, so that a page can ask at every load."""
    depth, seed = _default_depth(store, name, Scope()), store.settings.seed
    tops = Tops(store, runs.listing(store), depth)

    def count(block: Block) -> Left:
        pairs, _, graded, _, without_text = _wanted(block, tops, name, needs_text=True)
        sample = nsmallest(PAIRS_MEASURED, ((draw(seed, "label", *pair), pair) for pair in pairs))
        return Left(len(pairs), len(pairs & graded), without_text, sample)

    texts = store.rows("SELECT count(finished_at), max(finished_at) FROM imports")[0]
    version = digest((tops.blocks.runs_version, tops.left_out, depth, seed, tuple(texts)))
    *counts, samples = zip(
        *by_block(tops.blocks, ("to label", name), version, Left, count), strict=True
    )
    pairs, judged, without_text = map(sum, counts)
    return Left(pairs, judged, without_text, nsmallest(PAIRS_MEASURED, chain(*samples)))


def _wanted(block: Block, tops: Tops, name: str, needs_text: bool) -> _Wanted:
    store, span = block.store, (block.after, block.last)
    within = "topic_id > ? AND topic_id <= ?"
    columns = "topic_id, doc_id, copy_of, pooled, grade NOT NULL"
    rows = store.rows(f"SELECT {columns} FROM live_pairs WHERE {within}", span)
    # An identical document carries its original's label, as it does its grade.
    originals = {(topic, doc): (topic, copy_of) for topic, doc, copy_of, *_ in rows if copy_of}
    graded = {(topic, doc) for topic, doc, *_, is_graded in rows if is_graded}
    pooled = {(topic, doc) for topic, doc, _, is_pooled, _ in rows if is_pooled}
    labelled = _pairs(store, f"standing_judgments WHERE assessor = ? AND {within}", name, *span)
    results = tops.in_block(block).pairs() if tops.depth else ()
    wanted = {originals.get(pair, pair) for pair in pooled.union(results)} - labelled
    shown = _with_text(block, wanted, needs_text)
    return _Wanted(shown, pooled, graded, len(labelled & graded), len(wanted) - len(shown))


def _default_depth(store: Store, name: str, scope: Scope) -> int:
    """No less than last time, so that a job goes on as it began, whatever has been pooled since."""
    last = store.value("SELECT depth FROM label_sets WHERE name = ?", (name,))
    is_growing = store.value("SELECT 1 FROM pairs_to_come") or settling.active_steps(store)
    is_open = is_growing or not pool_steps.size(store)
    return max(last or 0, VERDICT_DEPTH if scope.holes or is_open else 0)


def _pairs(store: Store, source: str, *values: str) -> set[Pair]:
    return set(map(tuple, store.execute(f"SELECT topic_id, doc_id FROM {source}", values)))


def _with_text(block: Block, pairs: set[Pair], needs_text: bool) -> set[Pair]:
    """Like an assessor, a function can go by ids in a campaign that holds no such text at all."""
    store, titled = block.store, "SELECT id FROM topics WHERE title IS NOT NULL"
    if needs_text or store.value(titled):
        topic_ids = set(store.column(f"{titled} AND id > ? AND id <= ?", (block.after, block.last)))
        pairs = {pair for pair in pairs if pair[0] in topic_ids}
    if needs_text or store.value("SELECT 1 FROM documents"):
        doc_ids = documents.having_text(store, (doc_id for _, doc_id in pairs))
        pairs = {pair for pair in pairs if pair[1] in doc_ids}
    return pairs
