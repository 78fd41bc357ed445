"""The language of each reply: the one chosen in this browser, or else the browser's own."""

from contextlib import suppress
from gettext import NullTranslations
from urllib.parse import quote

from flask import Flask, current_app, g, has_request_context, redirect, request
from flask.typing import ResponseReturnValue

from workbench.campaign.ingest import user_histories
from workbench.errors import StorageError
from workbench.web.support import catalogues
from workbench.web.support.access import public
from workbench.web.support.catalogues import ENGLISH, LANGUAGES
from workbench.web.support.connections import current_store

_COOKIE = "workbench-language"  # apart from the session, so that it outlasts signing out


def install(app: Flask) -> None:
    app.add_url_rule("/language/<language>", "choose_language", _choose)
    app.add_template_global(current_language)
    app.add_template_global(other_languages)
    app.add_template_global(lambda: catalogues.for_scripts(*_wording()), "script_messages")


def current_language() -> str:
    return _wording()[0]


def other_languages() -> dict[str, str]:
    """Each that this page could be shown in instead, with its own name for itself."""
    others = [one for one in LANGUAGES if one != current_language()]
    return {language: catalogues.own_name(language) for language in others}


def current_translations() -> NullTranslations:
    return catalogues.translations(*_wording()) if has_request_context() else NullTranslations()


@public
def _choose(language: str) -> ResponseReturnValue:
    # A second slash at the start would name another site, even after a tab, which URLs ignore.
    page = quote(request.args.get("page", "").lstrip("/"), safe="/?&=%+")
    response = redirect(f"{request.script_root}/{page}", 303)
    lifetime, path = current_app.permanent_session_lifetime, request.script_root or "/"
    chosen = language if language in LANGUAGES else ENGLISH
    response.set_cookie(_COOKIE, chosen, max_age=lifetime, path=path, samesite="Lax")
    return response


def _wording() -> tuple[str, str | None]:
    """The language, and the context in its catalogue. A save that succeeds never asks for them."""
    if "wording" not in g:
        g.wording = _preferred(), _context()
    wording: tuple[str, str | None] = g.wording
    return wording


def _preferred() -> str:
    # Werkzeug's best_match would take an exact "en" before a "ko-KR" that is listed first.
    tags = [tag.replace("-", "_") for tag, quality in request.accept_languages if quality]
    asked = [name for tag in tags for name in (tag, tag.partition("_")[0].lower())]
    return next(
        (one for one in (request.cookies.get(_COOKIE), *asked) if one in LANGUAGES), ENGLISH
    )


def _context() -> str | None:
    with suppress(StorageError):  # the page that says so must still render
        if user_histories.exist(current_store()):
            return catalogues.RECOMMENDER
    return None
