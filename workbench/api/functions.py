"""What the commands do with runs and qrels alone, and no campaign."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from workbench.api.scores import Measures, Scores
from workbench.api.tables import TableWithPlot, TableWithTrace
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.rankings import Qrels, Run
from workbench.requests import Request, options_of
from workbench.scoring.comparison import CompareRequest, Comparison, compare_runs
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import Method
from workbench.tables import Table
from workbench.usecases import inputs
from workbench.usecases.file_source import FileSource
from workbench.usecases.inputs import File, QrelsLike, RunLike, Runs, TeamsLike, Texts
from workbench.usecases.objects import measure_name
from workbench.usecases.requests import EstimateRequest, ScoreRequest

if TYPE_CHECKING:
    from workbench.analysis.audit.figures import Audit
    from workbench.usecases.campaign_source import Source

T = TypeVar("T")
R = TypeVar("R", bound=Request)


class Scoring(TypedDict, total=False):
    """The keywords that say how to score. Each is the option of `score` with that name."""

    relevant_from: int
    trec_eval: int
    reference: File | Iterable[File]
    consensus: int
    depth: int
    without: QrelsLike


class Pooling(TypedDict, total=False):
    """The keywords that say how to pool. Each is the option of `pool` with that name."""

    strategy: str
    budget: int
    candidates: int
    per_team: int
    seed: int


def read_run(path: RunLike, options: ReadOptions = DEFAULTS) -> Run:
    """The run in a file, or in any other form."""
    runs = inputs.as_runs(path, options)
    if len(runs) != 1:
        text = "this holds {count} runs; pass it as it is to score them"
        raise WorkbenchError(text, count=len(runs))
    return runs[0]


def read_qrels(path: QrelsLike, options: ReadOptions = DEFAULTS) -> Qrels:
    """The qrels in a file, or in any other form."""
    return inputs.as_qrels(path, options)


def pool(
    runs: Runs,
    depth: int = 0,
    *,
    qrels: QrelsLike | None = None,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **pooling: Unpack[Pooling],
) -> dict[str, list[str]]:
    """For each topic, every run's top `depth`, or what a strategy chooses for a budget.

    With `qrels`, only the documents still unjudged, and only the topics that have any.
    """
    from workbench.pooling.recipe import Recipe

    recipe = Recipe(depth=depth, **pooling)
    documents: dict[str, list[str]] = {}
    for topic, document in FileSource(runs, qrels, teams, options).pool(recipe).pairs:
        documents.setdefault(topic, []).append(document)
    return documents


def evaluate(
    qrels: QrelsLike | None,
    runs: Runs,
    measures: Measures = (),
    *,
    weights: Texts | None = None,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **scoring: Unpack[Scoring],
) -> Scores:
    """Score runs. `qrels` is None only with a `consensus`."""
    found = FileSource(runs, qrels, teams, options).evaluation(as_method(scoring, options))
    return scores_of(weighted(found, weights, options), measures)


def compare(
    qrels: QrelsLike | None,
    runs: Runs,
    measures: Measures = (),
    *,
    baseline: str | None = None,
    permutations: int | None = None,
    seed: int = 0,
    weights: Texts | None = None,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **scoring: Unpack[Scoring],
) -> Comparison:
    """Test each run against the baseline, or with none, every two runs."""
    request, method = CompareRequest(baseline, permutations, seed), as_method(scoring, options)
    found = FileSource(runs, qrels, teams, options).evaluation(method)
    return comparison_of(weighted(found, weights, options), measures, request)


def plan(
    runs: Runs,
    *,
    qrels: QrelsLike | None = None,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **request: Any,
) -> TableWithPlot:
    """The pool's size and the hours of judging at each depth."""
    paths, runs = inputs.paths_or_object(runs)
    again = paths or inputs.as_runs(runs, options)  # a plan may read the runs more than once
    return plan_of(FileSource(again, qrels, teams, options), request)


def audit(
    qrels: QrelsLike,
    runs: Runs,
    show: str = "findings",
    *,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **request: Any,
) -> TableWithPlot:
    """Whether the qrels can be trusted, or another of the audit's tables."""
    return audit_of(FileSource(runs, qrels, teams, options), show, request)[0]


def check(
    runs: Runs,
    *,
    topics: Texts | None = None,
    max_results: int | None = None,
    options: ReadOptions = DEFAULTS,
) -> Table:
    """A row for each file, with every problem in its `notes`."""
    from workbench.usecases import checks

    return checks.check(runs, options, None, topics, max_results)


def replay(
    qrels: QrelsLike,
    runs: Runs,
    *,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **request: Any,
) -> TableWithTrace:
    """What a pooling strategy would have found of these grades, at each budget."""
    from workbench.usecases import replays

    asked = as_request(replays.ReplayRequest, request)
    table, trace, remarks = replays.replay(FileSource(runs, qrels, teams, options), asked)
    return TableWithTrace(table.columns, table.rows, [*table.notes, *remarks], trace=trace)


def estimate(
    qrels: QrelsLike, runs: Runs, *, options: ReadOptions = DEFAULTS, **request: Any
) -> Table:
    """From a judged sample, which is drawn again by the keywords that `pool` was given."""
    from workbench.pooling.recipe import Recipe
    from workbench.pooling.sample import SAMPLE

    drawn_with = request.keys() & {"budget", "depth", "candidates", "seed"}
    sample = Recipe(SAMPLE, **{name: request.pop(name) for name in drawn_with})
    files = FileSource(runs, qrels, options=options)
    return files.estimates(as_request(EstimateRequest, request), sample).table()


def weighted(found: Evaluation, weights: Texts | None, options: ReadOptions) -> Evaluation:
    return found if weights is None else found.weighted(inputs.as_weights(weights, options))


def scores_of(found: Evaluation, measures: Measures) -> Scores:
    return Scores(found, _asking_for(measures).to_score(found))


def comparison_of(found: Evaluation, measures: Measures, request: CompareRequest) -> Comparison:
    return compare_runs(found, _asking_for(measures).to_compare(), request)


def plan_of(source: "Source", keywords: dict[str, Any]) -> TableWithPlot:
    from workbench.pooling.plan import PlanRequest

    made = source.plan(as_request(PlanRequest, keywords))
    return TableWithPlot(**vars(made.as_table()), plot=made.chart)


def audit_of(
    source: "Source", show: str, keywords: dict[str, Any]
) -> tuple[TableWithPlot, "Audit"]:
    from workbench.analysis.audit.charts import charts_file
    from workbench.analysis.audit.figures import AuditRequest
    from workbench.analysis.audit.findings import TABLES

    table_of = one_of(TABLES, show)
    found = source.audit(as_request(AuditRequest, keywords))
    return TableWithPlot(**vars(table_of(found)), plot=partial(charts_file, found)), found


def as_request(kind: type[R], keywords: dict[str, Any]) -> R:
    """The keywords have the names of the command's options."""
    if keywords.get("measure") is not None:
        keywords = keywords | {"measure": measure_name(keywords["measure"])}
    renamed = {one.name: one.field for one in options_of(kind)}
    return kind(**{renamed.get(name, name): value for name, value in keywords.items()})


def one_of(choices: Mapping[str, T], name: str) -> T:
    if name not in choices:
        text = "{name!r} is not on offer; choose from {choices}"
        raise WorkbenchError(text, name=name, choices=", ".join(choices))
    return choices[name]


def as_method(scoring: Scoring, options: ReadOptions) -> Method:
    if unknown := scoring.keys() - Scoring.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = dict(scoring)
    if given.get("without") is not None:
        given["without"] = inputs.as_pairs(given["without"], options)
    return Method(version=given.pop("trec_eval", Method.version), **given)


def _asking_for(measures: Measures) -> ScoreRequest:
    is_several = isinstance(measures, Iterable) and not isinstance(measures, str)
    listed: Any = measures if is_several else [measures]
    return ScoreRequest(tuple(map(measure_name, listed)))
