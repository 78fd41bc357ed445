"""The audit in plain words. docs/audit.md gives the reasons for the thresholds."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from workbench.analysis.audit.coverage import (
    FEWEST_RELEVANT,
    FEWEST_TEAMS,
    NONE,
    TOO_DENSE,
    TOO_FEW,
)
from workbench.analysis.audit.figures import LEAST_JUDGED, Audit
from workbench.analysis.audit.sample_finds import SampleFinds
from workbench.messages import Message, first_few, joined
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.tables import Table

LEAST_TAU = 0.9
MOST_LOSS = 0.05  # of the best run's score
MOST_DROP = 0.1  # of the number of runs; one place is always allowed
MOST_MISSED = 0.1  # of the relevant documents found


class Level(StrEnum):
    """From best to worst."""

    GOOD = "good"
    WARNING = "warning"
    PROBLEM = "problem"


class Finding(NamedTuple):
    check: str
    level: Level
    question: str
    answer: str


_VERDICTS = {
    Level.GOOD: Message("Yes. No check found a reason to hold them back."),
    Level.WARNING: Message("Yes, if the warnings below are published with them."),
    Level.PROBLEM: Message("Not yet. Fix the problems below first."),
}
_FLAGS = {
    NONE: Message("With no relevant document, so that every run scores zero"),
    TOO_FEW: Message(
        "With fewer than {count} relevant, so that one grade can swing a score",
        count=FEWEST_RELEVANT,
    ),
    TOO_DENSE: Message("With over a third of the judged documents relevant, a sign of many missed"),
}


def findings(audit: Audit) -> list[Finding]:
    """The verdict, then the checks that led to it."""
    checks = [_fairness(audit), _completeness(audit), _topics(audit), _runs(audit)]
    if count := audit.unfinished:
        answer = Message("No. Pairs of the pool still to be judged: {count:,}.", count=count)
        checks.insert(
            0, Finding("judging", Level.PROBLEM, Message("Is the judging finished?"), answer)
        )
    worst = max((check.level for check in checks), key=list(Level).index)
    question = Message("Can I publish these qrels?")
    return [Finding("verdict", worst, question, _VERDICTS[worst]), *checks]


def advice(audit: Audit) -> str:
    """A paragraph on where the next judgments are best spent."""
    if not audit.suggestions:
        return Message(
            "Nothing is left to add: the runs' top results are all judged or in the pool."
        )
    leading = audit.next_by_topic.most_common(3)
    return Message(
        "The next {count:,} would go to {chosen:,} of the {topics:,} topics, led by {leading}. "
        "A model of the grades so far expects {expected:,} of them to be relevant; it tends to "
        "expect too many.",
        count=len(audit.suggestions),
        chosen=len(audit.next_by_topic),
        topics=len(audit.topics),
        leading=joined((Message("{n:,} to topic {id}", n=n, id=id) for id, n in leading), ", "),
        expected=round(sum(suggestion.chance for suggestion in audit.suggestions)),
    )


def _fairness(audit: Audit) -> Finding:
    question = Message("Are they fair to a team that had no part in the pool?")
    if audit.least_tau is None or len(audit.teams) < 2:
        answer = Message(
            "Unknown: the test needs runs from two teams or more, with different scores."
        )
        return Finding("fairness", Level.WARNING, question, answer)
    runs = [run for team in audit.teams for run in team.runs]
    faller, loser = audit.teams[0].worst, max(runs, key=lambda run: run.loss)
    best, level = max(run.score for run in runs), Level.WARNING
    if audit.least_tau < LEAST_TAU:
        level = Level.PROBLEM
        answer = Message("No, the order of the runs depends on who took part.")
    elif faller.drop > max(1, MOST_DROP * len(runs)) or loser.loss > MOST_LOSS * best:
        answer = Message("Mostly, but a new system may be underrated.")
    elif not audit.has_teams:
        answer = Message("Only if no two runs share a team, so give the teams.")
    else:
        level, answer = Level.GOOD, Message("Yes.")
    fall = Message(
        "Without the relevant documents that only its own team found, {run} would fall "
        "furthest, from rank {rank} to {rank_without}.",
        **faller._asdict(),
    )
    no_fall = Message(
        "Without the relevant documents that only its own team found, no run would lose a place."
    )
    loss = Message(
        "The largest loss of {measure} is {run}’s, from {score:.4f} to {score_without:.4f}.",
        measure=audit.criteria.measure,
        **loser._asdict(),
    )
    tau = Message(
        "The lowest Kendall’s τ is {tau:.3f}, where 1 is the same order.", tau=audit.least_tau
    )
    is_visible = round(loser.score_without, 4) < round(loser.score, 4)
    parts = [answer, fall if faller.drop > 0 else no_fall, *([loss] if is_visible else []), tau]
    return Finding("fairness", level, question, joined(parts))


def _completeness(audit: Audit) -> Finding:
    is_good, answer = _by_sample(audit, audit.sample) if audit.sample else _by_bound(audit)
    question = Message("Did the pool find the relevant documents?")
    return Finding("completeness", Level.GOOD if is_good else Level.WARNING, question, answer)


def _by_sample(audit: Audit, sample: SampleFinds) -> tuple[bool, str]:
    enough, total = (1 + MOST_MISSED) * sample.found, len(audit.topics)
    is_good = sample.high <= enough and sample.topics >= total
    otherwise = Message("No") if sample.low > enough else Message("Perhaps not")
    where = Message(" in {some:,} of the {total:,} topics", some=sample.topics, total=total)
    return is_good, Message(
        "{verdict}. The random sample puts the relevant documents that it could have drawn{where} "
        "at about {relevant:,.0f} (95% interval: {low:,.0f} to {high:,.0f}). The qrels hold "
        "{found:,} of them, so about {share:.0%} of what is relevant is found. Documents further "
        "down the runs, or in none, are not counted.",
        verdict=Message("Yes") if is_good else otherwise,
        where=where if sample.topics < total else "",
        share=sample.share_found,
        **sample._asdict(),
    )


def _by_bound(audit: Audit) -> tuple[bool, str]:
    """A lower bound can show that much is missed, but never that little is."""
    is_short = (audit.missing or 0) > MOST_MISSED * audit.relevant
    is_good = audit.is_exhausted and audit.missing is not None and not is_short
    otherwise = Message("Probably.") if is_good else Message("Unknown.")
    parts = [Message("Probably not all.") if is_short else otherwise, _lower_bound(audit)]
    if is_short:
        recall = Message(
            "So the true recall of judged results is at most about {share:.0%} of their "
            "pool-based recall, and may be far less.",
            share=audit.most_found,
        )
        parts.append(recall)
    if audit.is_exhausted:
        parts.append(Message("Every run’s top {depth} is judged.", depth=DEFAULT_CANDIDATES))
    else:
        parts.append(Message("A fully judged random sample would measure how many are missed."))
    return is_good, joined(parts)


def _lower_bound(audit: Audit) -> Message:
    values = {"found": audit.relevant, "missed": audit.missing, "teams": FEWEST_TEAMS}
    if audit.missing is None:
        return Message(
            "It found {found:,}. A lower bound on those missed needs {teams} teams or more.",
            **values,
        )
    if audit.missing:
        return Message(
            "It found {found:,}, and an estimated lower bound puts those missed at {missed:,} or "
            "more.",
            **values,
        )
    return Message(
        "It found {found:,}. The lower bound on those missed is zero, which does not prove that "
        "none is.",
        **values,
    )


def _topics(audit: Audit) -> Finding:
    flags, total = audit.topics.flags, len(audit.topics)
    level, parts = Level.GOOD, [Message("Yes. None has too few relevant documents, or too many.")]
    if count := int((flags != "").sum()):
        level = Level.PROBLEM if 2 * count > total else Level.WARNING
        parts[0] = Message(
            "No, {count:,} of the {total:,} should be judged further or dropped.",
            count=count,
            total=total,
        )
    for flag, meaning in _FLAGS.items():
        if named := [audit.topics.ids[at] for at in np.flatnonzero(flags == flag).tolist()]:
            parts.append(Message("{meaning}: {ids}.", meaning=meaning, ids=first_few(named)))
    if others := first_few(audit.other_topics):
        parts.append(Message("In runs but not judged, so left out: {ids}.", ids=others))
    return Finding("topics", level, Message("Is every topic fit to score on?"), joined(parts))


def _runs(audit: Audit) -> Finding:
    question = Message("Are the runs’ top results judged?")
    limits = {"share": LEAST_JUDGED, "cutoff": audit.criteria.cutoff}
    if not (thin := audit.thinly_judged):
        answer = Message(
            "Yes. At least {share:.0%} of every run’s top {cutoff} is judged.", **limits
        )
        return Finding("runs", Level.GOOD, question, answer)
    answer = Message(
        "Not for {count:,} of the {total:,} runs. Under {share:.0%} of their top {cutoff} is "
        "judged, so their scores may be too low: {runs}.",
        count=len(thin),
        total=len(audit.judged),
        runs=first_few([f"{run} ({audit.judged[run]:.0%})" for run in thin]),
        **limits,
    )
    return Finding("runs", Level.WARNING, question, answer)


TABLES: dict[str, Callable[[Audit], Table]] = {
    "findings": lambda audit: Table(Finding._fields, findings(audit), audit.remarks),
    "teams": Audit.team_table,
    "runs": Audit.run_table,
    "topics": Audit.topic_table,
    "next": Audit.next_table,
}
