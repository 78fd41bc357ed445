"""One block's pairs on which there is more to say than a single grade."""

import json
from collections import defaultdict
from typing import Literal, NamedTuple

from workbench.analysis.grade_resampling import OpenPair
from workbench.campaign.contents.blocks import Block
from workbench.campaign.db.connection import IN_TOPICS
from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import judgments_where
from workbench.rankings import Qrels
from workbench.records import Pair, Purpose

State = Literal["disputed", "cannot-judge", "decided"]

_AMONG = f"topic_id {IN_TOPICS}"
# Without the first condition, SQLite would read every topic's judgments for each block.
_CONTESTED = f"""{_AMONG} AND (topic_id, doc_id) IN (
    SELECT topic_id, doc_id FROM pairs WHERE {_AMONG} AND judgment_count > 1 UNION
    SELECT topic_id, doc_id FROM judgment_rows
    WHERE {_AMONG} AND (cannot_judge != '' OR purpose = 'adjudication'))"""


class Contested(NamedTuple):
    # Each pair with what orders it: the spread of its grades, or when it was decided.
    by_state: dict[State, list[tuple[str, str, float]]]
    # The disputed pairs whose grade in the qrels could be an assessor's: their grades, and the
    # identical documents that carry that grade.
    open: dict[Pair, tuple[list[int], list[str]]]
    shared: int  # the pairs of the qrels that several assessors graded

    @classmethod
    def of(cls, block: Block) -> "Contested":
        return block.stored("contested", block.revision, cls, lambda: _read(block))

    def open_pairs(self, qrels: Qrels) -> list[OpenPair]:
        """`qrels` are the block's official ones."""
        row_of = {pair: row for row, pair in enumerate(qrels.pairs())}
        return [
            OpenPair([row_of[topic_id, one] for one in (doc_id, *copies)], grades)
            for (topic_id, doc_id), (grades, copies) in self.open.items()
        ]


def _read(block: Block) -> Contested:
    store, topic_ids = block.store, block.topics
    graded, copies = set(resolve.official(store, topic_ids).pairs()), defaultdict(list)
    for topic_id, doc_id, original in resolve.copies(store, topic_ids):
        if (topic_id, doc_id) in graded:
            copies[topic_id, original].append(doc_id)
    found, shared = Contested({"disputed": [], "cannot-judge": [], "decided": []}, {}, 0), 0
    for pair, one in judgments_where(store, _CONTESTED, {"topics": json.dumps(topic_ids)}).items():
        counted = one.grades(Purpose.GRADE, Purpose.SECOND_OPINION) if pair in graded else {}
        grades = sorted(counted.values())
        shared += (len(grades) > 1) * (1 + len(copies[pair]))
        if one.disputed:
            found.by_state["disputed"].append((*pair, grades[-1] - grades[0] if grades else 0))
            if grades:
                found.open[pair] = grades, copies[pair]
        if one.has_cannot_judge:
            found.by_state["cannot-judge"].append((*pair, 0))
        if one.decision and not one.reopened:
            found.by_state["decided"].append((*pair, one.decision.made_at or 0))
    return found._replace(shared=shared)
