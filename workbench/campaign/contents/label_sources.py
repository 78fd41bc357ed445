"""Saying how much of a set of qrels came from models, and from which."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

from workbench.campaign.contents.blocks import Block
from workbench.campaign.state.store import Store
from workbench.messages import Message, counted
from workbench.records import Judgment, Pair

Models = tuple[str, ...]


def among(store: Store, sources: Mapping[Pair, Sequence[Judgment]]) -> dict[Pair, Models]:
    """For each pair whose grade is made from labels, the models that gave them."""
    models = set(store.column("SELECT name FROM people WHERE is_model"))
    names = {pair: tuple(one.assessor for one in made_from) for pair, made_from in sources.items()}
    return {pair: given_by for pair, given_by in names.items() if given_by[0] in models}


def in_release(block: Block, name: str) -> dict[Pair, Models]:
    """The same, from the judgments that a release recorded."""
    store, span = block.store, (block.after, block.last)
    sql = (
        "SELECT id, assessor FROM judgment_rows CROSS JOIN people ON name = assessor "
        "WHERE is_model AND topic_id > ? AND topic_id <= ?"
    )
    model_of = dict(map(tuple, store.execute(sql, span)))
    topics = store.rows(
        "SELECT topic_id, sources FROM release_topics "
        "WHERE release = ? AND topic_id > ? AND topic_id <= ?",
        (name, *span),
    )
    return {
        (topic_id, doc_id): tuple(model_of[id] for id in ids)
        for topic_id, sources in (topics if model_of else [])
        for doc_id, ids in json.loads(sources).items()
        if ids and ids[0] in model_of
    }


def described(store: Store, pairs: Counter[Models]) -> list[str]:
    """`pairs` are counted by the models that labelled them."""
    counts = Counter(name for names in pairs.elements() for name in names)
    total = Message("Model labels give the grade of {pairs}.", pairs=counted(pairs.total(), "pair"))
    return [total, *(_share(store, *one) for one in sorted(counts.items()))] if pairs else []


def _share(store: Store, name: str, count: int) -> Message:
    values = {"name": name, "labels": counted(count, "label")}
    row = store.row("SELECT endpoint, prompt_hash FROM label_sets WHERE name = ?", (name,))
    if row is None or row["endpoint"] is None:
        return Message("{name} gave {labels}; no prompt is recorded.", **values)
    return Message(
        "{name} gave {labels}: it is the model {model}, with the prompt {hash}.",
        model=json.loads(row["endpoint"])["model"],
        hash=row["prompt_hash"],
        **values,
    )
