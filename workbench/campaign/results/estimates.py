"""Estimates from the campaign's random sample, and the refusal of any that would be biased."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.analysis.estimates import Estimates, JudgedSample
from workbench.campaign.contents import runs
from workbench.campaign.db.connection import Row
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.qrels.revisions import fingerprint
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.formats.qrels.qrels_text import format_sampled
from workbench.messages import Message, Remedy, counted, first_few, joined, quoted
from workbench.pooling.sample import SAMPLE, Sample, Stratum
from workbench.records import Pair
from workbench.scoring.evaluation import threshold_sentence

# Why a drawn pair has no grade, and what to do about it.
_CAUSES = {
    "unjudgeable": "{pairs} marked “cannot judge”, such as {example}; fix the text, and import or "
    "adjudicate a grade.",
    "waiting": "{pairs} waiting for text, such as {example}; add the topics or documents.",
    "later": "{pairs} put off for later, such as {example}; have the assessors return to them.",
    "open": "{pairs} not judged yet, such as {example}; finish judging.",
    "unused": "{pairs} graded only by judgments that these qrels leave out, such as {example}; "
    "choose other qrels.",
}
_UNGRADED = """
    SELECT topic_id, doc_id, CASE
        WHEN grade NOT NULL THEN 'unused'
        WHEN unjudgeable THEN 'unjudgeable'
        WHEN waiting THEN 'waiting'
        WHEN EXISTS (
            SELECT 1 FROM queues WHERE put_off
            AND queues.topic_id = pairs.topic_id AND queues.doc_id = pairs.doc_id
        ) THEN 'later'
        ELSE 'open'
    END
    FROM json_each(?) CROSS JOIN pairs
    ON topic_id = json_extract(value, '$[0]') AND doc_id = json_extract(value, '$[1]')
"""


def estimates(
    store: Store,
    choice: QrelsChoice = OFFICIAL,
    cutoffs: Sequence[int] = (),
    relevant_from: int | None = None,
) -> Estimates:
    """For the runs that go with the qrels. A NotFoundError means that there is no sample."""
    level = relevant_from or resolve.scale_of(store, choice).relevant_from

    def compute() -> Estimates:
        judged, on_sample = latest_finished(store, choice)
        stored = runs.listing(store, release=choice.runs_of)
        found = judged.estimates(runs.load(store, stored), level, cutoffs)
        on_qrels = (*resolve.remarks(store, choice), threshold_sentence(level))
        return replace(found, remarks=(*on_sample, *found.remarks, *on_qrels))

    version = (fingerprint(store), choice, tuple(cutoffs), level)
    return store.cache.get("estimates", version, compute)


def sampled_qrels(store: Store, choice: QrelsChoice, binary: bool) -> tuple[str, list[str]]:
    """The file's text, and remarks on its sample.

    It is refused like the estimates, as it could not tell a skipped pair from one not drawn.
    """
    judged, remarks = latest_finished(store, choice)
    graded = judged.qrels
    if binary:
        grades = graded.grades.copy()
        grades[grades >= 0] = grades[grades >= 0] >= resolve.scale_of(store, choice).relevant_from
        graded = replace(graded, grades=grades)
    return format_sampled(graded, judged.strata.tolist()), remarks


def active_samples(store: Store, release: str | None = None) -> list[Row]:
    """The steps that stand, or that stood when the release was frozen. The latest is first."""
    if release is None:
        return [step for step in _sample_steps(store) if not step["withdrawn"]]
    return store.rows(
        "SELECT pool_steps.* FROM release_samples JOIN pool_steps ON id = step_id "
        "WHERE release = ? ORDER BY id DESC",
        (release,),
    )


def _sample_steps(store: Store) -> list[Row]:
    """The latest that stands comes first."""
    sql = "SELECT * FROM pool_steps WHERE strategy = ? ORDER BY withdrawn, id DESC"
    return store.rows(sql, (SAMPLE,))


def _require_samples(store: Store, release: str | None) -> list[Row]:
    if active := active_samples(store, release):
        return active
    if release:
        raise NotFoundError(
            "release {release!r} was frozen with no random sample; judge one, and freeze again",
            release=release,
        )
    if withdrawn := _sample_steps(store):
        remedy = Remedy("put it back", step=withdrawn[0]["id"])
        raise NotFoundError("the sample was withdrawn; {remedy}", remedy=remedy)
    raise NotFoundError(
        "the campaign has no random sample, and pairs chosen any other way would bias the "
        "estimates; {remedy}",
        remedy=Remedy("draw one"),
    )


def _topics_in_play(store: Store, release: str | None) -> set[str]:
    if release is None:
        return set(store.column("SELECT id FROM topics WHERE NOT dropped"))
    unfinished = releases.named(store, release).kept_unfinished
    return {*releases.qrels_of(store, release).topics, *(one.topic_id for one in unfinished)}


def _sample(store: Store, step: Row, topic_ids: Collection[str]) -> Sample:
    rows = store.execute(
        "SELECT topic_id, stratum, documents, undrawn FROM picks WHERE step_id = ? ORDER BY id",
        (step["id"],),
    )
    strata = [
        Stratum(topic_id, number, json.loads(drawn), json.loads(undrawn))
        for topic_id, number, drawn, undrawn in rows
        if topic_id in topic_ids
    ]
    return Sample(strata, json.loads(step["settings"])["candidates"])


def latest_finished(store: Store, choice: QrelsChoice) -> tuple[JudgedSample, list[str]]:
    """The latest fully judged sample, with a remark if a later one is still being judged."""
    in_play = _topics_in_play(store, choice.release)
    steps = _require_samples(store, choice.release)
    grades = resolve.resolved(store, choice)
    graded = set(grades.pairs())
    unfinished: list[tuple[int, Sample]] = []
    for step in steps:
        sample = _sample(store, step, in_play)
        if not sample.strata:
            continue
        if not graded.issuperset(sample.pairs()):
            unfinished.append((step["id"], sample))
            continue
        text = "The sample of step {step} is used, since that of step {later} is unfinished."
        remarks = [Message(text, step=step["id"], later=later) for later, _ in unfinished[:1]]
        return JudgedSample.of(sample, grades), [*remarks]
    if not unfinished:
        raise WorkbenchError("every topic of the sample is dropped; bring some back")
    if choice.release and not choice.residual:
        raise WorkbenchError(
            "the sample was unfinished when release {release!r} was frozen, so estimates would "
            "be biased; grade all of it, and freeze again",
            release=choice.release,
        )
    raise _unfinished(store, *unfinished[0], graded)


def _unfinished(store: Store, step_id: int, sample: Sample, graded: set[Pair]) -> WorkbenchError:
    drawn = list(sample.pairs())
    lacking = [pair for pair in drawn if pair not in graded]
    by_cause: defaultdict[str, list[Pair]] = defaultdict(list)
    for topic_id, doc_id, cause in store.execute(_UNGRADED, (json.dumps(lacking),)):
        by_cause[cause].append((topic_id, doc_id))
    lines = [
        Message(
            "the sample of step {step} is unfinished, with no grade for {lacking:,} of its "
            "{pairs}. What is left over is seldom like the rest, so estimates would be biased.",
            step=step_id,
            lacking=len(lacking),
            pairs=counted(len(drawn), "pair"),
        )
    ]
    for cause, text in _CAUSES.items():
        if pairs := by_cause[cause]:
            topic, document = map(quoted, pairs[0])
            example = Message("document {doc} for topic {topic}", doc=document, topic=topic)
            lines.append(Message(text, pairs=counted(len(pairs), "pair"), example=example))
    begun = {pair[0] for pair in drawn if pair in graded}
    if begun and (ids := sorted({topic_id for topic_id, _ in lacking} - begun)):
        text = (
            "{topics} not begun: {ids}; judge them, or drop them to estimate for the other topics "
            "alone."
        )
        lines.append(Message(text, topics=counted(len(ids), "topic"), ids=first_few(ids)))
    return WorkbenchError(joined(lines, "\n"))
