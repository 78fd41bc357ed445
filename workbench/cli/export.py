from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import click

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.campaign.contents import topics
from workbench.campaign.export import exports
from workbench.campaign.export.exports import PackExport, QrelsExport, TableExport
from workbench.campaign.pool import pool_steps
from workbench.cli.options import db_option, open_campaign
from workbench.cli.output import progress, remark, render, write_output
from workbench.cli.request_options import qrels_options, request_options
from workbench.formats.pairs.pools import format_pool
from workbench.messages import counted
from workbench.tables import Cell, Table, in_pieces
from workbench.tracking import listener

output_option = click.option(
    "-o", "--output", metavar="PATH", help="The file to write.  [default: standard output]"
)
table_format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", *exports.TABLE_FORMATS]),
    help="CSV is for spreadsheets.  [default: as PATH ends, else tsv]",
)


@click.group()
@db_option
def export() -> None:
    """Write what the campaign holds, for other tools."""


@export.command("qrels")
@qrels_options
@request_options(QrelsExport, "request")
@output_option
@db_option
def export_qrels(choice: QrelsChoice | None, request: QrelsExport, output: str | None) -> None:
    """One resolved grade for each judged pair. Unjudged pairs are left out."""
    with progress("Exporting qrels"):
        exported = exports.qrels_file(open_campaign(), choice or OFFICIAL, request, output)
    write_output(exported.text, output)
    remark(*exported.remarks)
    if choice and choice.residual and not choice.release:
        from workbench.campaign.export.original_qrels import who_added

        summary = who_added(open_campaign(), choice.residual, replace(choice, residual=None))
        remark(render(summary, "table").rstrip(), *summary.notes)


@export.command("pool")
@output_option
@db_option
def export_pool(output: str | None) -> None:
    """The pool, as topic<TAB>document lines."""
    with progress("Exporting the pool"):
        text = format_pool(pool_steps.each_pair(open_campaign()))
    write_output(text, output)


@export.command("topics")
@table_format_option
@output_option
@db_option
def export_topics(output_format: str | None, output: str | None) -> None:
    """The topics: id, title, description, narrative and any other fields."""
    table = topics.as_table(open_campaign())
    _write_table(table.columns, table.rows, output_format, output)


@export.command("judgments")
@request_options(TableExport, "request", only=["anonymous"])
@table_format_option
@output_option
@db_option
def export_judgments(request: TableExport, output_format: str | None, output: str | None) -> None:
    """Every judgment, with its assessor, time and note.

    `add judgments` in a new campaign on the same scale gives the same qrels and disputes.
    """
    from workbench.campaign.export import judgment_export

    written = count()
    rows = zip(judgment_export.rows(open_campaign(), request.anonymous), written, strict=False)
    _write_table(judgment_export.COLUMNS, (row for row, _ in rows), output_format, output)
    remark(f"{counted(next(written), 'judgment')}.")
    if request.anonymous:
        remark("Notes are as they were written, and may name people.")


@export.command("packs")
@qrels_options
@request_options(PackExport, "request")
@click.option("-o", "--output", type=Path, default="packs", show_default=True, help="A new folder.")
@db_option
def export_packs(choice: QrelsChoice | None, request: PackExport, output: Path) -> None:
    """A folder for each team: its scores, each topic's best, median and worst, and the qrels."""
    from workbench.campaign.export import archives
    from workbench.campaign.export.packs import Packs

    with progress("Writing packs"):
        packs = Packs(open_campaign(), choice or OFFICIAL, request)
        archives.write_folder(packs.files(listener()), output)
    written = counted(1 if request.team else len(packs.teams), "pack")
    remark(f"Wrote {written} in {output}.", *packs.remarks)


def _write_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    output_format: str | None,
    output: str | None,
) -> None:
    ending = Path(output or "").suffix.lower().removeprefix(".")
    chosen = output_format or (ending if ending in exports.TABLE_FORMATS else "tsv")
    if chosen == "table":
        write_output(render(Table(columns, list(rows)), chosen), output)
    else:
        write_output(in_pieces(columns, rows, exports.TABLE_FORMATS[chosen]), output)
