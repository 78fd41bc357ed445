"""Reading what was typed into a form, and answering it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, TypeVar

from flask import flash, g, redirect, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.datastructures import MultiDict

from workbench.errors import ConflictError, StorageError, WorkbenchError
from workbench.messages import quoted
from workbench.requests import Request, options_of
from workbench.web.support.wording import worded

T = TypeVar("T")
R = TypeVar("R", bound=Request)
View = Callable[[], ResponseReturnValue]

_STATUSES = {ConflictError: 409, StorageError: 503}


def typed(name: str) -> str:
    return tidy(request.form.get(name, ""))


def as_shown(shown: Mapping[str, object]) -> Markup:
    """Hidden fields by which a form says what it showed, for `edits` to read.

    A form that is shown again keeps their old values, except where it has just reported a conflict.
    """
    hidden = Markup('<input type="hidden" name="was-{}" value="{}">')
    return Markup("").join(
        hidden.format(name, _digest(value) if name in g.get("conflicts", ()) else _was(name, value))
        for name, value in shown.items()
    )


def edits(sent: Mapping[str, T], current: Mapping[str, object]) -> dict[str, T]:
    """The values that this person changed, so that an old tab undoes nobody's later change.

    Values are compared as text. It is a conflict if somebody else has changed one of them too.
    """
    was = {name: _was(name, current[name]) for name in sent}
    changed = {
        name: value
        for name, value in sent.items()
        if _digest(value) not in (was[name], _digest(current[name]))
    }
    g.conflicts = [name for name in changed if was[name] != _digest(current[name])]
    if g.conflicts:
        values = ", ".join(quoted(str(current[name])) for name in g.conflicts)
        raise ConflictError(
            "nothing was saved, because what you edited has since been changed to {values}; save "
            "again to replace that, or open the page afresh to keep it",
            values=values,
        )
    return changed


def changed_since_shown(current: Mapping[str, object]) -> list[str]:
    """The names of the values that are no longer as the form showed them."""
    g.conflicts = [name for name, value in current.items() if _was(name, value) != _digest(value)]
    return list(g.conflicts)


def _was(name: str, current: object) -> str:
    return request.form.get(f"was-{name}", _digest(current))


def _digest(value: object) -> str:
    return hashlib.sha256(tidy(str(value)).encode()).hexdigest()[:16]


def tidy(text: str) -> str:
    """Trim the text and normalise its line breaks, which browsers send as CR LF."""
    return text.replace("\r\n", "\n").strip()


def whole_number(text: str, what: str, least: int, most: int) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) < 12 and least <= int(digits) <= most):
        raise WorkbenchError(
            "{what} cannot be {digits}; give a whole number from {least} to {most:,}",
            what=what,
            digits=quoted(digits),
            least=least,
            most=most,
        )
    return int(digits)


def read(kind: type[R], given: MultiDict[str, str], **objects: Any) -> R:
    """The request that a form or an address makes. A field left empty has its default."""
    values: dict[str, Any] = {}
    for one in options_of(kind):
        if texts := [text for text in map(tidy, given.getlist(one.name)) if text]:
            values[one.field] = texts if one.is_repeated else texts[0]
    return kind(**values | objects)


def as_options(names: Iterable[str]) -> list[tuple[str, str]]:
    """Options for the `select` macro, with each value as its own label."""
    return [(name, name) for name in names]


def done(message: str, url: str) -> ResponseReturnValue:
    flash(worded(message))
    return redirect(url, 303)


def not_done(problem: str, url: str) -> ResponseReturnValue:
    """Report a refusal on another page, where there is no form to show again."""
    flash(worded(problem), "problem")
    return redirect(url, 303)


def refused(error: WorkbenchError, render: Callable[[], str]) -> ResponseReturnValue:
    """The form again, with the reason. Its template takes what was typed from the request."""
    g.problem = worded(error)
    return render(), _STATUSES.get(type(error), 400)


def shown_again_by(render: Callable[[], str]) -> Callable[[View], View]:
    """Decorate a view, so that an error in it gives the form again, as `refused` does."""

    def decorate(view: View) -> View:
        @wraps(view)
        def answer() -> ResponseReturnValue:
            try:
                return view()
            except WorkbenchError as error:
                return refused(error, render)

        return answer

    return decorate
