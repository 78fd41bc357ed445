"""`workbench compare`"""

import click

from workbench.charts.svg import sheet
from workbench.cli.options import between, plot_option
from workbench.cli.output import print_table, progress, remark, write_output
from workbench.cli.scoring_options import scoring_options
from workbench.scoring.comparison import (
    ALPHA,
    TESTS,
    Comparison,
    Test,
    compare_runs,
)
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.score_tables import compared_by_default

_MOST_CHARTS = 20


@click.command()
@scoring_options
@click.option("--baseline", metavar="NAME", help="Test against this run.  [default: every two]")
@click.option(
    "--permutations",
    type=between(1, 10**8),
    metavar="N",
    help="For the randomisation test.  [default: 10,000, and more for many pairs]",
)
@click.option(
    "--seed", type=between(0, 2**63 - 1), default=0, metavar="N", help="For the randomisation test."
)
@click.option(
    "--test",
    type=click.Choice(list(TESTS)),
    default="t",
    show_default=True,
    help="The test behind the marks in LaTeX.",
)
@click.option(
    "--alpha",
    type=between(1e-9, 0.999, float),
    metavar="P",
    default=ALPHA,
    show_default=True,
    help="The level behind the marks in LaTeX.",
)
@plot_option("Draw the first measure's differences by topic.")
def compare(
    evaluation: Evaluation,
    measures: list[Measure],
    cutoff: int,
    output_format: str,
    baseline: str | None,
    permutations: int | None,
    seed: int,
    test: Test,
    alpha: float,
    plot: str | None,
) -> None:
    """Test the differences between run files, or with none, between the campaign's runs.

    Gives a paired t-test and a randomisation test, each also with Holm's correction, the effect
    size, and the topics won, tied and lost.
    """
    measures = measures or compared_by_default(cutoff)
    with progress("Comparing"):
        comparison = compare_runs(
            evaluation, measures, baseline=baseline, permutations=permutations, seed=seed
        )
    if plot:
        write_output(_charts(comparison), plot)
    if output_format == "latex":
        write_output(comparison.latex(test, alpha), None)
        remark(*comparison.notes)
    else:
        print_table(comparison.table(), output_format)


def _charts(comparison: Comparison) -> str:
    pairs = list(dict.fromkeys((found.run, found.against) for found in comparison.differences))
    if len(pairs) > _MOST_CHARTS:
        remark(f"Only the first {_MOST_CHARTS} pairs are drawn; choose runs with --run.")
    charts = [
        (f"{run} against {against}", comparison.chart(run, against))
        for run, against in pairs[:_MOST_CHARTS]
    ]
    caption = " ".join(comparison.evaluation.basis(comparison.measures[:1]))
    return sheet("Differences by topic", charts, caption)
