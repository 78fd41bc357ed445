"""Uploading files: send them, see how they will be read, then import them in the background."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import abort, current_app, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from workbench.campaign.contents import past_imports
from workbench.campaign.ingest import jobs, previews, staging, uploads
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.ingest.staging import Upload
from workbench.campaign.ingest.uploads import KINDS, TEAM_ROLES, Choices, UploadType
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, StorageError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import MAX_UPLOAD
from workbench.messages import Message, joined, quoted
from workbench.requests import LARGEST
from workbench.tracking import listener
from workbench.web.setup.jobs import start_job
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.languages import current_language
from workbench.web.support.paging import paginate
from workbench.web.support.sent_files import (
    MOST_FILES,
    TOO_MUCH,
    allow_upload,
    read_options,
    sent_files,
)
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("uploads", __name__)

Given = MultiDict[str, str]

_NO_COLUMN = " "  # the choice that no column holds a role; a header's names are trimmed
_CONVERSION = re.compile(r"\s*([^=]+?)\s*=\s*(-?\d{1,9})(?:[\s,;]+|$)")
_MOST_PROBLEMS = 3
_EXCEL_ENCODINGS = {"ko": "cp949"}
_OWN_ENCODING = "encoding_of_"  # and a file's name


@blueprint.before_app_request
def clear_earlier_uploads() -> None:
    """On the first request, so that a second server, which finds its port busy, clears nothing."""
    if "uploads_cleared" not in current_app.extensions:
        current_app.extensions["uploads_cleared"] = True
        staging.clear_stale(current_app.config["CAMPAIGN_PATH"])


@blueprint.get("/upload")
def page(kind: str = "") -> str:
    kind = kind or request.args.get("kind", "")
    return render_template(
        "uploads/page.html",
        kinds=KINDS,
        chosen=kind if kind in KINDS else "runs",
        jobs=jobs.recent(current_store()),
        imports=paginate(past_imports.listing(current_store()), 25, lambda past: [str(past)]),
        limits={"bytes": MAX_UPLOAD, "files": MOST_FILES, "message": TOO_MUCH},
    )


@blueprint.post("/upload")
def send() -> ResponseReturnValue:
    allow_upload()
    kind = ""
    try:
        files, kind = sent_files("files"), request.form["kind"]
        teams_table = sent_files("teams") if _kind(kind) is KINDS["runs"] else []
        upload = staging.stage(current_store().path, files, teams_table)
    except WorkbenchError as error:
        return forms.refused(error, partial(page, kind=kind))
    offered = _offered_encodings(upload)
    return redirect(url_for("uploads.review", upload=upload.id, kind=kind, **offered), 303)


@blueprint.get("/upload/review")
def review() -> ResponseReturnValue:
    try:
        return _render_review(request.args)
    except NotFoundError:
        gone = Message(
            "Those files are no longer on the server. Upload any that were not imported."
        )
        return forms.not_done(gone, url_for("uploads.page"))


@blueprint.post("/upload/review")
def start_import() -> ResponseReturnValue:
    given = request.form
    upload, kind = _upload(given), _kind(given["kind"])
    try:
        asked = forms.read(ImportRequest, given)
        choices = Choices(_options(given), _encodings(given), _teams_options(given), asked)
    except WorkbenchError as error:
        return forms.refused(error, partial(_render_review, given))
    for field, encoding in given.items():
        if "encoding" in field and encoding not in ("", DEFAULTS.encoding):
            session["encoding"] = encoding

    def work(store: Store) -> list[str]:
        try:
            return uploads.add(store, kind, upload, choices, listener())
        except StorageError:
            raise
        except WorkbenchError as error:
            lines = Message("Nothing was imported."), error.message
            raise WorkbenchError(joined(lines, "\n")) from error

    first, *others = upload.files
    name = Message("{kind} from {file}", kind=kind.label, file=first.name)
    if others:
        name = Message("{name} and {more:,} more", name=name, more=len(others))
    chosen = [(field, value) for field, value in given.items(multi=True) if value]
    return start_job(name, work, f"{url_for('uploads.review')}?{urlencode(chosen)}")


@blueprint.post("/upload/discard")
def discard() -> ResponseReturnValue:
    with _upload(request.form).in_use():
        return forms.done(Message("The files were discarded."), url_for("uploads.page"))


@blueprint.post("/upload/take-back")
@forms.shown_again_by(page)
def take_back() -> ResponseReturnValue:
    import_id = forms.whole_number(request.form["import"], Message("the import"), 1, LARGEST)
    report = past_imports.take_back(current_store(), import_id)
    return forms.done(joined(report), url_for("uploads.page"))


def _render_review(given: Given) -> str:
    upload, kind = _upload(given), _kind(given["kind"])
    files, encodings = upload.files, _encodings(given)
    shown = next((file for file in files if file.name == given.get("file")), files[0])
    seen: dict[str, Any] = {"preview": None, "reading": None, "problems": [], "teams": None}
    try:
        with upload.own_names():
            options = _options(given)
            options = replace(options, encoding=encodings.get(shown.name, options.encoding))
            seen["preview"] = previews.preview(shown, kind.roles, options)
            in_turn = [shown, *(file for file in files if file != shown)]
            scale = current_store().settings.scale
            seen["reading"], problems = previews.trial_reading(
                shown, lambda trial: kind.read(in_turn, trial, scale), options
            )
            seen["problems"] = upload.as_sent(problems[:_MOST_PROBLEMS])
            if upload.teams_table and (teams_options := _teams_options(given)):
                seen["teams"] = previews.preview(upload.teams_table, TEAM_ROLES, teams_options)
    except WorkbenchError as error:
        g.setdefault("problem", worded(error))
    return render_template(
        "uploads/review.html",
        upload=upload,
        files=files,
        size=sum(file.stat().st_size for file in files),
        kind=kind,
        given=given,
        shown=shown,
        encodings=encodings,
        own_encoding=_OWN_ENCODING,
        no_column=_NO_COLUMN,
        team_roles=TEAM_ROLES,
        **seen,
    )


def _upload(given: Mapping[str, str]) -> Upload:
    return staging.find(current_store().path, given.get("upload", ""))


def _kind(name: str) -> UploadType:
    return KINDS.get(name) or abort(400, Message("Choose what the files hold."))


def _offered_encodings(upload: Upload) -> dict[str, Any]:
    """The last one chosen, or else Excel's in the page's language.

    Neither is offered for UTF-8, which another encoding may garble unnoticed.
    """
    likely = session.get("encoding") or _EXCEL_ENCODINGS.get(current_language())
    if not likely:
        return {}
    others = [file for file in upload.files if not previews.starts_as_utf8(file)]
    fields = [_OWN_ENCODING + file.name for file in others]
    if len(others) == len(upload.files):
        fields = ["encoding"]
    if upload.teams_table and not previews.starts_as_utf8(upload.teams_table):
        fields.append("teams_encoding")
    return dict.fromkeys(fields, likely)


def _encodings(given: Mapping[str, str]) -> dict[str, str]:
    return {
        field.removeprefix(_OWN_ENCODING): encoding
        for field, encoding in given.items()
        if field.startswith(_OWN_ENCODING) and encoding
    }


def _columns(given: Given, prefix: str) -> dict[str, list[str]]:
    return {
        field.removeprefix(prefix): list(filter(str.strip, dict.fromkeys(names)))
        for field, names in given.lists()
        if field.startswith(prefix) and any(names)
    }


def _options(given: Given) -> ReadOptions:
    typed = given.get("map", "")
    if rest := _CONVERSION.sub("", typed).strip():
        raise WorkbenchError(
            "{rest} converts no grade; write each like 5=3 or Exact=2", rest=quoted(rest)
        )
    return replace(
        read_options({field: given.get(field, "") for field in ("encoding", "order")}),
        columns=_columns(given, "column_"),
        grade_map={written: int(meant) for written, meant in _CONVERSION.findall(typed)},
    )


def _teams_options(given: Given) -> ReadOptions | None:
    if "without_teams" in given:
        return None
    encoding = given.get("teams_encoding") or DEFAULTS.encoding
    return ReadOptions(encoding, _columns(given, "teams_column_"))
