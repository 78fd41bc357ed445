"""Saying how much of a set of qrels came from models, and from which."""

import json
from collections import Counter
from collections.abc import Collection, Mapping

from workbench.campaign.state.store import Store
from workbench.messages import Message, counted
from workbench.records import Pair


def in_release(store: Store, name: str) -> dict[Pair, list[str]]:
    """For each pair whose grade was made from labels, the models that gave them."""
    sql = "SELECT id, assessor FROM judgment_rows JOIN people ON name = assessor WHERE is_model"
    model_of = dict(map(tuple, store.execute(sql)))
    topics = store.rows("SELECT topic_id, sources FROM release_topics WHERE release = ?", (name,))
    return {
        (topic_id, doc_id): [model_of[id] for id in ids]
        for topic_id, sources in (topics if model_of else [])
        for doc_id, ids in json.loads(sources).items()
        if ids and ids[0] in model_of
    }


def described(store: Store, models: Mapping[Pair, Collection[str]]) -> list[str]:
    counts = Counter(name for names in models.values() for name in names)
    total = Message("Model labels give the grade of {pairs}.", pairs=counted(len(models), "pair"))
    return [total, *(_share(store, *one) for one in sorted(counts.items()))] if models else []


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
