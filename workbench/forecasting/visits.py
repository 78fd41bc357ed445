"""Grouping the most useful pairs by topic, so that an assessor reads each topic less often."""

from collections.abc import Sequence

from workbench.records import Pair


def by_topic(ranked: Sequence[Pair], count: int) -> dict[str, list[str]]:
    """`count` of these pairs, which come most useful first.

    Topics come in the order of their best pair, and each brings all of its documents along.
    """
    documents: dict[str, list[str]] = {}
    for topic, document in ranked:
        documents.setdefault(topic, []).append(document)
    visits = {}
    for topic, of_topic in documents.items():
        if count > 0:
            visits[topic] = of_topic[:count]
        count -= len(of_topic)
    return visits
