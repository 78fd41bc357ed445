"""The audit's charts."""

import numpy as np

from workbench.analysis.audit.coverage import Coverage
from workbench.analysis.audit.figures import Audit
from workbench.charts.axes import Axis
from workbench.charts.bars import Bar, bar_chart
from workbench.charts.lines import Line, line_chart
from workbench.charts.ranges import Range, range_chart
from workbench.charts.svg import Words, sheet
from workbench.messages import Message

MOST_TEAMS = 15
_NAMED_TOPICS = 5
_MOST_CURVES = 100
_MOST_BARS = 16
_POINTS = 25

TITLES = {
    "teams": Message("Score with and without the team’s own finds"),
    "found": Message("Relevant documents found against judgments made"),
    "missing": Message("Lower bound on the relevant documents missed"),
    "runs": Message("Share of each run’s top results that is judged"),
}


def charts(audit: Audit, topic: str | None = None, words: Words = str) -> dict[str, str]:
    """By the keys of `TITLES`. The curves that stand out are `topic`'s, or those missing most."""
    topics = audit.topics
    order = np.lexsort((-topics.relevant, -topics.missing)).tolist()
    drawn = {"teams": _teams(audit, words), "found": _found(topics, order, topic, words)}
    if audit.missing:
        worst = (topics[index] for index in order[:_MOST_BARS])
        bars = [Bar(one.topic, one.missing) for one in worst if one.missing]
        axis = Axis(Message("Missed, at least"), whole=True)
        drawn["missing"] = bar_chart(
            TITLES["missing"], bars, Message("Topics that miss most"), axis, words=words
        )
    shares = sorted((Bar(*each) for each in audit.judged.items()), key=lambda bar: bar.value)
    axis = Axis(f"Judged@{audit.criteria.cutoff}", 0, 1, percent=True)
    drawn["runs"] = bar_chart(
        TITLES["runs"], shares, Message("Runs, least judged first"), axis, words=words
    )
    return drawn


def charts_file(audit: Audit) -> str:
    drawn = [(TITLES[name], chart) for name, chart in charts(audit).items()]
    return sheet(Message("Audit of the qrels"), drawn, audit.caption)


def _teams(audit: Audit, words: Words) -> str:
    worst = [(team.team, team.worst) for team in audit.teams[:MOST_TEAMS]]
    ranges = [
        Range(team, run.score, min(run.score, run.score_without), max(run.score, run.score_without))
        for team, run in worst
    ]
    return range_chart(TITLES["teams"], ranges, Axis(str(audit.criteria.measure)), words)


def _found(topics: Coverage, order: list[int], chosen: str | None, words: Words) -> str:
    named = [topics.ids.index(chosen)] if chosen in topics.ids else order[:_NAMED_TOPICS]
    others = [index for index in order if index not in named]
    lines = [
        _curve(topics, index, faint=index not in named)
        for index in [*named, *others[:: len(others) // _MOST_CURVES + 1]]
    ]
    across = Axis(Message("Judgments, by best rank"), whole=True)
    up = Axis(Message("Relevant found"), whole=True)
    return line_chart(TITLES["found"], lines, across, up, words)


def _curve(topics: Coverage, index: int, faint: bool) -> Line:
    made = np.unique(np.linspace(0, topics.judged[index], _POINTS).round().astype(np.int64))
    found = topics.found_in_turn(index)[made]
    return Line(Message("Topic {id}", id=topics.ids[index]), made.tolist(), found.tolist(), faint)
