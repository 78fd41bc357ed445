"""`workbench score`"""

from functools import partial

import click

from workbench.answers import scores
from workbench.cli.help import command
from workbench.cli.options import details_option, output_format, plot_option
from workbench.cli.output import print_answer, print_rows, print_table, remark, write_output
from workbench.cli.sources import scoring_options
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.latex import to_latex
from workbench.scoring.score_tables import leaderboard, score_rows
from workbench.usecases.requests import ScoreRequest


@command(everyday="-m --cutoff --qrels --run --per-topic --details --format --plot")
@scoring_options
@click.option("--per-topic", is_flag=True, help="Give each topic's scores too.")
@click.option("--intervals", is_flag=True, help="Give a 95% interval for each mean.")
@details_option
@plot_option("Draw precision and recall curves.")
def score(
    evaluation: Evaluation,
    request: ScoreRequest,
    per_topic: bool,
    intervals: bool,
    plot: str | None,
) -> None:
    """Score run files, or with none, the campaign's runs.

    Without -m: precision (P), recall (R) and F1 at the cutoff, the share of those results that
    is judged (unless all are), the same three for the whole list where they differ (SetP, SetR,
    SetF), AP and nDCG. A LaTeX table has only the measures of `compare`.
    """
    # All of the default measures would not fit a printed page.
    measures = request.to_compare() if output_format() == "latex" else request.to_score(evaluation)
    if plot:
        from workbench.scoring.plots import curves_file

        write_output(curves_file(evaluation, measures[0]), plot)
    if output_format() not in ("table", "latex"):
        long = score_rows(evaluation, measures, per_topic=per_topic, intervals=intervals)
        notes = evaluation.notes(measures)
        print_rows(*long)
        remark(*notes)
        return
    table = leaderboard(evaluation, measures, per_topic=per_topic, intervals=intervals)
    if output_format() == "latex":
        means = f"Means over {len(evaluation.topics):,} topics."
        caption = [means, *evaluation.method_notes(measures)]
        caption += evaluation.warnings(measures)
        write_output(to_latex(table, " ".join(caption)), None)
        remark(*table.notes)
    elif per_topic:
        print_table(table)
    else:
        answer = partial(scores.answer, evaluation, measures, named=bool(request.measures))
        print_answer(table, answer)
