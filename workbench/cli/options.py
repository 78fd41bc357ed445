"""Options that several commands share."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from workbench.cli.wording import worded

if TYPE_CHECKING:
    from workbench.campaign.state.store import Store

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def between(low: int, high: int) -> Callable[[str], int]:
    """An option's type. Unlike click's ranges, it keeps the bounds out of the help."""

    def number(text: str) -> int:
        with suppress(ValueError):
            if low <= int(text) <= high:
                return int(text)
        raise click.BadParameter(f"give a whole number from {low:,} to {high:,}, not {text!r}")

    return number


POSITIVE = between(1, 10**9)


def stacked(decorators: Iterable[Decorator], command: Command) -> Command:
    """The command with the options in the order given."""
    for decorate in reversed(list(decorators)):
        command = decorate(command)
    return command


def format_option_with(*others: str) -> Decorator:
    return click.option(
        "--format",
        type=click.Choice(["table", "tsv", "csv", "json", *others]),
        expose_value=False,
        callback=_remember,
        help="Any but table is for programs, and has every row and column.",
    )


def qrels_file_option(purpose: str, required: bool = False) -> Decorator:
    return click.option("--qrels", "qrels_file", required=required, metavar="FILE", help=purpose)


def plot_option(purpose: str) -> Decorator:
    # Were any name taken, `--plot runs/*` would write over the first run.
    def check(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
        if path and not path.lower().endswith(".svg"):
            raise click.BadParameter("charts are SVG; give a name that ends in .svg")
        return path

    return click.option("--plot", metavar="FILE.svg", callback=check, help=purpose)


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        ctx.meta[str(option.name)] = value


db_option = click.option(
    "--db",
    metavar="FILE",
    expose_value=False,
    callback=_remember,
    help="The campaign file.  [default: $WORKBENCH_DB, else campaign.db]",
)
details_option = click.option(
    "--details",
    is_flag=True,
    expose_value=False,
    callback=_remember,
    help="Show every row, column and remark.",
)
format_option = format_option_with()
required_runs_argument = click.argument("run_paths", nargs=-1, required=True, metavar="RUN...")
version_option = click.option(
    "--trec-eval",
    "version",
    type=click.Choice([9, 10]),
    default=10,
    show_default=True,
    help="The version of trec_eval whose arithmetic to follow.",
)
teams_option = click.option(
    "--teams", "teams_file", metavar="FILE", help="A table of run and team."
)


def campaign_path() -> Path:
    chosen = click.get_current_context().meta.get("db")
    return Path(chosen or os.environ.get("WORKBENCH_DB") or "campaign.db")


def wants_details() -> bool:
    return "details" in click.get_current_context().meta


def output_format() -> str:
    context = click.get_current_context(silent=True)
    return str(context.meta.get("format", "table")) if context else "table"


def answer_options(command: Command) -> Command:
    """For a command that calls `print_answer`."""
    return details_option(format_option(command))


def open_campaign() -> "Store":
    """The campaign that `--db` names, closed when the command ends."""
    return click.get_current_context().with_resource(_opened_campaign())


@contextmanager
def _opened_campaign() -> Iterator["Store"]:
    """After any change, the verdicts' steps move on, since there may be no server to move them."""
    from workbench.campaign.state.store import Store

    with Store.open(campaign_path()) as store:
        before = store.connection.total_changes
        yield store
        if store.connection.total_changes > before:
            from workbench.campaign.pool import settling

            for step in settling.advance(store):
                click.echo(worded(step.message), err=True)


def _columns(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    columns: dict[str, list[str]] = {}
    for role, equals, name in (text.partition("=") for text in given):
        if not equals:
            raise click.BadParameter(f"write it as {option.metavar}")
        columns.setdefault(role, []).append(name)
    return {role: names if role == "grade" else names[-1] for role, names in columns.items()}


def _grade_map(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, int]:
    try:
        return {written: int(meant) for written, meant in (text.rsplit("=", 1) for text in given)}
    except ValueError:
        raise click.BadParameter(f"write it as {option.metavar}") from None


_READ_OPTIONS = {
    "encoding": click.option(
        "--encoding", default="utf-8", metavar="NAME", help="The files' encoding, such as cp949."
    ),
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help="Name a table's column, such as document=sku. Repeat grade=NAME where each "
        "assessor has a column.",
    ),
    "order": click.option(
        "--order",
        type=click.Choice(["rank", "score"]),
        help="Which to trust where a run's scores go against its ranks.",
    ),
    "grade_map": click.option(
        "--map",
        "grade_map",
        multiple=True,
        metavar="GRADE=GRADE",
        callback=_grade_map,
        help="Read a number or a word as a grade, such as 5=3, 4.5=4 or Exact=2.",
    ),
}


def read_options(*, runs: bool = False, grades: bool = False) -> Decorator:
    """Add the options for reading files, and pass them to the command as one `options`."""
    names = [
        "encoding",
        "columns",
        *(["order"] if runs else []),
        *(["grade_map"] if grades else []),
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> Any:
            from workbench.formats.io.options import ReadOptions

            options = ReadOptions(**{name: given.pop(name) for name in names})
            return command(options=options, **given)

        return stacked((_READ_OPTIONS[name] for name in names), with_options)

    return decorate
