import click

from workbench.agreement.figures import Figures
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.results import agreement as campaign_agreement
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table, progress
from workbench.tables import Table


@click.command()
@click.option(
    "--by",
    type=click.Choice([*campaign_agreement.SUBJECTS, "run"]),
    help="A row for each: topic; assessor; two who share pairs; model, against people; or run, "
    "with its range of ranks when other assessors' grades count.",
)
@click.option(
    "--matters",
    is_flag=True,
    help="Does the disagreement matter? Kendall's tau when other assessors' grades count.",
)
@click.option("--confusion", metavar="NAME", help="Count their grades against those of the qrels.")
@click.option(
    "--with",
    "other",
    metavar="NAME",
    help="For --confusion: in place of the qrels. For --by two-assessors: one of the two.",
)
@click.option(
    "--binary", is_flag=True, help="For --confusion: on relevant or not, in place of the grades."
)
@click.option(
    "-m", "--measure", metavar="MEASURE", help="For --matters and --by run.  [default: nDCG@10]"
)
@format_option
@db_option
def agreement(
    by: str | None,
    matters: bool,
    confusion: str | None,
    other: str | None,
    binary: bool,
    measure: str | None,
    output_format: str,
) -> None:
    """Measure how well assessors agree. Names that end in _binary are on relevant or not."""
    if sum(map(bool, (by, matters, confusion))) > 1:
        raise click.UsageError("--by, --matters and --confusion each print a table; choose one")
    resamples = matters or by == "run"
    for option, given, applies, use in (
        ("--with", other, confusion or by == "two-assessors", "--confusion or --by two-assessors"),
        ("--binary", binary, confusion, "--confusion"),
        ("--measure", measure, resamples, "--matters or --by run"),
    ):
        if given and not applies:
            raise click.UsageError(f"{option} does nothing here; use it with {use}")
    with progress("Measuring agreement") as on_progress:
        if confusion:
            table = _confusion(confusion, other, binary)
        elif resamples:
            table = _stability(measure, not matters, on_progress)
        else:
            table = _figures(by, other).as_table()
    print_table(table, output_format)


def _figures(by: str | None, other: str | None) -> Figures:
    found = campaign_agreement.of(open_campaign())
    if other:
        return found.with_each_other_assessor(other)
    return found.by(by) if by else Figures.listing(found.overall)


def _confusion(first: str, second: str | None, binary: bool) -> Table:
    store = open_campaign()
    found = campaign_agreement.confusion(store, first, second)
    if binary:
        found = found.binary(store.settings.scale.relevant_from)
    return campaign_agreement.confusion_table(found, first, second)


def _stability(measure: str | None, by_run: bool, on_progress: OnProgress) -> Table:
    from workbench.analysis.grade_resampling import RankRange
    from workbench.campaign.results import disputes

    chosen = disputes.measure_named(measure)
    found = disputes.stability(open_campaign(), chosen, on_progress)
    notes = [f"Ranked by {chosen}; disputed pairs resampled: {found.open:,}.", *found.basis]
    notes += [found.caveat] if found.caveat else []
    if by_run:
        return Table(RankRange._fields, found.resampled.rank_ranges(), notes)
    return Figures.listing(found.resampled.summary(), notes).as_table()
