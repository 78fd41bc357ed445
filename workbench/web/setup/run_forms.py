"""Reading the table of runs that the coordinator and each team edit."""

from collections.abc import Mapping

from flask import request

from workbench.campaign.contents import runs
from workbench.campaign.contents.runs import StoredRun
from workbench.errors import ConflictError, RequestError
from workbench.messages import quoted
from workbench.web.support import forms

Listed = Mapping[str, StoredRun]  # by the names that the page shows


def edited_cells(listed: Listed, *columns: str) -> list[tuple[str, str, str]]:
    """The column, run and new text of each cell that was edited."""
    cells = {field: field.partition("-")[::2] for field in request.form}
    cells = {field: cell for field, cell in cells.items() if cell[0] in columns}
    saved = {}
    for field, (column, name) in cells.items():
        if name in listed and not _was_replaced(listed[name], name):
            saved[field] = cell_text(listed[name], column)
        elif _was_edited(field):
            raise _replaced(name)
    edits = forms.edits({field: forms.typed(field) for field in saved}, saved)
    return [(*cells[field], text) for field, text in edits.items()]


def cell_text(run: StoredRun, column: str) -> str:
    if column == "team":
        return "" if run.team == run.name else run.team
    return str(run.priority or "")


def priority_from(text: str, name: str) -> int | None:
    try:
        return runs.PriorityRequest(text or None).priority  # type: ignore[arg-type]  # it converts
    except RequestError as error:
        raise RequestError("the run {name!r}: {problem}", name=name, problem=error) from None


def asked_to_withdraw(listed: Listed) -> tuple[str, bool]:
    """The run whose button was pressed, and whether to withdraw or restore it."""
    withdrawn = "withdraw" in request.form
    name = request.form["withdraw" if withdrawn else "restore"]
    require_as_shown(listed, name)
    return name, withdrawn


def require_as_shown(listed: Listed, name: str) -> None:
    if _was_replaced(listed.get(name), name):
        raise _replaced(name)


def _was_replaced(run: StoredRun | None, name: str) -> bool:
    """A replacement may take the old run's name, so the page says which ranking it showed."""
    shown = request.form.get(f"ranking-{name}")
    return shown is not None and (run is None or run.digest != shown)


def _was_edited(field: str) -> bool:
    """Whether the field differs from what the page showed, when its stored value is gone."""
    try:
        return bool(forms.edits({field: forms.typed(field)}, {field: None}))
    except ConflictError:
        return True


def _replaced(name: str) -> ConflictError:
    return ConflictError(
        "nothing was changed, because the run {name} has been replaced since the page was "
        "opened; look at the runs as they are now, and try again",
        name=quoted(name),
    )
