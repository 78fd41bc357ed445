"""Reading what was typed into a form, and answering it."""

from collections.abc import Callable, Iterable

from flask import flash, redirect, request
from flask.typing import ResponseReturnValue

from workbench.errors import StorageError, WorkbenchError, quoted


def typed(name: str) -> str:
    return tidy(request.form.get(name, ""))


def was_edited(name: str) -> bool:
    """For a field that the `edited_input` macro drew."""
    return typed(name) != typed(f"was-{name}")


def tidy(text: str) -> str:
    """Browsers send every line break as CR LF."""
    return text.replace("\r\n", "\n").strip()


def whole_number(text: str, what: str, least: int, most: int) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) < 12 and least <= int(digits) <= most):
        raise WorkbenchError(
            f"{what} cannot be {quoted(digits)}; give a whole number from {least} to {most:,}"
        )
    return int(digits)


def as_options(names: Iterable[str]) -> list[tuple[str, str]]:
    """For the `select` macro, where each value is its own label."""
    return [(name, name) for name in names]


def done(message: str, url: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url, 303)


def refused(error: WorkbenchError, render: Callable[..., str]) -> ResponseReturnValue:
    """The form again, with the reason. Its template takes what was typed from the request."""
    return render(problem=str(error)), 503 if isinstance(error, StorageError) else 400
