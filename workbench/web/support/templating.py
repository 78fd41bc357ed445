"""What every template can use: the navigation, who is signed in, filters and shared macros."""

import re
import time
from typing import Any

from flask import Flask, g, request
from jinja2.runtime import Macro
from markupsafe import Markup, escape

from workbench.campaign.db.settings import Settings
from workbench.errors import StorageError
from workbench.messages import Message, counted, ngettext
from workbench.records import SCALES, Grade, Scale
from workbench.tables import Cell, cell_text
from workbench.terms import term
from workbench.web.support.access import signed_in
from workbench.web.support.connections import current_store
from workbench.web.support.forms import as_options, as_shown
from workbench.web.support.navigation import Navigation
from workbench.web.support.wording import worded

# Markdown's link, to a page of the campaign only. A browser reads // and /\ as another host.
_LINK = re.compile(r"\[([^\[\]]+)\]\((/\w[^\s()]*)\)")


def install(app: Flask) -> None:
    app.context_processor(_frame)
    app.add_template_global(time.time, "now")
    app.add_template_global(as_shown)
    app.add_template_global(campaign_name)
    app.jinja_env.globals |= {"_": _gettext, "ngettext": _ngettext}
    for function in (
        bdi,
        term,
        with_links,
        worded_scale,
        figure,
        percent,
        counted,
        ago,
        duration,
        sentence,
        as_options,
    ):
        app.add_template_filter(function)
    app.add_template_filter(worded, "worded")
    app.add_template_global(worded, "worded")
    app.jinja_env.finalize = worded
    for name in ("shared/parts.html", "shared/forms.html"):
        exported = vars(app.jinja_env.get_template(name).module).values()
        app.jinja_env.globals |= {one.name: one for one in exported if isinstance(one, Macro)}


def _gettext(template: str, /, **values: Any) -> str:
    return _for_template(Message(template, **values))


def _ngettext(singular: str, plural: str, count: int, /, **values: Any) -> str:
    return _for_template(ngettext(singular, plural, count, **values))


def _for_template(message: Message) -> str:
    """Where a value is markup, the translation and the other values are escaped around it."""
    if not any(isinstance(value, Markup) for value in message.values.values()):
        return str(worded(message))
    values = {name: worded(value) for name, value in message.values.items()}
    return escape(worded.template(message)).format(**values)


def bdi(text: str) -> Markup:
    """A user's text as a value in a sentence, whose direction it must not upset."""
    return Markup("<bdi>{}</bdi>").format(text)


def with_links(notice: str) -> Markup:
    """The text, in which `[words](/page)` is a link and nothing else is markup."""
    root = escape(request.script_root)
    return Markup(
        _LINK.sub(lambda link: f'<a href="{root}{link[2]}">{link[1]}</a>', escape(notice))
    )


def campaign_name(settings: Settings | None) -> str:
    if settings is None:
        return Message("Workbench")
    return Message("Campaign") if settings.name == Settings.name else settings.name


def worded_scale(scale: Scale) -> Scale:
    """A built-in scale in the reader's language. What a coordinator wrote stays as it is."""
    labels = [grade.label for grade in scale.grades]
    for built_in in SCALES.values():
        if labels == [grade.label for grade in built_in.grades]:
            grades = map(_worded_grade, scale.grades, built_in.grades)
            return Scale(tuple(grades), scale.relevant_from)
    return scale


def _worded_grade(grade: Grade, built_in: Grade) -> Grade:
    is_unchanged = grade.description == built_in.description
    description = Message(grade.description) if is_unchanged else grade.description
    return Grade(grade.value, worded(Message(grade.label)), worded(description))


def figure(value: Cell) -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    return (f"{value:,}" if isinstance(value, int) else cell_text(value)).replace("-", "−")


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def duration(seconds: float) -> str:
    minutes, hours, days = seconds / 60, seconds / 3600, seconds / 86400
    if days >= 2:
        return counted(round(days), "day")
    if hours >= 2:
        return counted(round(hours), "hour")
    if minutes >= 2:
        return counted(round(minutes), "minute")
    return counted(round(seconds), "second")


def ago(moment: float | None) -> str:
    if moment is None:
        return Message("never")
    seconds = time.time() - moment
    return Message("just now") if seconds < 10 else Message("{time} ago", time=duration(seconds))


def sentence(message: str) -> str:
    """A message worded for a page, with a capital and a full stop."""
    message = str(worded(message))
    first_word = message.split(" ", 1)[0]
    start = message[:1].upper() if first_word.isalpha() else message[:1]
    return start + message[1:] + ("" if message.endswith((".", "?")) else ".")


def _frame() -> dict[str, Any]:
    try:
        person = signed_in()
    except StorageError:
        person = None  # the page that says so must still render
    settings = current_store().settings if person else None
    navigation, problem = person and Navigation(person.role), g.get("problem", "")
    return {"me": person, "settings": settings, "navigation": navigation, "problem": problem}
