"""Which pairs a model is asked about, and in what order."""

import json
from typing import NamedTuple

from workbench.campaign.contents import runs
from workbench.campaign.labels.requests import VERDICT_DEPTH, Scope
from workbench.campaign.pool import pool_steps, settling
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state.store import Store
from workbench.records import Pair
from workbench.seeded import draw

# A forecast learns what labels are worth from pairs that also have a grade. Where those would be
# left out, up to one pair in ten is a judged one, until the model has labelled this many.
_ENOUGH_JUDGED = 100
_PAIRS_FOR_EACH_JUDGED = 10


class PairsToLabel(NamedTuple):
    pairs: list[Pair]
    judged: int  # how many of them have a grade from people
    without_text: int  # left out, since there is nothing to show
    depth: int


def select(store: Store, name: str, scope: Scope, needs_text: bool = True) -> PairsToLabel:
    """Unjudged pairs come first. Their order is random, so any part of them is a fair sample."""
    depth = _default_depth(store, name, scope) if scope.depth is None else scope.depth
    # An identical document carries its original's label, as it does its grade.
    rows = store.rows("SELECT topic_id, doc_id, copy_of, pooled, grade NOT NULL FROM live_pairs")
    originals = {(topic, doc): (topic, copy_of) for topic, doc, copy_of, *_ in rows if copy_of}
    graded = {(topic, doc) for topic, doc, *_, is_graded in rows if is_graded}
    pooled = {(topic, doc) for topic, doc, _, is_pooled, _ in rows if is_pooled}
    labelled = _pairs(store, "standing_judgments WHERE assessor = ?", name)
    failed = _pairs(store, "label_failures WHERE name = ?", name)

    wanted = {originals.get(pair, pair) for pair in pooled | _top_results(store, depth)} - labelled
    shown = _with_text(store, wanted, needs_text)
    seed = store.settings.seed
    ordered = sorted(
        shown, key=lambda pair: (pair in failed, pair not in pooled, draw(seed, "label", *pair))
    )
    unjudged = [pair for pair in ordered if pair not in graded]
    judged = [pair for pair in ordered if pair in graded]
    limit = scope.limit or len(ordered)
    lacking = max(0, _ENOUGH_JUDGED - len(labelled & graded))
    checks = min(lacking, len(judged), min(limit, len(unjudged)) // _PAIRS_FOR_EACH_JUDGED)
    unjudged = unjudged[: limit - checks]
    judged = judged[: checks if scope.holes else limit - len(unjudged)]
    # Pairs that have failed before go last, or they could end each job before it reached the rest.
    chosen = sorted([*unjudged, *judged], key=failed.__contains__)
    return PairsToLabel(chosen, len(judged), len(wanted) - len(shown), depth)


def _top_results(store: Store, depth: int) -> set[Pair]:
    if not depth or not (stored := runs.listing(store)):
        return set()
    return {(id, one) for id, doc_ids in Tops(store, stored, depth).documents() for one in doc_ids}


def _default_depth(store: Store, name: str, scope: Scope) -> int:
    """No less than last time, so that a job goes on as it began, whatever has been pooled since."""
    last = store.value("SELECT depth FROM label_sets WHERE name = ?", (name,))
    is_growing = store.value("SELECT 1 FROM pairs_to_come") or settling.active_steps(store)
    is_open = is_growing or not pool_steps.size(store)
    return max(last or 0, VERDICT_DEPTH if scope.holes or is_open else 0)


def _pairs(store: Store, source: str, name: str) -> set[Pair]:
    return set(map(tuple, store.execute(f"SELECT topic_id, doc_id FROM {source}", (name,))))


def _with_text(store: Store, pairs: set[Pair], needs_text: bool) -> set[Pair]:
    """Like an assessor, a function can go by ids in a campaign that holds no such text at all."""
    topic_ids = set(store.column("SELECT id FROM topics WHERE title IS NOT NULL"))
    if needs_text or topic_ids:
        pairs = {pair for pair in pairs if pair[0] in topic_ids}
    if needs_text or store.value("SELECT 1 FROM documents"):
        sql = (
            "SELECT value FROM json_each(?) WHERE (SELECT digest FROM documents "
            "WHERE documents.id = value ORDER BY import_id DESC LIMIT 1) NOT NULL"
        )
        doc_ids = set(store.column(sql, (json.dumps(list({doc_id for _, doc_id in pairs})),)))
        pairs = {pair for pair in pairs if pair[1] in doc_ids}
    return pairs
