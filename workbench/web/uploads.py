"""Uploading files: send them, see how they will be read, then import them in the background."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign import jobs, previews, staging, uploads
from workbench.campaign.documents import Only
from workbench.campaign.reports import OnProgress
from workbench.campaign.staging import Upload
from workbench.campaign.store import Store
from workbench.campaign.uploads import KINDS, Choices, Kind
from workbench.errors import NotFoundError, StorageError, WorkbenchError
from workbench.formats.options import DEFAULTS
from workbench.formats.source import MAX_UPLOAD
from workbench.web import forms
from workbench.web.access import for_coordinators
from workbench.web.connections import current_store
from workbench.web.jobs import start_job
from workbench.web.remedies import on_a_page
from workbench.web.sent_files import MOST_FILES, TOO_MUCH, allow_upload, read_options, sent_files

blueprint = Blueprint("uploads", __name__)

_OWN_ENCODING = "encoding_of_"  # and a file's name
_ONLY: dict[str, Only] = {"pooled": "pooled", "retrieved": "retrieved"}


@blueprint.before_app_request
def clear_earlier_uploads() -> None:
    """On the first request, so that a second server, which finds its port busy, clears nothing."""
    if "uploads_cleared" not in current_app.extensions:
        current_app.extensions["uploads_cleared"] = True
        staging.clear_stale(current_app.config["CAMPAIGN_PATH"])


@blueprint.get("/upload")
@for_coordinators
def page() -> ResponseReturnValue:
    return _render_page(request.args.get("kind", ""))


@blueprint.post("/upload")
@for_coordinators
def send() -> ResponseReturnValue:
    allow_upload()
    kind = ""
    try:
        files, kind = sent_files("files"), request.form["kind"]
        teams_table = sent_files("teams") if _kind(kind) is KINDS["runs"] else []
        upload = staging.stage(current_store().path, files, teams_table)
    except WorkbenchError as error:
        return forms.refused(error, lambda problem: _render_page(kind, problem))
    return redirect(url_for("uploads.review", upload=upload.id, kind=kind), 303)


@blueprint.get("/upload/review")
@for_coordinators
def review() -> ResponseReturnValue:
    try:
        return _render_review(request.args)
    except NotFoundError:
        return redirect(url_for("uploads.page"), 303)


@blueprint.post("/upload/review")
@for_coordinators
def start_import() -> ResponseReturnValue:
    given = request.form
    upload, kind = _upload(given), _kind(given["kind"])
    try:
        choices = _choices(given)
    except WorkbenchError as error:
        return forms.refused(error, lambda problem: _render_review(given, problem))

    def work(store: Store, on_progress: OnProgress) -> list[str]:
        try:
            return list(map(on_a_page, uploads.add(store, kind, upload, choices, on_progress)))
        except StorageError:
            raise
        except WorkbenchError as error:
            raise WorkbenchError(f"Nothing was imported.\n{on_a_page(error)}") from error

    first, *others = upload.files
    name = f"{kind.label} from {first.name}" + f" and {len(others):,} more" * bool(others)
    chosen: dict[str, Any] = {field: value for field, value in given.items() if value}
    return start_job(name, work, url_for("uploads.review", **chosen))


@blueprint.post("/upload/discard")
@for_coordinators
def discard() -> ResponseReturnValue:
    with _upload(request.form).in_use():
        return forms.done("The files were discarded.", url_for("uploads.page"))


def _render_page(kind: str, problem: str = "") -> str:
    return render_template(
        "uploads/page.html",
        kinds=KINDS,
        chosen=kind if kind in KINDS else "runs",
        jobs=jobs.recent(current_store()),
        limits={"bytes": MAX_UPLOAD, "files": MOST_FILES, "message": TOO_MUCH},
        problem=problem,
    )


def _render_review(given: Mapping[str, str], problem: str = "") -> str:
    upload, kind = _upload(given), _kind(given["kind"])
    files = upload.files
    shown = next((file for file in files if file.name == given.get("file")), files[0])
    preview, encodings = None, _encodings(given)
    try:
        with upload.own_names():
            options = read_options({**given, "map": ""})
            options = replace(options, encoding=encodings.get(shown.name, options.encoding))
            preview = previews.preview(shown, kind.roles, options)
    except WorkbenchError as error:
        problem = problem or str(error)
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
        preview=preview,
        problem=problem,
    )


def _upload(given: Mapping[str, str]) -> Upload:
    return staging.find(current_store().path, given.get("upload", ""))


def _kind(name: str) -> Kind:
    return KINDS.get(name) or abort(400, "Choose what the files hold.")


def _encodings(given: Mapping[str, str]) -> dict[str, str]:
    return {
        field.removeprefix(_OWN_ENCODING): encoding
        for field, encoding in given.items()
        if field.startswith(_OWN_ENCODING) and encoding
    }


def _choices(given: Mapping[str, str]) -> Choices:
    return Choices(
        options=read_options(given),
        encodings=_encodings(given),
        teams_encoding=given.get("teams_encoding") or DEFAULTS.encoding,
        replace="replace" in given,
        only=_ONLY.get(given.get("only", "")),
        assessor=given.get("assessor", "").strip() or None,
        is_model="model" in given,
    )
