"""The coordinator's list of near-copies."""

from itertools import groupby
from typing import Any, NamedTuple

from workbench.campaign.contents import documents, near_copies
from workbench.campaign.results import disputes, near_copy_groups
from workbench.campaign.results.disputes import Dispute
from workbench.campaign.results.near_copy_groups import Group
from workbench.campaign.state.store import Store
from workbench.similarity.word_diff import Span, abridged
from workbench.web.support.paging import paginate

_ROWS = 50


class _Row(NamedTuple):
    pair: Dispute
    spans: list[Span]  # its text, as it differs from the group's first
    is_far: bool  # so that nothing is marked


class _ShownGroup(NamedTuple):
    group: Group
    rows: list[_Row]
    version: str
    is_accepted: bool


def page_values(store: Store) -> dict[str, Any]:
    """Pages are cut by document, since one group may hold thousands."""
    groups = near_copy_groups.listing(store)
    members = [(group, doc_id) for group in groups for doc_id in group.doc_ids]
    page = paginate(members, _ROWS, texts=lambda one: _names(*one))
    shown = [
        _ShownGroup(
            group,
            [_row(store, group, doc_id) for _, doc_id in of_group],
            near_copy_groups.version(store, group.topic_id, group.doc_ids[0]),
            near_copy_groups.is_accepted(store, group),
        )
        for group, of_group in groupby(page.rows, lambda one: one[0])
    ]
    conflicts = sum(group.conflicts for group in groups)
    return {"page": page, "groups": shown, "group_count": len(groups), "conflicts": conflicts}


def _names(group: Group, doc_id: str) -> list[str]:
    """Finding a document finds its whole group, unless that is large."""
    return [group.topic_id, doc_id, *group.doc_ids[:_ROWS]]


def _row(store: Store, group: Group, doc_id: str) -> _Row:
    first, document = (documents.get(store, id) for id in (group.doc_ids[0], doc_id))
    found = near_copies.differences(first, document)
    parts = [found.title, found.text, *found.fields.values()] if found else []
    spans = [span for part in parts if part for span in (*part, Span("same", " "))]
    plain = [Span("same", document.title or document.text)]
    pair = disputes.of_pair(store, (group.topic_id, doc_id))
    return _Row(pair, abridged(spans or plain), is_far=not found)
