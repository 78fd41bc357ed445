"""What the coordinator should do next, and what needs their attention."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.campaign.contents import edit_settings, run_checks
from workbench.campaign.pool import changed_documents
from workbench.campaign.state.store import Store
from workbench.campaign.status import notes, practice_waits, progress
from workbench.campaign.status.progress import Status
from workbench.messages import Message, counted, first_few
from workbench.records import SCALES


class Advice(NamedTuple):
    name: str  # a page finds its link by this, and `status` the command to suggest
    text: Message


def next_step(now: Status) -> Advice:
    to_go = now.total("missing")
    if not now.runs and not now.total("pooled"):
        if now.teams:
            return Advice("runs", Message("Add the runs, or wait for the teams to submit."))
        return Advice("runs", Message("Add the runs."))
    if not now.total("pooled") and not now.total("graded"):
        return Advice("pool", Message("Build the pool."))
    if now.unpooled:
        late = now.unpooled.runs
        if len(late) == 1:
            return Advice("unpooled", Message("Pool the run “{run}”.", run=late[0]))
        return Advice("unpooled", Message("Pool {count:,} more runs.", count=len(late)))
    if to_go and not now.total("titled_topics"):
        return Advice("topics", Message("Add the topics' text."))
    if now.total("waiting") or (to_go and not now.documents and not now.judgments):
        if now.total("topics_waiting_for_text"):
            return Advice("topics", Message("Add the missing topics."))
        return Advice("documents", Message("Add the pooled documents' text."))
    if to_go and not now.can_judge:
        return Advice("invite", Message("Invite the assessors."))
    if to_go:
        left = counted(to_go, "judgment")
        return Advice("judge", Message("Judge the pool: {judgments} to go.", judgments=left))
    if disputed := now.total("disputed"):
        pairs = counted(disputed, "disputed pair")
        return Advice("adjudicate", Message("Adjudicate {pairs}.", pairs=pairs))
    if not now.releases:
        return Advice("release", Message("Freeze the qrels as a release."))
    return Advice("results", Message("Read the results."))


def concerns(store: Store, now: Status, reader: str | None = None) -> Iterator[Advice]:
    """`reader` is the coordinator whose new notes are to be counted."""
    if now.unpooled:
        late = _listed(now.unpooled.runs, "run")
        yield Advice("unpooled", Message("The pool was built without {runs}.", runs=late))
    if store.settings.scale == SCALES["binary"] and not edit_settings.is_scale_in_use(store):
        text = Message("Choose the scale before judging begins. It is now “relevant or not”.")
        yield Advice("scale", text)
    if stalled := progress.stalled_ids(store):
        text = Message("Stalled for two days or more: {topics}.", topics=first_few(stalled))
        yield Advice("stalled", text)
    if now.total("pooled") and not now.documents:
        text = Message("The campaign has no documents, so assessors judge by document id.")
        yield Advice("documents", text)
    lacking = progress.lacking_text(store, only_awaited=True).rows if now.total("waiting") else []
    if ids := [str(id) for kind, id in lacking if kind == "topic"]:
        text = Message("No text for {topics}.", topics=_listed(ids, "pooled topic"))
        yield Advice("topic texts", text)
    if now.documents and (ids := [str(id) for kind, id in lacking if kind == "document"]):
        text = Message("No text for {documents}.", documents=_listed(ids, "pooled document"))
        yield Advice("document texts", text)
    if changed := changed_documents.find(store):
        yield Advice("changed", changed_documents.notice(changed))
    if count := now.total("unjudgeable"):
        text = Message("Assessors could not judge {pairs}.", pairs=counted(count, "pair"))
        yield Advice("cannot judge", text)
    if count := now.total("disputed"):
        text = Message("Assessors disagree on {pairs}.", pairs=counted(count, "pair"))
        yield Advice("disputes", text)
    if reader and (count := notes.count_new(store, reader)):
        new = counted(count, "new note")
        text = Message("Assessors have written {notes}.", notes=new)
        if count == notes.MOST_COUNTED:
            text = Message("Assessors have written at least {notes}.", notes=new)
        yield Advice("notes", text)
    if names := practice_waits.held_back(store):
        text = Message("Held back by the pass mark in practice: {names}.", names=first_few(names))
        yield Advice("practice", text)
    if count := len(practice_waits.stranded(store)):
        yield Advice(
            "practice",
            Message(
                "No assessor can be asked for {pairs}, since practice gave the answer away.",
                pairs=counted(count, "pair"),
            ),
        )
    if names := sorted(run_checks.misfits(store)):
        values = {"runs": counted(len(names), "run"), "names": first_few(names)}
        text = Message("The ids of {runs} do not fit the campaign: {names}.", **values)
        yield Advice("misfits", text)


def _listed(names: Sequence[str], noun: str) -> Message:
    return Message("{count}: {names}", count=counted(len(names), noun), names=first_few(names))
