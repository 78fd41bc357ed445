"""Reading, pooling, scoring and comparing, with no campaign."""

from collections.abc import Iterable
from typing import TypedDict, Unpack

from workbench.api import inputs
from workbench.api.inputs import File, QrelsLike, Runs, TeamsLike
from workbench.api.scores import Measures, Scores, as_measures
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.run_files import load_runs
from workbench.pooling.depth import depth_pool
from workbench.rankings import Qrels, Run
from workbench.scoring.comparison import Comparison, compare_runs
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import Method
from workbench.scoring.score_tables import default_measures


class Scoring(TypedDict, total=False):
    """The keywords that say how to score. Each is the option of `score` with that name."""

    relevant_from: int
    trec_eval: int
    reference: File | Iterable[File]
    consensus: int
    depth: int
    without: QrelsLike


def read_run(path: File, options: ReadOptions = DEFAULTS) -> Run:
    """The run in a file."""
    runs = load_runs([path], options)
    if len(runs) != 1:
        raise WorkbenchError(
            "{path}: holds {count} runs; pass the path itself to score them",
            path=path,
            count=len(runs),
        )
    return runs[0]


def read_qrels(path: File, options: ReadOptions = DEFAULTS) -> Qrels:
    """The qrels in a file."""
    return inputs.as_qrels(path, options)


def pool(
    runs: Runs, depth: int, *, qrels: QrelsLike | None = None, options: ReadOptions = DEFAULTS
) -> dict[str, list[str]]:
    """For each topic, the documents that any run has in its top `depth`, each once.

    With `qrels`, only those still unjudged, and only the topics that have any.
    """
    check_depth(depth)
    judged = {} if qrels is None else inputs.judged_pairs(qrels, options)
    tops = inputs.each_run(runs, lambda run: run.top(depth), options)
    unjudged: dict[str, list[str]] = {}
    for topic, document in depth_pool((top for _, top in tops), depth).pairs():
        if document not in judged.get(topic, ()):
            unjudged.setdefault(topic, []).append(document)
    return unjudged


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
    found = inputs.evaluation(qrels, runs, as_method(scoring, options), teams, options)
    return scores_of(found, measures)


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
    found = inputs.evaluation(qrels, runs, as_method(scoring, options), teams, options)
    chosen = as_measures(measures)
    return compare_runs(found, chosen, baseline=baseline, permutations=permutations, seed=seed)


def check_depth(depth: int) -> None:
    if depth < 1:
        raise WorkbenchError("the depth cannot be {depth}; give 1 or more", depth=depth)


def scores_of(found: Evaluation, measures: Measures) -> Scores:
    return Scores(found, as_measures(measures) or default_measures(found))


def as_method(scoring: Scoring, options: ReadOptions) -> Method:
    if unknown := scoring.keys() - Scoring.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    reference, without = scoring.get("reference", ()), scoring.get("without")
    return Method(
        relevant_from=scoring.get("relevant_from"),
        version=scoring.get("trec_eval", 10),
        reference=tuple(map(str, [reference] if isinstance(reference, File) else reference)),
        consensus=scoring.get("consensus"),
        depth=scoring.get("depth"),
        without=None if without is None else inputs.as_pairs(without, options),
    )
