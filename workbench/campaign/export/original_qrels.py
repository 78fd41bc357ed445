"""Judging what published qrels lack. They become a release, and the rest are the added qrels."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from workbench.agreement.confusion import Confusion
from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.campaign.contents import topics
from workbench.campaign.contents.blocks import Blocks
from workbench.campaign.export import freezing
from workbench.campaign.ingest import judgment_import
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.qrels.resolve import ASSESSOR_RULE
from workbench.campaign.state.pair_judgments import judgments_where
from workbench.campaign.state.store import Store
from workbench.errors import ConflictError, WorkbenchError, unmatched_ids
from workbench.messages import Message, counted
from workbench.rankings import Qrels
from workbench.records import SCALES, Grade, Judgment, Purpose
from workbench.seeded import draw
from workbench.tables import Table

ORIGINAL = "original"  # the name of their assessor, and of their release
_PAIRS_FOR_A_CHECK = 10
_FEWEST_CHECKS = 20
_HIGHEST_GRADE = 9  # the desk has a key for each


def scale_for(qrels: Qrels) -> Sequence[Grade]:
    """It goes no higher than the qrels do, so that the added grades can stand beside theirs."""
    highest = int(qrels.grades.max(initial=1))
    if highest > _HIGHEST_GRADE:
        raise WorkbenchError("the qrels have a grade of {grade}; give their scale", grade=highest)
    for scale in SCALES.values():
        if max(scale.values) == highest:
            return scale.grades
    lowest = SCALES["binary"].grades[0]
    return [lowest, *(Grade(value, f"Grade {value}") for value in range(1, highest + 1))]


def adopt(store: Store, qrels: Qrels) -> list[str]:
    """Import and freeze the qrels, and keep to their topics. Returns the lines of a report."""
    qrels = qrels.where(qrels.grades >= 0)
    in_runs = set(store.column("SELECT DISTINCT key FROM runs, json_each(sizes)"))
    if ORIGINAL in releases.names(store):
        if releases.grades(store, ORIGINAL) != qrels.to_dict():
            raise ConflictError("the campaign began with other qrels; give those, or start another")
        return _drop_other_topics(store, in_runs)
    if in_runs.isdisjoint(qrels.topics):
        unmatched = unmatched_ids("topic", "the qrels", qrels.topics, "the runs", in_runs)
        raise WorkbenchError("{unmatched}; give the qrels of these runs", unmatched=unmatched)
    graded = zip(qrels.pairs(), qrels.grades.tolist(), strict=True)
    judgments = (Judgment(*pair, grade, ORIGINAL) for pair, grade in graded)
    lines = judgment_import.add_records(store, judgments).lines()
    lines += _drop_other_topics(store, in_runs)
    freezing.freeze(store, ORIGINAL, freezing.FreezeRequest(rule=ASSESSOR_RULE + ORIGINAL))
    return lines


def _drop_other_topics(store: Store, in_runs: set[str]) -> list[str]:
    """Those that were pooled before are left as they are, so one that was restored stays."""
    sql = (
        "SELECT topic_id FROM judgments UNION SELECT topic_id FROM picks "
        "JOIN pool_steps ON pool_steps.id = step_id WHERE import_id IS NULL"
    )
    if not (others := in_runs.difference(store.column(sql), topics.dropped_ids(store))):
        return []
    with store.transaction():
        store.mark_stale(others)
        for topic_id in others:
            topics.set_dropped(store, topic_id, True)
    return [Message("Dropped {topics} that the qrels lack.", topics=counted(len(others), "topic"))]


def mix_in_checks(store: Store) -> str:
    """Have a few original pairs judged again, unmarked, to measure how well the grades match.

    They come from the pool, so that they look like the other pairs of their topics.
    """
    missing = store.value("SELECT count(*) FROM live_pairs WHERE missing")
    if not missing:
        return Message("The qrels have no holes at this depth, so there is nothing to judge.")
    wanted = min(missing, max(_FEWEST_CHECKS, missing // _PAIRS_FOR_A_CHECK))
    original, seed = releases.grades(store, ORIGINAL), store.settings.seed
    rows = store.rows(
        "SELECT topic_id, doc_id FROM live_pairs WHERE pooled AND NOT waiting "
        "AND known_grade IS NULL AND topic_id IN (SELECT topic_id FROM pairs WHERE missing)"
    )
    pairs = [(topic, doc) for topic, doc in rows if doc in original.get(topic, ())]
    pairs.sort(key=lambda pair: draw(seed, "original check", *pair))
    checks = [Judgment(topic, doc, original[topic][doc], ORIGINAL) for topic, doc in pairs[:wanted]]
    judgment_import.add_known_records(store, checks)
    return Message(
        "The qrels lack {pairs}. To compare your grades with theirs, {checks} will be mixed in.",
        pairs=counted(missing, "pair"),
        checks=counted(len(checks), "original pair"),
    )


def added_since(store: Store, release: str, choice: QrelsChoice = OFFICIAL) -> Qrels:
    """Unlike a residual collection, these may be empty."""
    whole = resolve.resolved(store, choice)
    return whole.where(releases.qrels_of(store, release).find(whole) < 0)


def who_added(store: Store, release: str, choice: QrelsChoice = OFFICIAL) -> Table:
    """For each assessor: their part in what a release lacks, and how they graded its pairs."""
    added = set(added_since(store, release, choice).pairs())
    resolver, counts = resolve.Resolver(store, choice), Counter[str]()
    copies = 0  # of documents that the release grades, which nobody had to judge
    for sources in map(resolver.sources, Blocks(store).all()):
        for pair in added & sources.keys():
            new = [one.assessor for one in sources[pair] if (one.topic_id, one.doc_id) in added]
            counts.update(new)
            copies += not new
    checks, scale, rows = _checks(store, release), store.settings.scale, []
    for name, count in sorted(counts.items()):
        confusion = Confusion.of(Counter(checks[name]), scale.values)
        binary = confusion.binary(scale.relevant_from)
        figures = confusion.raw_agreement(), binary.raw_agreement(), binary.kappa()
        defined = [one if isinstance(one, float) else None for one in figures]
        rows.append([name, count, confusion.pairs, *defined])
    columns = ["assessor", "added", "checked", "same_grade", "same_relevance", "kappa_binary"]
    note = Message(
        "Added {pairs}. The last three columns compare each assessor with the earlier grades, on "
        "the pairs that were mixed in as checks.",
        pairs=counted(len(added), "pair"),
    )
    copied = Message(
        "Of the added pairs, {copies:,} took the earlier grade of an identical document.",
        copies=copies,
    )
    return Table(columns, rows, [note, copied] if copies else [note])


def _checks(store: Store, release: str) -> dict[str, list[tuple[int, int]]]:
    """By assessor: their grade and the release's, for each of its pairs that checked them."""
    earlier, both = releases.grades(store, release), defaultdict(list)
    where = (
        "(topic_id, doc_id) IN (SELECT topic_id, doc_id FROM judgment_rows WHERE purpose = ?) "
        "AND topic_id NOT IN (SELECT id FROM topics WHERE dropped)"
    )
    for (topic_id, doc_id), judgments in judgments_where(store, where, (Purpose.CHECK,)).items():
        if (grade := earlier.get(topic_id, {}).get(doc_id)) is not None:
            for one in judgments.answers:
                if one.purpose == Purpose.CHECK and one.grade is not None:
                    both[one.assessor].append((one.grade, grade))
    return both
