"""Estimates from the campaign's random sample, and the refusal of any that would be biased."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.analysis.estimates import Estimates, JudgedSample, SampleSums, checked_cutoffs
from workbench.arrays import summed
from workbench.campaign.contents import runs
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.db.connection import Row
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.formats.qrels.qrels_text import format_sampled
from workbench.messages import Message, Remedy, counted, first_few, joined, quoted
from workbench.pooling.sample import SAMPLE, Sample, Stratum
from workbench.records import Pair
from workbench.scoring.evaluation import threshold_sentence
from workbench.tracking import tracked

# Why a drawn pair has no grade, and what to do about it.
_CAUSES = {
    "unjudgeable": Message(
        "{pairs} marked “cannot judge”, such as {example}; fix the text, and import or "
        "adjudicate a grade."
    ),
    "waiting": Message("{pairs} waiting for text, such as {example}; add the topics or documents."),
    "later": Message(
        "{pairs} put off for later, such as {example}; have the assessors return to them."
    ),
    "open": Message("{pairs} not judged yet, such as {example}; finish judging."),
    "unused": Message(
        "{pairs} graded only by judgments that these qrels leave out, such as {example}; "
        "choose other qrels."
    ),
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


@dataclass(frozen=True)
class DrawnSample:
    """A step's sample, with the qrels that grade it. Make and use it within one snapshot."""

    step: Row
    resolver: resolve.Resolver
    release: releases.Release | None
    remarks: tuple[str, ...] = ()

    @property
    def version(self) -> object:
        """With a block's revision, this is all that the block's part depends on."""
        return self.step["id"], self.step["created_at"], self.resolver.version

    @property
    def reach(self) -> int:
        return int(json.loads(self.step["settings"])["candidates"])

    def in_block(self, block: Block) -> JudgedSample:
        return JudgedSample.of(self.drawn(block), self.resolver.qrels(block))

    def drawn(self, block: Block) -> Sample:
        """Of the topics in play, or those that were when the release was frozen."""
        name = self.release.name if self.release else None
        topic_ids = set(releases.grades_in(block, name) if name else block.topics)
        rows = block.store.execute(
            "SELECT topic_id, stratum, documents, undrawn FROM picks "
            "WHERE step_id = ? AND topic_id > ? AND topic_id <= ? ORDER BY topic_id, id",
            (self.step["id"], block.after, block.last),
        )
        strata = [
            Stratum(topic_id, number, json.loads(drawn), json.loads(undrawn))
            for topic_id, number, drawn, undrawn in rows
            if topic_id in topic_ids or topic_id in self._frozen_unfinished
        ]
        return Sample(strata, self.reach)

    @cached_property
    def _frozen_unfinished(self) -> set[str]:
        return {one.topic_id for one in self.release.kept_unfinished} if self.release else set()


class _Gaps(NamedTuple):
    """What one block of a sample lacks."""

    drawn: int
    lacking: dict[str, int]  # of those, the pairs with no grade, by cause
    examples: dict[str, Pair]
    not_begun: list[str]
    is_begun: bool


def estimates(
    store: Store,
    choice: QrelsChoice = OFFICIAL,
    cutoffs: Sequence[int] = (),
    relevant_from: int | None = None,
) -> Estimates:
    """For the runs that go with the qrels. A NotFoundError means that there is no sample."""
    with store.snapshot():
        level = relevant_from or resolve.scale_of(store, choice).relevant_from
        blocks = Blocks(store, runs.listing(store, release=choice.runs_of))
        sample = _latest_finished(blocks, choice)
        checked = checked_cutoffs(cutoffs, sample.reach)

        def sums(block: Block) -> SampleSums:
            return sample.in_block(block).sums(block.runs(), level, checked)

        key = "estimates", choice, level, checked
        version = sample.version, blocks.runs_version, [run.name for run in blocks.stored]
        total = SampleSums.total(by_block(blocks, key, version, SampleSums, sums))
        found = total.estimates(sample.reach, sample.remarks)
        on_qrels = (*resolve.remarks(store, choice), threshold_sentence(level))
    return replace(found, remarks=(*found.remarks, *on_qrels))


def sampled_qrels(store: Store, choice: QrelsChoice, binary: bool) -> tuple[str, Sequence[str]]:
    """The file's text, and remarks on its sample.

    It is refused like the estimates, as it could not tell a skipped pair from one not drawn.
    """

    def text(judged: JudgedSample) -> str:
        grades = judged.qrels.grades.copy()
        if binary:
            grades[grades >= 0] = grades[grades >= 0] >= relevant_from
        return format_sampled(replace(judged.qrels, grades=grades), judged.strata.tolist())

    with store.snapshot():
        blocks, relevant_from = Blocks(store), resolve.scale_of(store, choice).relevant_from
        sample = _latest_finished(blocks, choice)
        return "".join(text(sample.in_block(one)) for one in tracked(blocks.all())), sample.remarks


def finished_sample(blocks: Blocks, choice: QrelsChoice) -> DrawnSample | None:
    try:
        return _latest_finished(blocks, choice)
    except WorkbenchError:
        return None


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
    sql = "SELECT * FROM pool_steps WHERE strategy = ? AND import_id IS NULL"
    return store.rows(f"{sql} ORDER BY withdrawn, id DESC", (SAMPLE,))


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


def _latest_finished(blocks: Blocks, choice: QrelsChoice) -> DrawnSample:
    """The latest fully judged sample, with a remark if a later one is still being judged."""
    store = blocks.store
    release = releases.named(store, choice.release) if choice.release else None
    steps, resolver = _require_samples(store, choice.release), resolve.Resolver(store, choice)
    unfinished: list[tuple[int, list[_Gaps]]] = []
    for step in steps:
        sample, key = DrawnSample(step, resolver, release), ("sample gaps", step["id"], choice)
        gaps = [_stored_gaps(sample, key, block) for block in tracked(blocks.all())]
        if any(block.lacking for block in gaps):
            unfinished.append((step["id"], gaps))
        elif any(block.drawn for block in gaps):
            text = "The sample of step {step} is used, since that of step {later} is unfinished."
            remarks = (Message(text, step=step["id"], later=later) for later, _ in unfinished[:1])
            return replace(sample, remarks=tuple(remarks))
    if not unfinished:
        raise WorkbenchError("every topic of the sample is dropped; bring some back")
    if choice.release and not choice.residual:
        raise WorkbenchError(
            "the sample was unfinished when release {release!r} was frozen, so estimates would "
            "be biased; grade all of it, and freeze again",
            release=choice.release,
        )
    raise _unfinished(*unfinished[0])


def _stored_gaps(sample: DrawnSample, key: object, block: Block) -> _Gaps:
    # Putting a pair off changes no revision.
    sql = "SELECT topic_id, doc_id FROM queues WHERE put_off AND topic_id > ? AND topic_id <= ?"
    put_off = list(map(tuple, block.store.execute(sql, (block.after, block.last))))
    version = sample.version, block.revision, put_off
    return block.stored(key, version, _Gaps, partial(_gaps, sample, block))


def _gaps(sample: DrawnSample, block: Block) -> _Gaps:
    drawn, graded = list(sample.drawn(block).pairs()), set(sample.resolver.qrels(block).pairs())
    lacking = [pair for pair in drawn if pair not in graded]
    causes = block.store.rows(_UNGRADED, (json.dumps(lacking),))
    begun = {pair[0] for pair in drawn if pair in graded}
    return _Gaps(
        drawn=len(drawn),
        lacking=Counter(cause for *_, cause in causes),
        examples={cause: (topic_id, doc_id) for topic_id, doc_id, cause in reversed(causes)},
        not_begun=sorted({topic_id for topic_id, _ in lacking} - begun),
        is_begun=bool(begun),
    )


def _unfinished(step_id: int, gaps: list[_Gaps]) -> WorkbenchError:
    counts = summed(block.lacking for block in gaps)
    examples = {cause: pair for block in reversed(gaps) for cause, pair in block.examples.items()}
    lines = [
        Message(
            "the sample of step {step} is unfinished, with no grade for {lacking:,} of its "
            "{pairs}. What is left over is seldom like the rest, so estimates would be biased.",
            step=step_id,
            lacking=counts.total(),
            pairs=counted(sum(block.drawn for block in gaps), "pair"),
        )
    ]
    for cause, reason in _CAUSES.items():
        if count := counts[cause]:
            topic, document = map(quoted, examples[cause])
            example = Message("document {doc} for topic {topic}", doc=document, topic=topic)
            lines.append(Message(reason.template, pairs=counted(count, "pair"), example=example))
    ids = [topic_id for block in gaps for topic_id in block.not_begun]
    if ids and any(block.is_begun for block in gaps):
        text = (
            "{topics} not begun: {ids}; judge them, or drop them to estimate for the other topics "
            "alone."
        )
        lines.append(Message(text, topics=counted(len(ids), "topic"), ids=first_few(ids)))
    return WorkbenchError(joined(lines, "\n"))
