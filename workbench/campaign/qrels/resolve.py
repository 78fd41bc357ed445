"""From judgments to qrels."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.agreement.rules import RULES, PairGrades, median
from workbench.arrays import Mask
from workbench.campaign.contents import label_sources, people
from workbench.campaign.qrels import releases
from workbench.campaign.state.pair_judgments import PairJudgments, all_judgments, topic_judgments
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

T = TypeVar("T")


def resolved(store: Store, choice: QrelsChoice = OFFICIAL) -> Qrels:
    """One grade for each judged pair, by topic and then document. Unjudged pairs are left out."""
    if choice == OFFICIAL:
        return official(store)
    if choice.residual:
        return _residual(resolved(store, replace(choice, residual=None)), store, choice.residual)
    if choice.release:
        return releases.qrels_of(store, choice.release)
    by_pair = all_judgments(store)
    grades = _by_rule(store, by_pair, choice.rule)
    labels = _model_labels(store, by_pair) if choice.with_models else {}
    merged = _with_copies(store, labels) | _with_copies(store, grades)
    return _as_qrels((*pair, grade) for pair, grade in sorted(merged.items()))


def sources(store: Store, choice: QrelsChoice) -> dict[Pair, list[Judgment]]:
    """For each pair of the qrels as they stand, the judgments that its grade is made from."""
    by_pair = all_judgments(store)
    if choice.rule in RULES:
        graded = {pair: made for pair, one in by_pair.items() if (made := _counted(one))}
    else:
        graded = {pair: [one] for pair, one in _answers(store, by_pair, choice.rule).items()}
    labels = {
        pair: [one for one in judgments.model_answers if one.grade is not None]
        for pair, judgments in by_pair.items()
        if choice.with_models and judgments.model_grades()
    }
    return _with_copies(store, labels) | _with_copies(store, graded)


def scale_of(store: Store, choice: QrelsChoice) -> Scale:
    """A release keeps its own, whatever the campaign's has become."""
    return releases.named(store, choice.release).scale if choice.release else store.settings.scale


def copies(store: Store) -> list[tuple[str, str, str]]:
    """Each topic, document, and the identical document whose grade it carries."""
    rows = store.execute(
        "SELECT topic_id, doc_id, copy_of FROM pairs WHERE copy_of NOT NULL "
        "UNION ALL SELECT * FROM standing_imported_copies"
    )
    return [tuple(row) for row in rows]


def official(store: Store, topic_ids: Iterable[str] | None = None) -> Qrels:
    """The qrels under the default rule, which are kept ready; of all topics, or of these."""
    only = "" if topic_ids is None else "AND topic_id IN (SELECT value FROM json_each(:topics))"
    return _as_qrels(
        store.execute(
            f"SELECT topic_id, doc_id, grade FROM live_pairs WHERE grade IS NOT NULL {only} "
            "UNION ALL SELECT topic_id, copy.doc_id, grade FROM standing_imported_copies AS copy "
            "CROSS JOIN live_pairs AS original USING (topic_id) "
            "WHERE original.doc_id = copy.copy_of AND original.copy_of IS NULL "
            f"AND grade IS NOT NULL {only} ORDER BY 1, 2",
            {"topics": json.dumps(list(topic_ids or ()))},
        )
    )


def model_labels(store: Store) -> Qrels:
    """The models' middle label for each pair that has any, whether or not people graded it."""

    def read(topic_ids: list[str]) -> dict[str, dict[Pair, int]]:
        sql = "SELECT 1 FROM pairs WHERE topic_id = ? AND label_count"
        labelled = (id for id in topic_ids if store.value(sql, (id,)))
        found = {id: _model_labels(store, topic_judgments(store, id)) for id in labelled}
        return {id: found.get(id, {}) for id in topic_ids}

    by_topic = store.cached_by_topic("model labels", read, store.settings.seed)
    labels = {pair: label for of_topic in by_topic.values() for pair, label in of_topic.items()}
    return _as_qrels((*pair, label) for pair, label in sorted(_with_copies(store, labels).items()))


def labelled(store: Store, choice: QrelsChoice, qrels: Qrels) -> Mask | None:
    """The rows of these qrels that hold a model's label. Of a release's, any may."""
    if choice.release:
        with_models = releases.named(store, choice.release).with_models
        return np.ones(len(qrels), np.bool_) if with_models else None
    if choice.with_models or is_a_models(store, choice):
        return np.asarray((official(store).find(qrels) < 0) | is_a_models(store, choice))
    return None


def is_a_models(store: Store, choice: QrelsChoice) -> bool:
    """Whether the rule takes the labels of one model for the grades."""
    name = choice.rule.removeprefix(ASSESSOR_RULE)
    person = None if choice.rule in RULES else people.find(store, name)
    return bool(person and person.is_model)


def count_graded(store: Store) -> int:
    return int(store.value("SELECT count(grade) FROM live_pairs"))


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

    def describe() -> list[str]:
        if choice.release:
            by_pair = label_sources.in_release(store, choice.release)
        else:
            by_pair = label_sources.among(store, sources(store, choice))
        left_out = releases.grades(store, choice.residual) if choice.residual else {}
        kept = (names for (t, d), names in by_pair.items() if d not in left_out.get(t, ()))
        return label_sources.described(store, list(kept))

    version = choice, None if choice.release else tuple(store.revisions().items())
    return store.cache.get("label provenance", version, describe)


def caveats(store: Store, choice: QrelsChoice) -> list[str]:
    """Sentences on the work that these qrels leave open."""
    if choice.release:
        return releases.named(store, choice.release).caveats()
    if not (disputed := store.value("SELECT count(*) FROM live_pairs WHERE disputed")):
        return [Message("0 pairs still disputed.")]
    rule = RULES.get(choice.rule)
    grade = rule.description if rule else Message("one assessor’s grade")
    text = "{pairs} still disputed, resolved by taking {grade}."
    return [Message(text, pairs=counted(disputed, "pair"), grade=grade)]


def topic_owners(store: Store) -> dict[str, str | None]:
    return {row["id"]: row["owner"] for row in store.rows("SELECT id, owner FROM topics")}


def _by_rule(store: Store, by_pair: Mapping[Pair, PairJudgments], rule: str) -> dict[Pair, int]:
    if rule not in RULES:
        answers = _answers(store, by_pair, rule).items()
        return {pair: answer.grade for pair, answer in answers if answer.grade is not None}
    owners = topic_owners(store)
    graded = [
        PairGrades(topic_id, doc_id, grades, owners[topic_id])
        for (topic_id, doc_id), judgments in by_pair.items()
        if (grades := judgments.grades(Purpose.GRADE))
    ]
    by_rule = zip(graded, RULES[rule].resolve(graded, store.settings.seed), strict=True)
    decided = {
        pair: judgments.decision.grade
        for pair, judgments in by_pair.items()
        if judgments.decision and judgments.decision.grade is not None
    }
    return {(one.topic_id, one.doc_id): grade for one, grade in by_rule} | decided


def _residual(whole: Qrels, store: Store, earlier: str) -> Qrels:
    remaining = whole.where(releases.qrels_of(store, earlier).find(whole) < 0)
    if len(whole) and not len(remaining):
        raise WorkbenchError(
            "release {earlier!r} judged every pair of these qrels, so none would be left; name "
            "an earlier release, or judge more pairs",
            earlier=earlier,
        )
    return remaining


def _counted(judgments: PairJudgments) -> list[Judgment]:
    """The decision if there is one, and otherwise each assessor's latest grade."""
    if judgments.decision:
        return [judgments.decision]
    grades = judgments.grades(Purpose.GRADE)
    graded = (one for one in judgments.answers if one.grade is not None)
    latest = {one.assessor: one for one in graded if one.purpose == Purpose.GRADE}
    return [latest[name] for name in grades]


def _answers(
    store: Store, by_pair: Mapping[Pair, PairJudgments], rule: str
) -> dict[Pair, Judgment]:
    """The grades of the one assessor that `rule` names, in the topics that they judged.

    A few second opinions do not make a topic theirs: most of its relevant documents would be
    missing, and every run would score far too low.
    """
    name = rule.removeprefix(ASSESSOR_RULE)
    person = people.find(store, name)
    if person is None or person.excluded:
        raise WorkbenchError(
            "{name!r} is neither a rule nor an assessor whose judgments count; resolve by "
            "{rules}, or an assessor's name",
            name=name,
            rules=", ".join(RULES),
        )
    answers = {
        pair: answer
        for pair, judgments in by_pair.items()
        for answer in (*judgments.answers, *judgments.model_answers)
        if answer.assessor == name and answer.grade is not None and answer.purpose != Purpose.CHECK
    }
    judged = {answer.topic_id for answer in answers.values() if answer.purpose == Purpose.GRADE}
    if answers and not judged:
        raise WorkbenchError(
            "{name!r} gave only second opinions, which are too few to score by; resolve by a "
            "rule, or by an assessor who judged a topic",
            name=name,
        )
    return {pair: answer for pair, answer in answers.items() if answer.topic_id in judged}


def _model_labels(store: Store, by_pair: Mapping[Pair, PairJudgments]) -> dict[Pair, int]:
    seed = store.settings.seed
    return {
        pair: median(PairGrades(*pair, labels), seed)
        for pair, judgments in by_pair.items()
        if (labels := judgments.model_grades())
    }


def _with_copies(store: Store, grades: dict[Pair, T]) -> dict[Pair, T]:
    carried = {
        (topic_id, doc_id): grades[topic_id, original]
        for topic_id, doc_id, original in copies(store)
        if (topic_id, original) in grades
    }
    return carried | grades


def _as_qrels(rows: Iterable[tuple[str, str, int]]) -> Qrels:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for topic_id, doc_id, grade in rows:
        grades[topic_id][doc_id] = grade
    return Qrels.from_dict(grades)
