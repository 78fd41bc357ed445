"""Pairs whose document has changed since it was judged. Their grades count until replaced."""

from workbench.campaign.pool import pool_steps
from workbench.campaign.state import rounds
from workbench.campaign.state.store import Store
from workbench.messages import Message, Remedy, counted
from workbench.records import Pair

_IMPORTS_OF_DOCUMENTS = """
    SELECT count(*) FROM imports
    WHERE EXISTS (SELECT 1 FROM document_rows WHERE import_id = imports.id)"""
# Pairs that need no judgment and whose document has several texts, with when each was last judged.
_CANDIDATES = """
    SELECT topic_id, doc_id, (
        SELECT max(made_at) FROM standing_judgments AS one CROSS JOIN people ON name = assessor
        WHERE one.topic_id = p.topic_id AND one.doc_id = p.doc_id AND NOT is_model
        AND (purpose = 'adjudication' OR purpose = 'grade' AND NOT excluded)
    ) FROM live_pairs AS p
    WHERE judgment_count AND NOT missing
    AND (SELECT count(*) FROM document_rows WHERE id = doc_id) > 1"""
# Beside a title or text, other fields are often prices and counts, which change all the time.
_TEXTS = """
    SELECT finished_at, iif(title || text = '', fields, title || ' ' || text)
    FROM document_rows JOIN imports ON imports.id = import_id
    WHERE document_rows.id = ? AND finished_at NOT NULL AND digest NOT NULL ORDER BY import_id"""


def find(store: Store) -> list[Pair]:
    """Those that are already waiting to be judged again are left out."""
    if store.value(_IMPORTS_OF_DOCUMENTS) < 2:
        return []  # which saves a large campaign's overview from looking at every pair
    return [
        (topic_id, doc_id)
        for topic_id, doc_id, judged_at in store.rows(_CANDIDATES)
        if judged_at is not None and _has_changed(store, doc_id, judged_at)
    ]


def notice(changed: list[Pair]) -> Message:
    template = "For {pairs}, the document's text has changed since it was judged."
    return Message(template, pairs=counted(len(changed), "pair"))


def remarks(store: Store) -> list[Message]:
    """For the report of an import that may have replaced texts."""
    remedy = Message("The old grades count until you {act}.", act=Remedy("have them judged again"))
    return [notice(changed), remedy] if (changed := find(store)) else []


def judge_again(store: Store) -> Message:
    """Start a new round for just these pairs. Safe to repeat."""
    changed = find(store)
    # A grade that was imported has no place in the pool, from which work is handed out.
    is_picked = "SELECT picked FROM pairs WHERE topic_id = ? AND doc_id = ?"
    unpicked = [pair for pair in changed if not store.value(is_picked, pair)]
    step = pool_steps.listed_step("changed", unpicked, "its text changed after it was judged")
    with store.transaction():
        rounds.reopen_pairs(store, changed)
        pool_steps.extend(store, step)
    return Message("{pairs} will be judged again.", pairs=counted(len(changed), "pair"))


def _has_changed(store: Store, doc_id: str, judged_at: float) -> bool:
    """A judgment from before any text, as an imported one may be, is taken to be of the first."""
    texts = store.rows(_TEXTS, (doc_id,))
    seen = [text for added_at, text in texts if added_at <= judged_at] or [t for _, t in texts[:1]]
    return bool(seen) and bool(seen[-1].split() != texts[-1][1].split())
