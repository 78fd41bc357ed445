"""The home page: where the campaign stands, and what to do next."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
from flask import Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from workbench.answers.progress import sentence
from workbench.campaign.contents.people import Role
from workbench.campaign.export import exports
from workbench.campaign.status import advice, eta, progress
from workbench.campaign.status.progress import Status
from workbench.messages import Message
from workbench.web.support.access import CoordinatorPages, public, signed_in
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import text_download

blueprint = CoordinatorPages("overview", __name__)


class Button(NamedTuple):
    label: str
    endpoint: str
    query: Mapping[str, Any] = {}


_HOMES = {Role.ASSESSOR: "desk.page", Role.TEAM: "teams.page"}
_ROWS = 10
# For each piece of advice, the way to follow it and perhaps another.
_BUTTONS = {
    "runs": [
        Button(Message("Upload runs"), "uploads.page", {"kind": "runs"}),
        Button(Message("Invite teams"), "people.page", {"as": "team"}),
    ],
    "pool": [Button(Message("Build the pool"), "pool.page")],
    "topics": [
        Button(Message("Upload topics"), "uploads.page", {"kind": "topics"}),
        Button(Message("Upload users’ histories"), "uploads.page", {"kind": "histories"}),
    ],
    "documents": [Button(Message("Upload documents"), "uploads.page", {"kind": "documents"})],
    "invite": [
        Button(Message("Invite assessors"), "people.page"),
        Button(Message("Judge it yourself"), "desk.page"),
    ],
    "judge": [
        Button(Message("Start judging"), "desk.page"),
        Button(Message("Invite assessors"), "people.page"),
    ],
    "adjudicate": [Button(Message("Adjudicate"), "disputes.adjudicate")],
    "release": [Button(Message("Make a release"), "releases.page")],
    "results": [
        Button(Message("See the leaderboard"), "scores.leaderboard"),
        Button(Message("Publish and export"), "releases.page"),
    ],
    "scale": [Button(Message("Choose the scale"), "settings.page", {"_anchor": "scale"})],
    "misfits": [Button(Message("See why"), "runs.page")],
    "changed": [Button(Message("Judge again"), "topics.page")],
    "stalled": [Button(Message("Reassign"), "topics.page", {"state": "stalled"})],
    "cannot judge": [Button(Message("See why"), "disputes.page", {"show": "cannot-judge"})],
    "notes": [Button(Message("Read them"), "notes.page")],
    "practice": [Button(Message("See the practice"), "practice.page")],
    "disputes": [Button(Message("See the disputes"), "disputes.page")],
}
_BUTTONS |= {"topic texts": _BUTTONS["topics"], "document texts": _BUTTONS["documents"]}


@blueprint.get("/")
@public
def home() -> ResponseReturnValue:
    person = signed_in()
    if person is None:
        return render_template("errors/signed_out.html")
    if person.role in _HOMES:
        return redirect(url_for(_HOMES[person.role]))
    store = current_store()
    now = progress.status(store)
    assessors = [one for one in progress.by_person(store) if _is_assessor(one)]
    assessors.sort(key=lambda one: (one.person.is_model, -one.judged))
    return render_template(
        "overview/page.html",
        status=now,
        answer=sentence(now),
        step=advice.next_step(now),
        stages=_stages(now),
        concerns=list(advice.concerns(store, now, person.name)),
        buttons=_buttons(now),
        estimate=eta.estimate(store, now.total("missing")),
        verdicts=eta.verdicts_to_come(store),
        topics=progress.most_pressing(store, _ROWS),
        assessors=assessors,
        most_rows=_ROWS,
    )


@blueprint.get("/api/progress")
def progress_as_json() -> Response:
    store = current_store()
    now = progress.status(store)
    estimate = eta.estimate(store, now.total("missing"))
    reply = {
        "figures": {str(name).replace(" ", "_"): value for name, value in now.as_table().rows},
        "estimate": estimate and {"hours": estimate.hours, "days": estimate.days},
        "next_step": advice.next_step(now).text,
        "topics": progress.topics_table(store).records(),
        "people": progress.people_table(store).records(),
    }
    # Python's own encoder is slow for 100,000 topics.
    return Response(msgspec.json.encode(reply, enc_hook=str), mimetype="application/json")


@blueprint.get("/no-text.csv")
def lacking_text() -> ResponseReturnValue:
    table = progress.lacking_text(current_store(), only_awaited=True)
    return text_download("no-text.csv", exports.table_file(table, "csv"))


def _buttons(now: Status) -> dict[str, list[Button]]:
    if not now.unpooled:
        return _BUTTONS
    extend = Button(Message("Extend the pool"), "pool.count", now.unpooled.remedy.non_defaults())
    return _BUTTONS | {"unpooled": [extend]}


def _is_assessor(one: progress.PersonProgress) -> bool:
    return bool(one.judged) or (one.person.role == Role.ASSESSOR and one.person.is_invited)


def _stages(now: Status) -> list[tuple[str, bool, tuple[str, ...]]]:
    """Each stage's name, whether it is done, and the steps that belong to it."""
    has_pairs = bool(now.total("pooled") or now.total("graded"))
    has_texts = bool(now.total("titled_topics")) and not now.total("waiting")
    is_judged = has_pairs and not now.total("missing")
    return [
        (Message("Runs"), bool(now.runs), ("runs",)),
        (Message("Pool"), has_pairs and not now.unpooled, ("pool", "unpooled")),
        (
            Message("Texts"),
            has_texts and bool(now.documents or now.judgments),
            ("topics", "documents"),
        ),
        (Message("Judging"), is_judged, ("invite", "judge")),
        (Message("Disputes"), is_judged and not now.total("disputed"), ("adjudicate",)),
        (Message("Release"), bool(now.releases), ("release",)),
    ]
