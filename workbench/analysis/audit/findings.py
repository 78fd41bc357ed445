"""The audit in plain words. docs/audit.md gives the reasons for the thresholds."""

from enum import StrEnum
from typing import NamedTuple

from workbench.analysis.audit.coverage import (
    FEWEST_RELEVANT,
    FEWEST_TEAMS,
    NONE,
    TOO_DENSE,
    TOO_FEW,
)
from workbench.analysis.audit.figures import LEAST_JUDGED, Audit
from workbench.analysis.audit.sample_finds import SampleFinds
from workbench.messages import first_few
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
    Level.GOOD: "Yes. No check found a reason to hold them back.",
    Level.WARNING: "Yes, if the warnings below are published with them.",
    Level.PROBLEM: "Not yet. Mend the problems below first.",
}
_FLAGS = {
    NONE: "With no relevant document, so that every run scores zero",
    TOO_FEW: f"With fewer than {FEWEST_RELEVANT} relevant, so that one grade can swing a score",
    TOO_DENSE: "With over a third of the judged documents relevant, a sign of many missed",
}


def findings(audit: Audit) -> list[Finding]:
    """The verdict, then what it rests on."""
    checks = [_fairness(audit), _completeness(audit), _topics(audit), _runs(audit)]
    if audit.unfinished:
        answer = f"No. Pairs of the pool still to be judged: {audit.unfinished:,}."
        checks.insert(0, Finding("judging", Level.PROBLEM, "Is the judging finished?", answer))
    worst = max((check.level for check in checks), key=list(Level).index)
    return [Finding("verdict", worst, "Can I publish these qrels?", _VERDICTS[worst]), *checks]


def findings_table(audit: Audit) -> Table:
    return Table(Finding._fields, findings(audit), audit.remarks)


def advice(audit: Audit) -> str:
    """On the next judgments."""
    if not audit.suggestions:
        return "Nothing is left to add: the runs' top results are all judged or in the pool."
    most = ", ".join(f"{n:,} to topic {topic}" for topic, n in audit.next_by_topic.most_common(3))
    return (
        f"The next {len(audit.suggestions):,} would go to {len(audit.next_by_topic):,} of the "
        f"{len(audit.topics):,} topics, led by {most}. A model of the grades so far expects "
        f"{_expected(audit):,} of them to be relevant; it tends to expect too many."
    )


def _expected(audit: Audit) -> int:
    return round(sum(suggestion.chance for suggestion in audit.suggestions))


def _fairness(audit: Audit) -> Finding:
    question = "Are they fair to a team that had no part in the pool?"
    if audit.least_tau is None or len(audit.teams) < 2:
        answer = "Unknown: the test needs runs from two teams or more, with different scores."
        return Finding("fairness", Level.WARNING, question, answer)
    runs = [run for team in audit.teams for run in team.runs]
    team, loser = audit.teams[0], max(runs, key=lambda run: run.loss)
    level, answer = Level.GOOD, "Yes."
    if audit.least_tau < LEAST_TAU:
        level, answer = Level.PROBLEM, "No, the order of the runs depends on who took part."
    elif team.worst.drop > max(1, MOST_DROP * len(runs)) or loser.loss > MOST_LOSS * max(
        run.score for run in runs
    ):
        level, answer = Level.WARNING, "Mostly, but a new system may be underrated."
    elif not audit.has_teams:
        level, answer = Level.WARNING, "Only if no two runs share a team, so give the teams."
    answer += " Without the relevant documents that only its own team found, "
    if team.worst.drop > 0:
        run = team.worst
        answer += f"{run.run} would fall furthest, from rank {run.rank} to {run.rank_without}."
    else:
        answer += "no run would lose a place."
    if loser.loss > 0:
        answer += (
            f" The largest loss of {audit.criteria.measure} is {loser.run}’s, from "
            f"{loser.score:.4f} to {loser.score_without:.4f}."
        )
    answer += f" The lowest Kendall’s τ is {audit.least_tau:.3f}, where 1 is the same order."
    return Finding("fairness", level, question, answer)


def _completeness(audit: Audit) -> Finding:
    sample = audit.sample
    is_good, answer = _by_sample(audit, sample) if sample else _by_bound(audit)
    level = Level.GOOD if is_good else Level.WARNING
    return Finding("completeness", level, "Did the pool find the relevant documents?", answer)


def _by_sample(audit: Audit, sample: SampleFinds) -> tuple[bool, str]:
    enough, unsampled = (1 + MOST_MISSED) * sample.found, len(audit.topics) - sample.topics
    is_good = sample.high <= enough and unsampled <= 0
    verdict = "Yes" if is_good else "No" if sample.low > enough else "Perhaps not"
    where = f" in {sample.topics:,} of the {len(audit.topics):,} topics" if unsampled > 0 else ""
    return is_good, (
        f"{verdict}. The random sample puts the relevant documents that it could have drawn{where} "
        f"at about {sample.relevant:,.0f} (95% interval: {sample.low:,.0f} to {sample.high:,.0f}). "
        f"The qrels hold {sample.found:,} of them, so about {sample.share_found:.0%} of what is "
        "relevant is found. Documents further down the runs, or in none, are not counted."
    )


def _by_bound(audit: Audit) -> tuple[bool, str]:
    """A lower bound can show that much is missed, but never that little is."""
    expected, most = _expected(audit), MOST_MISSED * audit.relevant
    is_short = max(audit.missing or 0, expected) > most
    is_good = audit.is_exhausted and audit.missing is not None and not is_short
    verdict = "Probably not all" if is_short else "Probably" if is_good else "Unknown"
    answer = f"{verdict}. It found {audit.relevant:,}"
    if audit.missing is None:
        answer += f". A lower bound on those missed needs {FEWEST_TEAMS} teams or more."
    elif audit.missing:
        answer += f", and an estimated lower bound puts those missed at {audit.missing:,} or more."
        if audit.missing > most:
            answer += (
                f" So the true recall of judged results is at most about {audit.most_found:.0%} "
                "of their pool-based recall, and may be far less."
            )
    else:
        answer += ". The lower bound on those missed is zero, which does not prove that none is."
    if is_short and expected > (audit.missing or 0):
        answer += f" The next judgments alone are expected to find about {expected:,} more."
    if audit.is_exhausted:
        return is_good, f"{answer} Every run’s top {DEFAULT_CANDIDATES} is judged."
    return is_good, f"{answer} A fully judged random sample would measure how many are missed."


def _topics(audit: Audit) -> Finding:
    flagged, total = [topic for topic in audit.topics if topic.flag], len(audit.topics)
    level, said = Level.GOOD, ["Yes. None has too few relevant documents, or too many."]
    if flagged:
        level = Level.PROBLEM if 2 * len(flagged) > total else Level.WARNING
        said = [f"No, {len(flagged):,} of the {total:,} should be judged further or dropped."]
    for flag, meaning in _FLAGS.items():
        if named := [topic.topic for topic in flagged if topic.flag == flag]:
            said.append(f"{meaning}: {first_few(named)}.")
    if audit.other_topics:
        said.append(f"In runs but not judged, so left out: {first_few(audit.other_topics)}.")
    return Finding("topics", level, "Is every topic fit to score on?", " ".join(said))


def _runs(audit: Audit) -> Finding:
    question, top = "Are the runs’ top results judged?", audit.criteria.cutoff
    if not (thin := audit.thinly_judged):
        answer = f"Yes. At least {LEAST_JUDGED:.0%} of every run’s top {top} is judged."
        return Finding("runs", Level.GOOD, question, answer)
    named = first_few([f"{run} ({audit.judged[run]:.0%})" for run in thin])
    answer = (
        f"Not for {len(thin):,} of the {len(audit.judged):,} runs. Under {LEAST_JUDGED:.0%} of "
        f"their top {top} is judged, so their scores may be too low: {named}."
    )
    return Finding("runs", Level.WARNING, question, answer)
