"""From a line of a release back to the judgments that made it."""

import json
from collections.abc import Collection

from workbench.agreement.rules import RULES
from workbench.campaign.db.connection import Row
from workbench.campaign.qrels import releases
from workbench.campaign.qrels.releases import Release
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.formats.qrels.judgment_log import time_text
from workbench.messages import Message
from workbench.records import Purpose
from workbench.tables import Table

_JUDGMENTS = """
    SELECT judgments.*, is_model, judgments.id > :last OR finished_at > :made AS is_later
    FROM judgments JOIN people ON name = assessor LEFT JOIN imports ON imports.id = import_id
    WHERE topic_id = :topic AND doc_id IN (:document, :original) ORDER BY judgments.id"""


def trace(store: Store, name: str, topic_id: str, doc_id: str) -> Table:
    """Every judgment of the pair, with the part it played. The note says how they were resolved."""
    release = releases.named(store, name)
    topic = store.row(
        "SELECT * FROM release_topics WHERE release = ? AND topic_id = ?", (name, topic_id)
    )
    grade = json.loads(topic["grades"]).get(doc_id) if topic else None
    if topic is None or grade is None:
        raise NotFoundError(
            "release {name!r} has no line for document {doc_id!r} of topic {topic_id!r}; check "
            "the ids against its qrels",
            name=name,
            doc_id=doc_id,
            topic_id=topic_id,
        )
    sources = json.loads(topic["sources"])[doc_id]
    original = store.value("SELECT doc_id FROM judgments WHERE id = ?", (sources[0],))
    moment = {"last": release.last_judgment, "made": release.created_at}
    rows = store.rows(
        _JUDGMENTS, {"topic": topic_id, "document": doc_id, "original": original, **moment}
    )
    how = _how(release, [row for row in rows if row["id"] in sources], topic["owner"])
    if original != doc_id:
        how = Message("{how}, carried from its copy {id}", how=how, id=original)
    label = release.scale.label(grade)
    explanation = Message("Grade {grade} ({label}) is {how}.", grade=grade, label=label, how=how)
    columns = ["document", "assessor", "grade", "part", "purpose", "round", "time", "note"]
    listed = [
        [
            *(row["doc_id"], row["assessor"], row["grade"], _part(row, sources)),
            *(row["purpose"], row["round"], time_text(row["made_at"], "seconds"), row["note"]),
        ]
        for row in rows
    ]
    return Table(columns, listed, [explanation])


def _how(release: Release, sources: list[Row], owner: str | None) -> Message:
    first, count = sources[0], len(sources)
    if first["purpose"] == Purpose.ADJUDICATION:
        return Message("the decision of {name}", name=first["assessor"])
    if first["is_model"] and count > 1:
        return Message("the middle one of {count} model labels", count=count)
    if first["is_model"]:
        return Message("the model label given by {name}", name=first["assessor"])
    if count == 1:
        return Message("the grade given by {name}", name=first["assessor"])
    if len({row["grade"] for row in sources}) == 1:
        return Message("what all {count} assessors gave", count=count)
    tie = Message("any tie is drawn by lot, with seed {seed}", seed=release.seed)
    if any(row["assessor"] == owner for row in sources):
        tie = Message("any tie goes toward the topic's owner, {owner}", owner=owner)
    rule = RULES[release.rule].description
    return Message("{rule} of the {count} that counted ({tie})", rule=rule, count=count, tie=tie)


def _part(row: Row, sources: Collection[int]) -> str:
    if row["id"] in sources:
        return Message("counted")
    if row["is_later"]:
        return Message("after the release")
    if row["grade"] is None:
        reason = row["cannot_judge"]
        return Message("cannot judge: {reason}" if reason else "an undo", reason=reason)
    return Message("a model's, did not count" if row["is_model"] else "did not count")
