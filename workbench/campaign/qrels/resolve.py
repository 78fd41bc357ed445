"""From judgments to qrels, a block of topics at a time."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from workbench.agreement.dawid_skene import likeliest_grades
from workbench.agreement.matrix import Given
from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.agreement.rules import RULES, PairGrades, by_likeliest, median
from workbench.arrays import Mask, summed
from workbench.campaign.contents import label_sources, people
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.db.connection import IN_TOPICS
from workbench.campaign.db.packing import digest
from workbench.campaign.qrels import releases
from workbench.campaign.state.pair_judgments import PairJudgments, judgments_in
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message, counted
from workbench.rankings import Qrels
from workbench.records import Judgment, Pair, Purpose, Scale

ASSESSOR_RULE = "assessor:"
MODEL_RULE = Message(
    "Model labels fill the pairs that people have not graded. Where models differ, the middle "
    "label counts, and a tie between two is drawn by lot with the campaign's seed."
)
_LATER_RUNS = Message(
    "These are not the release's own results: a run that came later had no part in its pool, "
    "and may score too low."
)

_AMONG = f"topic_id {IN_TOPICS}"

T = TypeVar("T")
Copy = tuple[str, str, str]  # a topic, a document, and the identical one whose grade it carries


class Resolver:
    """One choice of qrels. Make and use it within one snapshot."""

    def __init__(self, store: Store, choice: QrelsChoice = OFFICIAL) -> None:
        self._store, self._choice, self._seed = store, choice, store.settings.seed
        self._assessor = None if choice.rule in RULES else _assessor(store, choice.rule)
        self._rule = None if self._assessor else RULES[choice.rule].resolve
        learnt = None
        if not (self._assessor or self._rule):
            learnt = _likeliest(store)
            self._rule = partial(by_likeliest, learnt)
        frozen = [
            releases.named(store, id).checksum for id in (choice.release, choice.residual) if id
        ]
        # With a block's revision, this is all that the block's grades depend on.
        self.version = digest((choice, self._seed, frozen, learnt and [*learnt.items()]))
        if choice.residual:
            self._require_some_left(choice.residual)

    def version_of(self, block: Block) -> object:
        """All that the block's grades depend on. A release outlasts every judgment."""
        return self.version, None if self._choice.release else block.revision

    def qrels(self, block: Block) -> Qrels:
        """One grade for each judged pair, by topic and then document."""
        whole, earlier = self._whole(block), self._choice.residual
        return whole.where(self._frozen(earlier, block).find(whole) < 0) if earlier else whole

    def sources(self, block: Block) -> dict[Pair, list[Judgment]]:
        """For each pair of the qrels as they stand, the judgments that its grade is made from."""
        topic_ids = block.topics
        by_pair = judgments_in(self._store, topic_ids)
        if self._assessor:
            graded = {pair: [one] for pair, one in _answers(by_pair, self._assessor).items()}
        else:
            graded = {pair: made for pair, one in by_pair.items() if (made := _counted(one))}
        labels = {
            pair: [one for one in judgments.model_answers if one.grade is not None]
            for pair, judgments in by_pair.items()
            if self._choice.with_models and judgments.model_grades()
        }
        carried = copies(self._store, topic_ids)
        return _with_copies(carried, labels) | _with_copies(carried, graded)

    def by_rule(self, by_pair: Mapping[Pair, PairJudgments]) -> dict[Pair, int]:
        """The grades of these pairs, without models or copies."""
        if self._rule is None:
            answers = _answers(by_pair, self._assessor).items()
            return {pair: answer.grade for pair, answer in answers if answer.grade is not None}
        owners, found = topic_owners(self._store, {topic_id for topic_id, _ in by_pair}), {}
        for pair, judgments in by_pair.items():
            if judgments.decision and judgments.decision.grade is not None:
                found[pair] = judgments.decision.grade
            elif grades := judgments.grades(Purpose.GRADE):
                found[pair] = self._rule(PairGrades(*pair, grades, owners[pair[0]]), self._seed)
        return found

    def _whole(self, block: Block) -> Qrels:
        store, choice = self._store, replace(self._choice, residual=None)
        if choice.release:
            return self._frozen(choice.release, block)
        topic_ids = block.topics
        if choice == OFFICIAL:
            return official(store, topic_ids)
        by_pair, carried = judgments_in(store, topic_ids), copies(store, topic_ids)
        labels = _model_labels(store, by_pair) if choice.with_models else {}
        merged = _with_copies(carried, labels) | _with_copies(carried, self.by_rule(by_pair))
        return _as_qrels((*pair, grade) for pair, grade in sorted(merged.items()))

    def _frozen(self, release: str, block: Block) -> Qrels:
        return Qrels.from_dict(releases.grades_in(block, release))

    def _require_some_left(self, earlier: str) -> None:
        def sizes(block: Block) -> tuple[int, int]:
            return len(self._whole(block)), len(self.qrels(block))

        key = "residual sizes", self._choice
        found = by_block(Blocks(self._store), key, self.version, tuple[int, int], sizes)
        whole, left = map(sum, zip(*found, strict=True))
        if whole and not left:
            raise WorkbenchError(
                "release {earlier!r} judged every pair of these qrels, so none would be left; name "
                "an earlier release, or judge more pairs",
                earlier=earlier,
            )


def resolved(store: Store, choice: QrelsChoice = OFFICIAL) -> Qrels:
    """Every block's qrels as one. Unjudged pairs are left out."""
    with store.snapshot():
        resolver, key = Resolver(store, choice), ("qrels", choice)
        return Qrels.joined(
            [*by_block(Blocks(store), key, resolver.version, Qrels, resolver.qrels)]
        )


def scale_of(store: Store, choice: QrelsChoice) -> Scale:
    """A release keeps its own, whatever the campaign's has become."""
    return releases.named(store, choice.release).scale if choice.release else store.settings.scale


def copies(store: Store, topic_ids: Iterable[str]) -> list[Copy]:
    rows = store.execute(
        f"SELECT topic_id, doc_id, copy_of FROM pairs WHERE copy_of NOT NULL AND {_AMONG} "
        f"UNION ALL SELECT * FROM standing_imported_copies WHERE {_AMONG}",
        {"topics": json.dumps(list(topic_ids))},
    )
    return [tuple(row) for row in rows]


def official(store: Store, topic_ids: Iterable[str]) -> Qrels:
    """These topics' qrels under the default rule, which are kept ready."""
    return _as_qrels(
        store.execute(
            f"SELECT topic_id, doc_id, grade FROM pairs WHERE grade IS NOT NULL AND {_AMONG} "
            "UNION ALL SELECT topic_id, copy.doc_id, grade FROM standing_imported_copies AS copy "
            "CROSS JOIN pairs AS original USING (topic_id) "
            "WHERE original.doc_id = copy.copy_of AND original.copy_of IS NULL "
            f"AND grade IS NOT NULL AND {_AMONG} ORDER BY 1, 2",
            {"topics": json.dumps(list(topic_ids))},
        )
    )


def model_labels(store: Store) -> Qrels:
    """The models' middle label for each pair that has any, whether or not people graded it."""

    def read(block: Block) -> Qrels:
        sql = f"SELECT DISTINCT topic_id FROM pairs WHERE label_count AND {_AMONG}"
        topic_ids = store.column(sql, {"topics": json.dumps(block.topics)})
        labels = _model_labels(store, judgments_in(store, topic_ids))
        labels = _with_copies(copies(store, topic_ids), labels)
        return _as_qrels((*pair, label) for pair, label in sorted(labels.items()))

    return Qrels.joined(
        [*by_block(Blocks(store), "model labels", store.settings.seed, Qrels, read)]
    )


def labelled(store: Store, choice: QrelsChoice, qrels: Qrels) -> Mask | None:
    """The rows of these qrels that hold a model's label. Of a release's, any may."""
    if choice.release:
        with_models = releases.named(store, choice.release).with_models
        return np.ones(len(qrels), np.bool_) if with_models else None
    if choice.with_models or is_a_models(store, choice):
        peoples = official(store, qrels.topics)
        return np.asarray((peoples.find(qrels) < 0) | is_a_models(store, choice))
    return None


def is_a_models(store: Store, choice: QrelsChoice) -> bool:
    """Whether the rule takes the labels of one model for the grades."""
    name = choice.rule.removeprefix(ASSESSOR_RULE)
    person = None if choice.rule in RULES else people.find(store, name)
    return bool(person and person.is_model)


def live_total(store: Store, figure: Literal["graded", "disputed"]) -> int:
    """How many pairs are so, in the topics that are not dropped."""
    dropped = "SELECT id FROM topics WHERE dropped"
    sql = f"SELECT total({figure}) FROM topic_totals WHERE topic_id NOT IN ({dropped})"
    return int(store.value(sql))


def remarks(store: Store, choice: QrelsChoice) -> list[str]:
    """What a reader of these qrels, or of scores made from them, should know."""
    return [*source(store, choice), *caveats(store, choice)]


def source(store: Store, choice: QrelsChoice) -> list[str]:
    """Sentences that tell these qrels from any others of the campaign."""
    with_models = choice.with_models
    if choice.release:
        release = releases.named(store, choice.release)
        with_models = release.with_models
        text = "The qrels are release {name}, of {date}."
        first = Message(text, name=release.name, date=release.made)
    elif choice.rule in RULES:
        text = "The qrels are the current judgments, resolved by the rule {rule}."
        first = Message(text, rule=choice.rule)
    else:
        text = "The qrels are the current grades of {name}, in the topics that they judged."
        first = Message(text, name=choice.rule.removeprefix(ASSESSOR_RULE))
    sentences: list[str] = [first, MODEL_RULE] if with_models else [first]
    sentences += label_provenance(store, choice)
    if choice.residual:
        text = "The pairs that release {name} judged are left out."
        sentences.append(Message(text, name=choice.residual))
    if choice.current_runs:
        sentences.append(_LATER_RUNS)
    return sentences


def label_provenance(store: Store, choice: QrelsChoice) -> list[str]:
    """How many of these grades are model labels, and from which models and prompts."""
    frozen = releases.named(store, choice.release) if choice.release else choice
    if frozen.rule in RULES and not frozen.with_models:
        return []

    def count(block: Block) -> dict[tuple[str, ...], int]:
        if choice.release:
            by_pair = label_sources.in_release(block, choice.release)
        else:
            by_pair = label_sources.among(store, resolver.sources(block))
        left_out = releases.grades_in(block, choice.residual) if choice.residual else {}
        return Counter(names for (t, d), names in by_pair.items() if d not in left_out.get(t, ()))

    with store.snapshot():
        resolver, key = Resolver(store, choice), ("label provenance", choice)
        kind = dict[tuple[str, ...], int]
        counts = summed(by_block(Blocks(store), key, resolver.version, kind, count))
    return label_sources.described(store, counts)


def caveats(store: Store, choice: QrelsChoice) -> list[str]:
    """Sentences on the work that these qrels leave open."""
    if choice.release:
        return releases.named(store, choice.release).caveats()
    if not (disputed := live_total(store, "disputed")):
        return []
    rule = RULES.get(choice.rule)
    grade = rule.description if rule else Message("one assessor’s grade")
    text = "{pairs} still disputed, resolved by taking {grade}."
    return [Message(text, pairs=counted(disputed, "pair"), grade=grade)]


def topic_owners(store: Store, topic_ids: Iterable[str]) -> dict[str, str | None]:
    sql = "SELECT id, owner FROM topics WHERE id IN (SELECT value FROM json_each(?))"
    return dict(map(tuple, store.execute(sql, (json.dumps(list(topic_ids)),))))


def _likeliest(store: Store) -> dict[Given, list[int]]:
    """Dawid and Skene's model, fitted to how often pairs were graded in each way."""

    def count(block: Block) -> dict[Given, int]:
        by_pair = judgments_in(store, block.topics).values()
        return Counter(tuple(sorted(one.grades(Purpose.GRADE).items())) for one in by_pair)

    def fit() -> dict[Given, list[int]]:
        counts = by_block(Blocks(store), "grades given", None, dict[Given, int], count)
        return likeliest_grades(summed(counts))

    return store.cache.stored("dawid-skene", store.revision(), dict[Given, list[int]], fit)


def _counted(judgments: PairJudgments) -> list[Judgment]:
    """The decision if there is one, and otherwise each assessor's latest grade."""
    if judgments.decision:
        return [judgments.decision]
    grades = judgments.grades(Purpose.GRADE)
    graded = (one for one in judgments.answers if one.grade is not None)
    latest = {one.assessor: one for one in graded if one.purpose == Purpose.GRADE}
    return [latest[name] for name in grades]


def _assessor(store: Store, rule: str) -> str:
    name = rule.removeprefix(ASSESSOR_RULE)
    person = people.find(store, name)
    if person is None or person.excluded:
        raise WorkbenchError(
            "{name!r} is neither a rule nor an assessor whose judgments count; resolve by "
            "{rules}, or an assessor's name",
            name=name,
            rules=", ".join(RULES),
        )
    sql = (
        "SELECT 1 FROM standing_judgments CROSS JOIN topics ON topics.id = topic_id "
        "WHERE assessor = ? AND purpose = ? AND grade NOT NULL AND NOT dropped"
    )
    if not store.value(sql, (name, Purpose.GRADE)) and store.value(
        sql, (name, Purpose.SECOND_OPINION)
    ):
        raise WorkbenchError(
            "{name!r} gave only second opinions, which are too few to score by; resolve by a "
            "rule, or by an assessor who judged a topic",
            name=name,
        )
    return name


def _answers(by_pair: Mapping[Pair, PairJudgments], name: str | None) -> dict[Pair, Judgment]:
    """One assessor's grades, in the topics that they judged.

    A few second opinions do not make a topic theirs: most of its relevant documents would be
    missing, and every run would score far too low.
    """
    answers = {
        pair: answer
        for pair, judgments in by_pair.items()
        for answer in (*judgments.answers, *judgments.model_answers)
        if answer.assessor == name and answer.grade is not None and answer.purpose != Purpose.CHECK
    }
    judged = {answer.topic_id for answer in answers.values() if answer.purpose == Purpose.GRADE}
    return {pair: answer for pair, answer in answers.items() if answer.topic_id in judged}


def _model_labels(store: Store, by_pair: Mapping[Pair, PairJudgments]) -> dict[Pair, int]:
    seed = store.settings.seed
    return {
        pair: median(PairGrades(*pair, labels), seed)
        for pair, judgments in by_pair.items()
        if (labels := judgments.model_grades())
    }


def _with_copies(copied: Iterable[Copy], grades: dict[Pair, T]) -> dict[Pair, T]:
    carried = {
        (topic_id, doc_id): grades[topic_id, original]
        for topic_id, doc_id, original in copied
        if (topic_id, original) in grades
    }
    return carried | grades


def _as_qrels(rows: Iterable[tuple[str, str, int]]) -> Qrels:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for topic_id, doc_id, grade in rows:
        grades[topic_id][doc_id] = grade
    return Qrels.from_dict(grades)
