"""Freezing, publishing, comparing and tracing releases, and every download."""

from dataclasses import replace
from pathlib import Path

from flask import Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.agreement.rules import RULES
from workbench.answers import lists
from workbench.campaign.contents import topics
from workbench.campaign.contents.people import Role
from workbench.campaign.db import backup
from workbench.campaign.export import archives, exports, freezing, judgment_export, packs
from workbench.campaign.export.exports import PackExport, QrelsExport, TableExport
from workbench.campaign.pool import pool_steps
from workbench.campaign.qrels import releases, tracing
from workbench.campaign.qrels.resolve import MODEL_RULE, label_provenance, live_total
from workbench.campaign.results import estimates, scores
from workbench.errors import NotFoundError
from workbench.formats.pairs.pools import format_pool
from workbench.messages import Message
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages, allow, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import file_download, table_download, text_download
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("releases", __name__)
blueprint.add_app_template_filter(releases.work_left)
_TOPICS_TO_TICK = 300
_for_teams_too = allow(Role.COORDINATOR, Role.TEAM)


@blueprint.get("/releases")
def page() -> str:
    store = current_store()
    unfinished, listed = freezing.unfinished(store), releases.listing(store)
    return render_template(
        "releases/page.html",
        releases=listed,
        answer=lists.releases(releases.as_table(listed)).sentence,
        unfinished=unfinished,
        page=paginate(unfinished, _TOPICS_TO_TICK, lambda one: [one.topic_id]),
        undecided=freezing.count_undecided(store),
        graded=live_total(store, "graded"),
        rules=RULES,
        layouts=exports.QRELS_LAYOUTS,
    )


@blueprint.post("/releases")
@forms.shown_again_by(page)
def freeze() -> ResponseReturnValue:
    name = forms.typed("name")
    freezing.freeze(current_store(), name, forms.read(freezing.FreezeRequest, request.form))
    done = Message("Froze {name}.", name=name)
    return forms.done(done, url_for(".one", release=name))


@blueprint.get("/releases/release")
def one() -> str:
    store = current_store()
    release = releases.named(store, request.args.get("release", ""))
    topic_id, doc_id = request.args.get("topic_id"), request.args.get("doc_id")
    traced, not_traced = None, ""
    if topic_id and doc_id:
        try:
            traced = tracing.trace(store, release.name, topic_id, doc_id)
        except NotFoundError as error:
            not_traced = worded(error)
    names = releases.names(store)
    page = paginate(release.unfinished, texts=lambda one: [one.topic_id])
    return render_template(
        "releases/release.html",
        release=release,
        others=[name for name in names if name != release.name],
        earlier=names[names.index(release.name) + 1 :],
        page=page,
        unfinished=releases.unfinished_table(page.rows),
        teams=packs.by_team(store, release.name),
        run_remarks=scores.run_remarks(store, QrelsChoice(release=release.name)),
        model_rule=MODEL_RULE,
        label_provenance=label_provenance(store, QrelsChoice(release=release.name)),
        has_sample=bool(estimates.active_samples(store, release.name)),
        layouts=exports.QRELS_LAYOUTS,
        traced=traced,
        not_traced=not_traced,
    )


@blueprint.post("/releases/publish")
def publish() -> ResponseReturnValue:
    name, is_published = request.form.get("release", ""), request.form.get("published") != "0"
    flash(worded(releases.set_published(current_store(), name, is_published)))
    if is_published:
        closed = Message("Submissions are closed. For another round, open them on the Runs page.")
        flash(worded(closed))
    return redirect(url_for(".one", release=name), 303)


@blueprint.get("/releases/differences")
def differences() -> str:
    earlier, later = request.args.get("earlier", ""), request.args.get("later", "")
    table = releases.differences(current_store(), earlier, later)
    return render_template(
        "releases/differences.html",
        earlier=releases.named(current_store(), earlier),
        later=releases.named(current_store(), later),
        notes=table.notes,
        page=paginate(table.rows, texts=lambda row: map(str, (*row[:2], row[-1]))),
    )


@blueprint.get("/downloads/qrels", endpoint="qrels")
@blueprint.get("/api/qrels", endpoint="api_qrels")
@_for_teams_too
def qrels_file() -> Response:
    choice, asked = _choice(), forms.read(QrelsExport, request.args)
    if asked.layout == "sampled" and current_person().role == Role.TEAM:
        abort(
            403,
            Message(
                "That layout lists unjudged results of other teams, so only a coordinator gets it."
            ),
        )
    exported = exports.qrels_file(current_store(), choice, asked)
    name = f"qrels-{exports.name_part(current_store(), choice)}{'-binary' if asked.binary else ''}"
    ending = {"trec": ".txt", "sampled": "-sampled.txt"}.get(asked.layout, f".{asked.layout}")
    return text_download(name + ending, exported.text)


@blueprint.get("/downloads/pack")
@_for_teams_too
def pack() -> Response:
    """A team's own. A coordinator names the team, or gets every pack."""
    me, choice, asked = current_person(), _choice(), forms.read(PackExport, request.args)
    if me.role == Role.TEAM:
        if asked.team not in (None, me.name):
            abort(403, Message("A team can download only its own pack."))
        asked = replace(asked, team=me.name)
    files = packs.Packs(current_store(), choice, asked).files()
    whose = archives.safe_name(asked.team or "packs")
    name = f"{whose}-{exports.name_part(current_store(), choice)}"

    def write(path: Path) -> None:
        with path.open("wb") as target:
            archives.write_zip(files, target)

    return file_download(f"{name}.zip", write)


@blueprint.get("/downloads/judgments")
def judgments() -> Response:
    asked = forms.read(TableExport, request.args)
    rows = judgment_export.rows(current_store(), asked.anonymous)
    return table_download(f"judgments.{asked.format}", judgment_export.COLUMNS, rows)


@blueprint.get("/downloads/topics")
def topics_file() -> Response:
    asked, table = forms.read(TableExport, request.args), topics.as_table(current_store())
    return table_download(f"topics.{asked.format}", table.columns, table.rows)


@blueprint.get("/downloads/pool")
def pool_file() -> Response:
    return text_download("pool.txt", format_pool(pool_steps.each_pair(current_store())))


@blueprint.get("/downloads/backup")
def backup_file() -> Response:
    store = current_store()
    return file_download(backup.dated_name(store), lambda path: backup.write(store, path))


def _choice() -> QrelsChoice:
    """A team gets published releases only: the newest, unless it names another."""
    if current_person().role != Role.TEAM:
        return forms.read(QrelsChoice, request.args)
    release = releases.published_named(current_store(), request.args.get("release") or None)
    choice = forms.read(QrelsChoice, request.args, release=release.name)
    if choice.current_runs:
        abort(403, Message("A team gets a release's results as they were published."))
    if choice.residual:
        releases.published_named(current_store(), choice.residual)
    return choice
