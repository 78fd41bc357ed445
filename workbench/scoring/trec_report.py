"""One run's scores, line for line as trec_eval prints them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Mask, Values
from workbench.errors import WorkbenchError
from workbench.messages import Remedy
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.measures import Measure
from workbench.scoring.names import checked
from workbench.scoring.trec_names import GROUPS, NEW_IN_10, TREC_MEASURES, printed_measures

RELSTRING_DEPTH = 10
_OTHER_JUDGMENTS = ("prefs", "all_prefs", "qrels_jg")
_TOPICS_AT_ONCE = 1000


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
    by_topic: NDArray[Any] | None
    summary: str | None
    layout: str = "%s"  # of one topic's value


def trec_report(run: Run, qrels: Qrels, flags: TrecFlags) -> str:
    _requests(flags)  # a mistake in these is reported first
    join = Join.of_run(run.in_single_precision() if flags.version == 9 else run, qrels)
    _check_topics(join, join.lengths[0] > 0, flags)
    graded = Graded(
        join.top(flags.depth) if flags.depth else join,
        qrels.grades,
        flags.relevant_from,
        flags.version,
    )
    if flags.judged_only:
        graded = graded.judged_only()
    answered = join.lengths[0] > 0
    return "".join(
        report_lines(run.tag or run.name, graded, answered, lambda m: m.values(graded)[0], flags)
    )


def report_lines(
    tag: str, graded: Graded, answered: Mask, values: Callable[[Measure], Values], flags: TrecFlags
) -> Iterator[str]:
    """`values` gives a measure by topic, so `graded` need go only as deep as `relstring` does."""
    rows = []
    for name, parameters in _requests(flags).items():
        if name == "runid":
            rows.append(_Row(name, None, tag))
        elif name == "relstring":
            rows.append(_grade_strings(graded, parameters))
        for printed, measure in _measures(name, parameters, flags).items():
            rows.append(_measure_row(printed, measure, values(measure), graded, answered, flags))
    return _lines(rows, graded.join.topics, answered, flags)


def report_measures(flags: TrecFlags) -> list[Measure]:
    """Those that `report_lines` will ask for."""
    asked = _requests(flags).items()
    return [measure for request in asked for measure in _measures(*request, flags).values()]


def _measures(name: str, parameters: str, flags: TrecFlags) -> dict[str, Measure]:
    sized = (("collection", flags.collection),) if name == "utility" else ()
    return {
        printed: replace(one, parameters=(*checked(one).parameters, *sized))
        for printed, one in printed_measures(name, parameters).items()
    }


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
    name: str, measure: Measure, values: Values, graded: Graded, answered: Mask, flags: TrecFlags
) -> _Row:
    if measure.name == "Utility":
        values = np.where(answered, values, 0.0)
    summary = float(measure.summarise(values if flags.complete else values[answered]))
    if measure.name == "NumRel" and flags.complete:
        summary = float((graded.grades > 0).sum())  # trec_eval forgets -l here
    layout = "%.0f" if measure.definition.summary == "sum" else "%6.4f"
    summary_only = measure.name == "NumQ" or measure.definition.summary == "geometric"
    return _Row(name, None if summary_only else values, layout % summary, layout)


def _grade_strings(graded: Graded, parameters: str) -> _Row:
    if parameters and not (parameters.isdecimal() and len(parameters) < 10):
        raise WorkbenchError(
            "cannot read relstring.{parameters}; write it like relstring.20", parameters=parameters
        )
    top = graded.join.top(int(parameters or RELSTRING_DEPTH))
    marks = [["-"] * length for length in top.lengths[0].tolist()]
    hits = top.hits
    for topic, rank, grade in zip(hits.ranking, hits.rank, graded.grades[hits.row], strict=True):
        marks[topic][rank - 1] = "." if grade < 0 else ">" if grade > 9 else str(grade)
    name = f"relstring_{parameters}" if parameters else "relstring"
    return _Row(name, np.array([f"'{''.join(topic)}'" for topic in marks], object), None)


def _lines(
    rows: Sequence[_Row], topics: Sequence[str], answered: Mask, flags: TrecFlags
) -> Iterator[str]:
    columns = [(row, row.by_topic) for row in rows if row.by_topic is not None]
    if flags.per_topic and columns:
        # One template for a topic's lines is several times quicker than one for each line.
        lines = (f"{row.name.replace('%', '%%'):<22}\t\0\t%s\n" for row, _ in columns)
        template = "".join(lines)
        shown = np.flatnonzero(answered | (flags.complete and flags.version > 9))
        for start in range(0, len(shown), _TOPICS_AT_ONCE):
            some = shown[start : start + _TOPICS_AT_ONCE]
            texts = _as_texts([(row.layout, values[some]) for row, values in columns])
            for index, own in zip(some.tolist(), texts.T.tolist(), strict=True):
                yield (template % tuple(own)).replace("\0", topics[index])
    if not flags.no_summary:
        yield from (f"{r.name:<22}\tall\t{r.summary}\n" for r in rows if r.summary is not None)


def _as_texts(columns: Sequence[tuple[str, NDArray[Any]]]) -> NDArray[np.object_]:
    """Each column comes with its layout, and those that share one are formatted together."""
    texts = np.empty((len(columns), len(columns[0][1])), object)
    for layout in {layout for layout, _ in columns}:
        places = [place for place, (own, _) in enumerate(columns) if own == layout]
        texts[places] = _formatted(np.array([columns[place][1] for place in places]), layout)
    return texts


def _formatted(values: NDArray[Any], layout: str) -> NDArray[np.object_]:
    """Scores repeat a great deal, so each is formatted once. Their bits tell -0 from 0."""
    if values.dtype == object:
        return values
    bits, places = np.unique(values.astype(np.float64).view(np.int64), return_inverse=True)
    texts = np.array([layout % one for one in bits.view(np.float64).tolist()], object)
    return texts[places.reshape(values.shape)]
