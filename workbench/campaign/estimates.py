"""Estimates from the campaign's random sample, and the refusal of any that would be biased."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from workbench.analysis.estimates import Estimates, JudgedSample
from workbench.campaign import pairs, qrels, runs, topics
from workbench.campaign.fingerprint import fingerprint
from workbench.campaign.kept import kept_for
from workbench.campaign.qrels import OFFICIAL, QrelsChoice
from workbench.campaign.store import Row, Store
from workbench.errors import NotFoundError, WorkbenchError, quoted
from workbench.formats.sampled import format_sampled
from workbench.pooling.sample import SAMPLE, Sample, Stratum
from workbench.rankings import Qrels
from workbench.records import Pair
from workbench.wording import counted, first_few

# Why a drawn pair has no grade, and what to do about it.
_CAUSES = {
    "unjudgeable": ("marked “cannot judge”", "mend the text, and import or adjudicate a grade"),
    "waiting": ("waiting for text", "add the topics or documents"),
    "later": ("put off for later", "have the assessors return to them"),
    "open": ("not judged yet", "finish judging"),
    "unused": ("graded only by judgments that these qrels leave out", "choose other qrels"),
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
    """For every run that stands. A NotFoundError means that no sample stands."""
    level = relevant_from or qrels.scale_of(store, choice).relevant_from

    def work_out() -> Estimates:
        found = _judged_sample(store, choice).estimates(runs.load(store), level, cutoffs)
        return replace(found, remarks=(*found.remarks, *qrels.remarks(store, choice)))

    basis = (fingerprint(store), choice, tuple(cutoffs), level)
    return kept_for(store).get("estimates", basis, work_out)


def sampled_qrels(store: Store, choice: QrelsChoice = OFFICIAL, binary: bool = False) -> str:
    """Refused like the estimates, as the file could not tell a skipped pair from one not drawn."""
    judged = _judged_sample(store, choice)
    graded = judged.qrels
    if binary:
        grades = graded.grades.copy()
        grades[grades >= 0] = grades[grades >= 0] >= qrels.scale_of(store, choice).relevant_from
        graded = replace(graded, grades=grades)
    return format_sampled(graded, judged.stratum_numbers())


def has_sample(store: Store) -> bool:
    return bool(standing_samples(store))


def standing_samples(store: Store, release: str | None = None) -> list[Row]:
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


def _latest_step(store: Store) -> Row:
    if not (steps := _sample_steps(store)):
        raise NotFoundError(
            "the campaign has no random sample, and pairs chosen any other way would bias the "
            "estimates; draw one with `workbench pool --strategy sample --budget 100`"
        )
    if steps[0]["withdrawn"]:
        restore = f"workbench pool --restore {steps[0]['id']}"
        raise NotFoundError(f"the sample was withdrawn; put it back with `{restore}`")
    return steps[0]


def _judged_sample(store: Store, choice: QrelsChoice) -> JudgedSample:
    pairs.catch_up(store)
    step = _latest_step(store)
    rows = store.execute(
        "SELECT topic_id, stratum, documents, undrawn FROM picks WHERE step_id = ? ORDER BY id",
        (step["id"],),
    )
    drawn = [Stratum(row[0], row[1], json.loads(row[2]), json.loads(row[3])) for row in rows]
    dropped = topics.dropped_ids(store)
    strata = [one for one in drawn if one.topic not in dropped]
    if not strata:
        raise WorkbenchError("every topic of the sample is dropped; bring some back")
    sample = Sample(strata, json.loads(step["settings"])["candidates"])
    grades = qrels.resolved(store, choice)
    _require_finished(store, step["id"], sample, grades)
    return JudgedSample.of(sample, grades)


def _require_finished(store: Store, step_id: int, sample: Sample, grades: Qrels) -> None:
    drawn, graded = list(sample.pairs()), set(grades.pairs())
    if not (lacking := [pair for pair in drawn if pair not in graded]):
        return
    by_cause: defaultdict[str, list[Pair]] = defaultdict(list)
    for topic_id, doc_id, cause in store.execute(_UNGRADED, (json.dumps(lacking),)):
        by_cause[cause].append((topic_id, doc_id))
    lines = [
        f"the sample of step {step_id} is unfinished, with no grade for {len(lacking):,} of its "
        f"{counted(len(drawn), 'pair')}. What is left over is seldom like the rest, so estimates "
        "would be biased."
    ]
    for cause, (what, remedy) in _CAUSES.items():
        if cause in by_cause:
            topic_id, doc_id = by_cause[cause][0]
            example = f"document {quoted(doc_id)} for topic {quoted(topic_id)}"
            lines.append(
                f"{counted(len(by_cause[cause]), 'pair')} {what}, such as {example}; {remedy}."
            )
    begun = {pair[0] for pair in drawn if pair in graded}
    if begun and (untouched := sorted({topic_id for topic_id, _ in lacking} - begun)):
        lines.append(
            f"{counted(len(untouched), 'topic')} not begun: {first_few(untouched)}; judge them, or "
            "drop them to estimate for the other topics alone."
        )
    raise WorkbenchError("\n".join(lines))
