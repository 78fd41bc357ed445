"""The audit of a campaign's qrels, and acting on its advice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.analysis.audit.figures import Audit, AuditBlock, AuditRequest
from workbench.analysis.audit.finds import pool_depth, rank_counts
from workbench.analysis.audit.next_judgments import Offer, Suggestion, best_of, groups_of, offers
from workbench.analysis.audit.sample_finds import SampleBlock, SampleFinds
from workbench.arrays import Indices
from workbench.campaign.contents import documents
from workbench.campaign.contents.blocks import Block, by_block
from workbench.campaign.db.packing import digest
from workbench.campaign.pool import budgets, pool_steps
from workbench.campaign.pool.tops import Tops
from workbench.campaign.results import scores
from workbench.campaign.results.block_scores import Scorer
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.rankings import Qrels
from workbench.scoring.method import Method
from workbench.tracking import tracked

AS_USUAL = AuditRequest()


def audit(store: Store, choice: QrelsChoice = OFFICIAL, request: AuditRequest = AS_USUAL) -> Audit:
    """A NotFoundError means that there is nothing to audit yet."""
    if choice.residual:
        raise WorkbenchError(
            "an audit needs all that the pool found; {remedy}",
            remedy=Remedy("keep the pairs of earlier releases"),
        )
    with store.snapshot():
        evaluation = scores.evaluation(store, choice, Method(request.relevant_from))
        if not evaluation.runs or not evaluation.topics:
            raise NotFoundError(
                "there is nothing to audit yet; add runs, pool them and judge some of the pool"
            )
        scorer = scores.scorer(store, choice, request.relevant_from)
        found = _of_blocks(scorer, request, partial(_suggestions, store, choice, request))
        return replace(
            found,
            sample=_sample_finds(scorer, evaluation.relevant_from),
            unfinished=0 if choice.release else progress.status(store).total("unfinished"),
            caption=evaluation.caption,
            remarks=(*found.remarks, evaluation.caption, *evaluation.remarks),
        )


def add_next(store: Store, found: Audit) -> pool_steps.Extension:
    """Add the audit's next judgments to the pool as one step."""
    if not found.suggestions:
        raise WorkbenchError("there is nothing to add; the runs' top results are all in the pool")
    chosen = [(one.topic, one.document) for one in found.suggestions]
    reason = "among the likeliest to be relevant, by the audit"
    step = pool_steps.listed_step("audit", chosen, reason, pairs=len(chosen))
    doc_ids = {doc_id for _, doc_id in chosen}
    if documents.count(store) and (lacking := documents.unknown(store, doc_ids)):
        count, remedy = counted(len(lacking), "document"), Remedy("add the text")
        remark = Message("No text yet for {documents}; {remedy}.", documents=count, remedy=remedy)
        step = step._replace(remarks=[remark])
    return pool_steps.extend(store, step)


def _of_blocks(
    scorer: Scorer, request: AuditRequest, suggest: Callable[[], list[Suggestion]]
) -> Audit:
    blocks, measure = scorer.blocks, request.measure
    teams = {run.name: run.team for run in blocks.stored}

    def counts_to(reach: int) -> Iterator[Indices]:
        def count(block: Block) -> Indices:
            return rank_counts(scorer.graded(block)[0], reach)

        return by_block(
            blocks, ("judged ranks", scorer.key, reach), scorer.version(), Indices, count
        )

    def sums(block: Block) -> AuditBlock:
        return AuditBlock.of(scorer.graded(block, measure)[0], teams, request, depth)

    depth = request.depth or pool_depth(counts_to, teams)
    key = "audit", scorer.key, measure, request.cutoff, request.depth, request.relevant_from
    found = by_block(blocks, key, digest((scorer.version(measure), teams, depth)), AuditBlock, sums)
    return Audit.of_blocks(found, teams, suggest, request, depth)


def _sample_finds(scorer: Scorer, relevant_from: int) -> SampleFinds | None:
    if (sample := scorer.sample) is None:
        return None

    def sums(block: Block) -> SampleBlock:
        return SampleBlock.of(sample.in_block(block), scorer.grades(block).qrels, relevant_from)

    key = "sample finds", scorer.key, relevant_from
    return SampleFinds.of(by_block(scorer.blocks, key, sample.version, SampleBlock, sums))


def _suggestions(store: Store, choice: QrelsChoice, request: AuditRequest) -> list[Suggestion]:
    """Each group of topics has a model of its own, which is fitted again only if they change."""

    def fit(group: Sequence[str], blocks: list[Block]) -> list[Offer]:
        grades = Qrels.joined([scorer.grades(block).qrels for block in blocks]).to_dict()
        known = budgets.pool_state(store, group).grades
        pooled = {topic: dict.fromkeys(known.get(topic, ())) | grades[topic] for topic in group}
        candidates = tops.candidates([topic for topic in group if topic not in tops.left_out])
        return offers(candidates, pooled, level, request.next, len(block_of))

    with store.snapshot():
        scorer = scores.scorer(store, choice, request.relevant_from)
        tops, level = (
            Tops(store, scorer.blocks.stored, DEFAULT_CANDIDATES),
            scorer.method.relevant_from or 1,
        )
        block_of = {
            id: one for one in scorer.blocks.all() for id in scorer.grades(one).qrels.topics
        }
        found = []
        for number, group in enumerate(tracked(groups_of(block_of, tops.run_count))):
            blocks = list(dict.fromkeys(block_of[id] for id in group))
            revisions = [block.revision for block in blocks]
            key = "next judgments", number, choice, level, request.next
            version = scorer.version(), group, revisions, len(block_of), tops.left_out
            found.append(store.cache.stored(key, version, list[Offer], partial(fit, group, blocks)))
    return best_of(found, request.next)
