"""What commands print. Only results use standard output, so that they can be piped."""

import errno
import os
import sys
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.answers.brief import MOST_ROWS, Answer
from workbench.cli.options import campaign_path, output_format, wants_details
from workbench.cli.wording import worded
from workbench.errors import Problem, WorkbenchError
from workbench.messages import counted
from workbench.parallel import sleep_until
from workbench.tables import Cell, Table, cell_text, in_pieces
from workbench.tracking import reporting_to

if TYPE_CHECKING:
    from workbench.campaign.db.import_report import Added

_MOST_ALIKE = 3
_QUIET_SECONDS = 0.7
_SQLITE_HEADER = b"SQLite format 3\0"
# An id could otherwise move the cursor or recolour the terminal.
_CONTROLS_AS_SPACES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def remark(*lines: object) -> None:
    for line in lines:
        click.echo(str(worded(line)), err=True)


def report_import(added: "Added | str") -> None:
    """Each of a hundred run files may draw the same warning, which is then given once."""
    if isinstance(added, str) or added.noun != "run":
        remark(*[added] if isinstance(added, str) else added.lines())
        return
    by_remedy: dict[str, list[Problem]] = {}
    for warning in added.warnings:
        by_remedy.setdefault(warning.remedy, []).append(warning)
    for alike in by_remedy.values():
        if len(alike) <= _MOST_ALIKE:
            remark(*alike)
        else:
            more = f"And {len(alike) - 1:,} more warnings like it; `workbench check` lists them."
            remark(alike[0], more)
    remark(*added._replace(warnings=()).lines())


def print_table(table: Table) -> None:
    write_output(render(table, output_format()), None)
    remark(*table.notes)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """For programs, where the rows may be too many to hold."""
    write_output(in_pieces(columns, rows, lambda some: render(some, output_format())), None)


def print_answer(table: Table, answer: Callable[[Table], Answer]) -> None:
    """For people, the answer that is made of the table. Programs get the table as it is."""
    if output_format() != "table":
        print_table(table)
        return
    sentence, brief = answer(table)
    rest = [note for note in table.notes if note != sentence]
    shown = replace(table, notes=rest) if wants_details() else _top(brief)
    if shown.rows:
        remark(*filter(None, [_printable(sentence)]))
        print_table(shown)
    else:
        print_lines(sentence)
        remark(*shown.notes)


def print_lines(*lines: str) -> None:
    """For a result that is given in words."""
    write_output((f"{_printable(line)}\n" for line in lines if line), None)


def _top(table: Table) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    more = f"And {counted(len(table.rows) - MOST_ROWS, 'more row')}; --details shows them all."
    return replace(table, rows=table.rows[:MOST_ROWS], notes=[more, *table.notes])


def _printable(text: str) -> str:
    return str(worded(text)).translate(_CONTROLS_AS_SPACES)


def render(table: Table, file_format: str = "table") -> str:
    renderers = {"tsv": Table.to_tsv, "csv": Table.to_csv, "json": Table.to_json, "table": _aligned}
    return renderers[file_format](table)


def write_output(text: str | Iterable[str], path: str | None) -> None:
    """Write to the file at `path`, or to standard output. A failure leaves the file alone."""
    file, pieces = None if path == "-" else path, [text] if isinstance(text, str) else text
    try:
        if file is None:
            sys.stdout.writelines(pieces)
            sys.stdout.flush()
        elif _is_the_campaign(Path(file)):
            raise WorkbenchError(
                "{file}: this is the campaign itself; name another file", file=file
            )
        elif _is_database(Path(file)):
            raise WorkbenchError(
                "{file}: this is a campaign or other database; name another file", file=file
            )
        else:
            _write_file(pieces, Path(file))
    except BrokenPipeError:
        raise  # as after `| head`; click ends quietly
    except OSError as error:
        place = "standard output" if file is None else file
        raise WorkbenchError(
            "{place}: {reason}; choose another place", place=place, reason=error.strerror
        ) from error


def _write_file(pieces: Iterable[str], path: Path) -> None:
    from workbench.campaign.db.scratch import replacing

    is_stream = path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # A pipe or /dev/stdout has no old content to keep, and must not be replaced.
    with (
        nullcontext(path) if is_stream else replacing(path) as place,
        place.open("w", encoding="utf-8", newline="") as file,
    ):
        file.writelines(pieces)


def _is_the_campaign(path: Path) -> bool:
    """Its log counts too, since that holds the latest judgments and has no database header."""
    campaign = campaign_path().resolve()
    return str(path.resolve()) in (f"{campaign}{end}" for end in ("", "-wal", "-shm"))


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


@contextmanager
def progress(description: str) -> Iterator[None]:
    """On a terminal, show a bar once the work has taken a moment. Print nothing in the block."""
    shares: deque[float] = deque(maxlen=1)
    finished = threading.Event()
    drawing = threading.Thread(target=_draw_bar, args=(description, shares, finished), daemon=True)
    drawing.start()
    try:
        with reporting_to(shares.append):
            yield
    finally:
        finished.set()
        drawing.join()


def _draw_bar(description: str, shares: deque[float], finished: threading.Event) -> None:
    if not sys.stderr.isatty() or sleep_until(finished, _QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        while not finished.wait(0.1):
            if shares:
                bar.update(task, total=1, completed=shares[-1])


def _aligned(table: Table) -> str:
    """Columns padded to line up. Nothing is wrapped or cut, so ids and links stay whole."""
    lines = [
        [cell_text(cell).translate(_CONTROLS_AS_SPACES) for cell in row]
        for row in [table.columns, *table.rows]
    ]
    for column in range(len(table.columns)):
        widths = [_width(line[column]) for line in lines]
        widest, to_the_right = max(widths), table.is_numeric(column)
        for line, width in zip(lines, widths, strict=True):
            padding = " " * (widest - width)
            line[column] = padding + line[column] if to_the_right else line[column] + padding
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
