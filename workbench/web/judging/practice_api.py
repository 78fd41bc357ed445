"""The calls by which a new assessor practises."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from workbench.campaign.judging import practice
from workbench.campaign.state.store import Store
from workbench.web.judging.judging_api import named_sender, take_pairs_as_they_are, versions_json
from workbench.web.judging.pair_json import texts_json
from workbench.web.support.access import AssessorPages
from workbench.web.support.connections import current_store
from workbench.web.support.json_body import PracticeBody, read_body

blueprint = AssessorPages("practice_api", __name__, url_prefix="/api")
blueprint.before_request(take_pairs_as_they_are)


@blueprint.get("/practice")
def attempt() -> ResponseReturnValue:
    return _attempt_json(current_store(), named_sender().name)


@blueprint.get("/practice/pair")
def pair() -> ResponseReturnValue:
    store, asked = current_store(), (request.args["topic_id"], request.args["doc_id"])
    practice.attempt_of(store, named_sender().name).require(asked)
    return texts_json(store, asked)


@blueprint.post("/practice")
def answer() -> ResponseReturnValue:
    store, me, body = current_store(), named_sender(), read_body(PracticeBody)
    practice.answer(store, me, body.pair(), int(body.grade), body.scale, body.attempt)
    return _attempt_json(store, me.name), 201


def _attempt_json(store: Store, name: str) -> dict[str, Any]:
    found = practice.attempt_of(store, name)
    return {
        "due": practice.is_due(store, name),
        "attempt": found.number,
        "outcome": found.outcome,
        "right": found.right,
        "pass_mark": practice.pass_mark(store),
        "items": [item._asdict() for item in found.items],
        **versions_json(store),
    }
