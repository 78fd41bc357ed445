"""The campaign's settings, as one form."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import edit_settings
from workbench.campaign.db.settings import Settings
from workbench.errors import WorkbenchError
from workbench.records import SCALES, Grade, Scale
from workbench.web.support import forms
from workbench.web.support.access import for_coordinators
from workbench.web.support.connections import current_store

blueprint = Blueprint("settings", __name__)

_TEXTS = ("name", "notice", "guidelines", "document_url", "picture_folder", "picture_hosts")
_HIGHEST_GRADE = 9999
_MOST_OVERLAP = 1000
_MOST_RESULTS = 100_000_000


@blueprint.get("/settings")
@for_coordinators
def page() -> ResponseReturnValue:
    settings = current_store().settings
    return _render(_as_typed(settings), settings.scale.grades)


@blueprint.post("/settings")
@for_coordinators
def save() -> ResponseReturnValue:
    """The buttons that fill in the scale show the form again, and save nothing."""
    values, rows = request.form.to_dict(), _typed_rows()
    if scale := SCALES.get(forms.typed("fill")):
        return _render(values | {"relevant_from": scale.relevant_from}, scale.grades)
    if forms.typed("fill") == "row":
        return _render(values, [*rows, ("", "", "")])
    store = current_store()
    try:
        with store.transaction():
            edit_settings.change(store, **_edits(store.settings, rows))
    except WorkbenchError as error:
        return forms.refused(error, lambda problem: _render(values, rows, problem))
    return forms.done("Settings saved.", url_for("settings.page"))


def _render(values: dict[str, Any], rows: Sequence[Sequence[object]], problem: str = "") -> str:
    return render_template(
        "settings/page.html",
        values=values,
        rows=rows,
        saved=_comparable(current_store().settings),
        scale_in_use=edit_settings.is_scale_in_use(current_store()),
        problem=problem,
    )


def _as_typed(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in _TEXTS} | {
        "relevant_from": settings.scale.relevant_from,
        "overlap": settings.overlap,
        "second_opinions": f"{settings.second_opinions * 100:g}",
        "share_topics": settings.share_topics,
        "max_results": settings.max_results or "",
        "picture_hosts": ", ".join(settings.picture_hosts),
    }


def _comparable(settings: Settings) -> dict[str, object]:
    return _as_typed(settings) | {"grades": _listed(settings.scale.grades)}


def _listed(grades: Sequence[Grade]) -> str:
    return "\n".join(f"{value} {label}: {meaning}" for value, label, meaning in grades)


def _edits(saved: Settings, rows: Sequence[tuple[str, ...]]) -> dict[str, Any]:
    """The fields of the settings that this form changes."""
    scale, values = _scale(rows), _values()
    sent = {name: forms.typed(name) for name in _as_typed(saved)}
    sent |= {"grades": _listed(scale.grades), "share_topics": str(values["share_topics"])}
    edited = forms.edits(sent, _comparable(saved))
    grades = (scale if "grades" in edited else saved.scale).grades
    relevant_from = (scale if "relevant_from" in edited else saved.scale).relevant_from
    changes = {name: value for name, value in values.items() if name in edited}
    return changes | {"scale": Scale(grades, relevant_from)}


def _typed_rows() -> list[tuple[str, ...]]:
    columns = (map(forms.tidy, request.form.getlist(name)) for name in Grade._fields)
    return list(zip(*columns, strict=False))


def _scale(rows: Sequence[tuple[str, ...]]) -> Scale:
    grades = [
        Grade(forms.whole_number(value, "a grade", 0, _HIGHEST_GRADE), label, description)
        for value, label, description in rows
        if value or label or description
    ]
    lowest = _number("relevant_from", "the lowest relevant grade", _HIGHEST_GRADE)
    return edit_settings.scale_of(grades, lowest)


def _values() -> dict[str, Any]:
    try:
        percent = float(forms.typed("second_opinions"))
    except ValueError:
        percent = -1
    if not 0 <= percent <= 100:
        raise WorkbenchError("the share of second opinions is no percentage; give 0 to 100")
    has_limit = forms.typed("max_results")
    return {name: forms.typed(name) for name in _TEXTS} | {
        "overlap": _number("overlap", "the overlap", _MOST_OVERLAP),
        "second_opinions": percent / 100,
        "share_topics": "share_topics" in request.form,
        "max_results": has_limit and _number("max_results", "the most results", _MOST_RESULTS),
    }


def _number(field: str, what: str, most: int) -> int:
    return forms.whole_number(forms.typed(field), what, 1, most)
