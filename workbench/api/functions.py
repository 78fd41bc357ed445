"""Reading, pooling, scoring and comparing, with no campaign."""

from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

from workbench.api.scores import Measures, Scores
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.run_files import load_runs
from workbench.rankings import Qrels, Run
from workbench.scoring.comparison import Comparison
from workbench.scoring.method import Method
from workbench.usecases import inputs
from workbench.usecases.compare_request import CompareRequest
from workbench.usecases.file_source import FileSource
from workbench.usecases.inputs import File, QrelsLike, Runs, TeamsLike
from workbench.usecases.requests import ScoreRequest
from workbench.usecases.source import Source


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


def read_run(path: File, options: ReadOptions = DEFAULTS) -> Run:
    """The run in a file."""
    runs = load_runs([path], options)
    if len(runs) != 1:
        text = "{path}: holds {count} runs; pass the path itself to score them"
        raise WorkbenchError(text, path=path, count=len(runs))
    return runs[0]


def read_qrels(path: File, options: ReadOptions = DEFAULTS) -> Qrels:
    """The qrels in a file."""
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
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **scoring: Unpack[Scoring],
) -> Scores:
    """Score runs. `qrels` is None only with a `consensus`."""
    return scores_of(FileSource(runs, qrels, teams, options), measures, as_method(scoring, options))


def compare(
    qrels: QrelsLike | None,
    runs: Runs,
    measures: Measures = (),
    *,
    baseline: str | None = None,
    permutations: int | None = None,
    seed: int = 0,
    teams: TeamsLike = None,
    options: ReadOptions = DEFAULTS,
    **scoring: Unpack[Scoring],
) -> Comparison:
    """Test each run against the baseline, or with none, every two runs."""
    request, method = CompareRequest(baseline, permutations, seed), as_method(scoring, options)
    return comparison_of(FileSource(runs, qrels, teams, options), measures, method, request)


def scores_of(source: Source, measures: Measures, method: Method) -> Scores:
    request, found = _asking_for(measures), source.evaluation(method)
    return Scores(found, request.to_score(found))


def comparison_of(
    source: Source, measures: Measures, method: Method, request: CompareRequest
) -> Comparison:
    chosen = _asking_for(measures).to_compare()
    return request.compare(source.evaluation(method), chosen)


def as_method(scoring: Scoring, options: ReadOptions) -> Method:
    if unknown := scoring.keys() - Scoring.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = dict(scoring)
    if given.get("without") is not None:
        given["without"] = inputs.as_pairs(given["without"], options)
    return Method(version=given.pop("trec_eval", Method.version), **given)


def _asking_for(measures: Measures) -> ScoreRequest:
    return ScoreRequest((measures,) if isinstance(measures, str) else tuple(measures))
