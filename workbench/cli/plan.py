from workbench.answers import plans
from workbench.cli.help import command
from workbench.cli.options import answer_options, plot_option
from workbench.cli.output import print_answer, progress, write_output
from workbench.cli.request_options import request_options
from workbench.cli.sources import Inputs, source_options
from workbench.pooling.plan import PlanRequest


@command(everyday="--depth --hours --judgments --seconds --overlap --details")
@request_options(PlanRequest, "request")
@plot_option("Draw the hours at each depth.")
@answer_options
@source_options("With run files: leave out the pairs judged here.", grades=False)
def plan(inputs: Inputs, request: PlanRequest, plot: str | None) -> None:
    """Show the pool's size and the hours of judging at each depth. Nothing is changed.

    Given run files, plan for those alone. Otherwise plan for the campaign, leaving out the
    pairs that it has judged.
    """
    with progress("Merging runs"):
        made = inputs.source().plan(request)
    if plot:
        write_output(made.chart(), plot)
    print_answer(made.as_table(), lambda _: plans.answer(made))
