"""The assessors' notes, as one list for the coordinator."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import documents
from workbench.campaign.status import notes
from workbench.messages import Message
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.paging import by_number, paginate

blueprint = CoordinatorPages("notes", __name__, url_prefix="/disputes/notes")

_ROWS = 50


@blueprint.get("")
def page() -> str:
    store = current_store()
    every = notes.listing(store, current_person().name)
    topic_id, assessor = request.args.get("topic_id", ""), request.args.get("assessor", "")
    chosen = [
        one for one in every if topic_id in ("", one.topic_id) and assessor in ("", one.assessor)
    ]
    shown = paginate(
        chosen, _ROWS, texts=lambda one: (one.note, one.doc_id, one.topic_id, one.assessor)
    )
    return render_template(
        "notes/page.html",
        page=shown,
        count=len(every),
        new_ids=[one.id for one in every if one.is_new],
        topic_ids=sorted({one.topic_id for one in every}, key=by_number),
        assessors=sorted({one.assessor for one in every}),
        documents=documents.by_id(store, [one.doc_id for one in shown.rows]),
    )


@blueprint.post("")
def mark_read() -> ResponseReturnValue:
    through = forms.whole_number(forms.typed("through"), Message("the last note"), 0, 10**11)
    notes.mark_read(current_store(), current_person().name, through)
    return forms.done(Message("The notes are marked as read."), url_for("notes.page"))
