"""`workbench compare`"""

from collections.abc import Callable
from functools import partial

from workbench.answers import comparisons
from workbench.answers.brief import Answer
from workbench.charts.svg import sheet
from workbench.cli.help import command
from workbench.cli.options import details_option, output_format, plot_option
from workbench.cli.output import print_answer, progress, remark, write_output
from workbench.cli.request_options import request_options
from workbench.cli.sources import scoring_options
from workbench.scoring.comparison import CompareRequest, Comparison, compare_runs
from workbench.scoring.evaluation import Evaluation
from workbench.tables import Table
from workbench.usecases.requests import ScoreRequest
from workbench.usecases.verdicts import measure_for

_MOST_CHARTS = 20


@command(everyday="--baseline --run -m --qrels --details --format --plot")
@request_options(CompareRequest, "testing")
@partial(scoring_options, with_verdict=True)
@details_option
@plot_option("Draw the first measure's differences by topic.")
def compare(
    evaluation: Evaluation,
    request: ScoreRequest,
    testing: CompareRequest,
    verdict: Callable[[str | None], list[str]],
    plot: str | None,
) -> None:
    """Test the differences between run files, or with none, between the campaign's runs.

    First comes the verdict on the best run against the baseline, or else the next best. The table
    has those two by every measure, then the other runs by the first -m, or by nDCG. --details has
    every pair, both tests, the effect size, and the topics won, tied and lost.
    """
    with progress("Comparing"):
        comparison = compare_runs(evaluation, request.to_compare(), testing)
        first = verdict(testing.baseline)
    remark(*first)

    def answer(_: Table) -> Answer:
        found = comparisons.answer(comparison, measure_for(request), testing)
        return found._replace(sentence="") if first else found

    if plot:
        write_output(_charts(comparison), plot)
    if output_format() == "latex":
        write_output(comparison.latex(testing.test, testing.alpha), None)
        remark(*comparison.notes)
    else:
        print_answer(comparison.table(), answer)


def _charts(comparison: Comparison) -> str:
    pairs = list(dict.fromkeys((found.run, found.against) for found in comparison.differences))
    if len(pairs) > _MOST_CHARTS:
        remark(f"Only the first {_MOST_CHARTS} pairs are drawn; choose runs with --run.")
    charts = [
        (f"{run} against {against}", comparison.chart(run, against))
        for run, against in pairs[:_MOST_CHARTS]
    ]
    caption = " ".join(comparison.evaluation.method_notes(comparison.measures[:1]))
    return sheet("Differences by topic", charts, caption)
