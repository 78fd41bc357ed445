"""One run's scores, line for line as trec_eval prints them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Mask
from workbench.errors import WorkbenchError
from workbench.messages import Remedy
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.measures import Measure
from workbench.scoring.names import checked
from workbench.scoring.trec_names import GROUPS, NEW_IN_10, TREC_MEASURES, printed_measures

_OTHER_JUDGMENTS = ("prefs", "all_prefs", "qrels_jg")


@dataclass(frozen=True)
class TrecFlags:
    measures: Sequence[str] = ()  # -m
    per_topic: bool = False  # -q
    no_summary: bool = False  # -n
    complete: bool = False  # -c
    relevant_from: int = 1  # -l
    judged_only: bool = False  # -J
    depth: int | None = None  # -M
    collection: int = 0  # -N
    version: int = 10


@dataclass(frozen=True)
class _Row:
    name: str
    by_topic: Iterable[str] | None
    summary: str | None


def trec_report(run: Run, qrels: Qrels, flags: TrecFlags) -> str:
    requests = _requests(flags)
    join = Join.of_run(run.in_single_precision() if flags.version == 9 else run, qrels)
    answered = join.lengths[0] > 0
    _check_topics(join, answered, flags)
    graded = Graded(
        join.top(flags.depth) if flags.depth else join,
        qrels.grades,
        flags.relevant_from,
        flags.version,
    )
    if flags.judged_only:
        graded = graded.judged_only()

    rows = []
    for name, parameters in requests.items():
        if name == "runid":
            rows.append(_Row(name, None, run.tag or run.name))
        elif name == "relstring":
            rows.append(_grade_strings(graded, parameters))
        for printed, measure in printed_measures(name, parameters).items():
            rows.append(_measure_row(printed, checked(measure), graded, answered, flags))
    return "".join(_lines(rows, qrels.topics, answered, flags))


def _requests(flags: TrecFlags) -> dict[str, str]:
    """Each measure asked for, in printing order, with the first parameters given for it."""
    asked: dict[str, str] = {}
    for text in flags.measures or ["official"]:
        name, _, parameters = text.partition(".")
        if name in GROUPS:
            for member in GROUPS[name]:
                if flags.version > 9 or member not in NEW_IN_10:
                    asked.setdefault(member, "")
        elif name in TREC_MEASURES:
            asked[name] = asked.get(name) or parameters
        elif name.startswith(_OTHER_JUDGMENTS) or name.endswith("_avgjg"):
            raise WorkbenchError(
                "-m {name} needs preference or group judgments, which are not supported; use "
                "trec_eval itself for those",
                name=name,
            )
        else:
            raise WorkbenchError(
                "{name!r} is not one of trec_eval's measures; write cutoffs like P.5,10 and "
                "choose from {choices}",
                name=name,
                choices=", ".join([*GROUPS, *TREC_MEASURES]),
            )
    return {name: asked[name] for name in TREC_MEASURES if name in asked}


def _check_topics(join: Join, answered: Mask, flags: TrecFlags) -> None:
    if flags.version == 9 or not flags.complete:
        join.require_shared_topics()
    if flags.version > 9 and not flags.complete and not answered.all():
        raise WorkbenchError(
            "the run has no results for topic {topic} of the qrels; {remedy}",
            topic=join.topics[answered.argmin()],
            remedy=Remedy("count such topics as zero, or follow trec_eval 9 to leave them out"),
        )


def _measure_row(
    name: str, measure: Measure, graded: Graded, answered: Mask, flags: TrecFlags
) -> _Row:
    if measure.name == "Utility":
        sized = (*measure.parameters, ("collection", flags.collection))
        values = np.where(answered, replace(measure, parameters=sized).values(graded)[0], 0.0)
    else:
        values = measure.values(graded)[0]
    summary = float(measure.summarise(values if flags.complete else values[answered]))
    if measure.name == "NumRel" and flags.complete:
        summary = float((graded.grades > 0).sum())  # trec_eval forgets -l here
    written = ("{:.0f}" if measure.definition.summary == "sum" else "{:6.4f}").format
    summary_only = measure.name == "NumQ" or measure.definition.summary == "geometric"
    return _Row(name, None if summary_only else map(written, values.tolist()), written(summary))


def _grade_strings(graded: Graded, parameters: str) -> _Row:
    if parameters and not (parameters.isdecimal() and len(parameters) < 10):
        raise WorkbenchError(
            "cannot read relstring.{parameters}; write it like relstring.20", parameters=parameters
        )
    top = graded.join.top(int(parameters or 10))
    marks = [["-"] * length for length in top.lengths[0].tolist()]
    hits = top.hits
    for topic, rank, grade in zip(hits.ranking, hits.rank, graded.grades[hits.row], strict=True):
        marks[topic][rank - 1] = "." if grade < 0 else ">" if grade > 9 else str(grade)
    name = f"relstring_{parameters}" if parameters else "relstring"
    return _Row(name, [f"'{''.join(topic)}'" for topic in marks], None)


def _lines(
    rows: Sequence[_Row], topics: Sequence[str], answered: Mask, flags: TrecFlags
) -> Iterator[str]:
    if flags.per_topic:
        columns = {row.name: list(row.by_topic) for row in rows if row.by_topic is not None}
        for index, topic in enumerate(topics):
            if answered[index] or (flags.complete and flags.version > 9):
                for name, values in columns.items():
                    yield f"{name:<22}\t{topic}\t{values[index]}\n"
    if not flags.no_summary:
        yield from (f"{r.name:<22}\tall\t{r.summary}\n" for r in rows if r.summary is not None)
