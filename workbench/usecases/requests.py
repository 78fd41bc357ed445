"""The requests to score and to estimate. Those to compare, pool and so on are by their logic."""

from dataclasses import dataclass

from workbench.requests import Count, Request, option
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.method import RELEVANT_FROM
from workbench.scoring.names import parse_measures, with_cutoff
from workbench.scoring.score_tables import DEFAULT_CUTOFF, compared_by_default, default_measures


@dataclass(frozen=True)
class ScoreRequest(Request):
    """Which scores to give. A `Method` says how to compute them."""

    measures: tuple[str, ...] = option(
        (),
        "Such as P@10, R@100, AP, nDCG@10 or AP(rel=2). trec_eval's names work too.",
        "MEASURE",
        name="measure",
        short="-m",
    )
    cutoff: Count = option(
        DEFAULT_CUTOFF, "For the usual measures, and for P, R and the like.", "K"
    )
    runs: tuple[str, ...] = option((), "Keep to the runs named.", "NAME", name="run")

    def check(self) -> None:
        self.named()

    def named(self) -> list[Measure]:
        return parse_measures(with_cutoff(self.measures, self.cutoff))

    def to_score(self, evaluation: Evaluation) -> list[Measure]:
        return self.named() or default_measures(evaluation, self.cutoff)

    def to_compare(self) -> list[Measure]:
        return self.named() or compared_by_default(self.cutoff)


@dataclass(frozen=True)
class EstimateRequest(Request):
    cutoffs: tuple[Count, ...] = option(
        (),
        "Of precision and recall.  [default: 10, and as deep as the sample goes]",
        "K",
        name="cutoff",
    )
    relevant_from: Count | None = option(None, *RELEVANT_FROM)
