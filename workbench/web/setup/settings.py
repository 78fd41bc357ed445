"""The campaign's settings, as one form."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.db.settings import Settings
from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.records import SCALES, Grade
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store

blueprint = CoordinatorPages("settings", __name__)

_TEXTS = ("name", "notice", "guidelines", "document_url", "picture_folder")
_HIGHEST_GRADE = 9999


@blueprint.get("/settings")
def page() -> ResponseReturnValue:
    settings = current_store().settings
    return _render(_as_typed(settings), settings.scale.grades)


@blueprint.post("/settings")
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
            edit_settings.apply(store, _request(store.settings, rows))
    except WorkbenchError as error:
        return forms.refused(error, lambda: _render(values, rows))
    return forms.done(Message("Settings saved."), url_for("settings.page"))


def _render(values: dict[str, Any], rows: Sequence[Sequence[object]]) -> str:
    return render_template(
        "settings/page.html",
        declared_by=SettingsRequest,
        values=values,
        rows=rows,
        saved=_comparable(current_store().settings),
        scale_in_use=edit_settings.is_scale_in_use(current_store()),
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


def _request(saved: Settings, rows: Sequence[tuple[str, ...]]) -> SettingsRequest:
    """Only the settings that this person edited, so that an old tab undoes nobody's change."""
    grades = sorted(
        Grade(forms.whole_number(value, Message("a grade"), 0, _HIGHEST_GRADE), label, description)
        for value, label, description in rows
        if value or label or description
    )
    typed: dict[str, Any] = {name: forms.typed(name) for name in _as_typed(saved)}
    typed["share_topics"] = "share_topics" in request.form
    edited = forms.edits(typed | {"grades": _listed(grades)}, _comparable(saved))
    typed |= {
        "grades": grades,
        "second_opinions": _share(typed["second_opinions"]),
        "max_results": typed["max_results"] or 0,
    }
    return SettingsRequest(**{name: typed[name] for name in edited})


def _typed_rows() -> list[tuple[str, ...]]:
    columns = (map(forms.tidy, request.form.getlist(name)) for name in Grade._fields)
    return list(zip(*columns, strict=False))


def _share(percent: str) -> float:
    with suppress(ValueError):
        if 0 <= float(percent) <= 100:
            return float(percent) / 100
    raise WorkbenchError("the share of second opinions is no percentage; give 0 to 100")
