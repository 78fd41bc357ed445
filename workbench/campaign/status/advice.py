"""What the coordinator should do next, and what needs their attention."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.campaign.contents import edit_settings, run_checks
from workbench.campaign.pool.unpooled import Unpooled
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.campaign.status.progress import Status
from workbench.messages import counted
from workbench.pooling.recipe import Recipe
from workbench.records import SCALES

_EXAMPLES = 10


class Advice(NamedTuple):
    name: str  # by which a page finds its link
    text: str
    command: str = ""


def next_step(now: Status) -> Advice:
    to_go = now.total("missing")
    if not now.runs and not now.total("pooled"):
        wait = ", or wait for the teams to submit" * bool(now.teams)
        return Advice("runs", f"Add the runs{wait}.", "workbench add runs FOLDER")
    if not now.total("pooled") and not now.total("graded"):
        return Advice("pool", "Build the pool.", "workbench pool --depth 10")
    if now.unpooled:
        late = now.unpooled.runs
        text = f"Pool the run “{late[0]}”." if len(late) == 1 else f"Pool {len(late):,} more runs."
        return Advice("unpooled", text, _pool_command(now.unpooled))
    if to_go and not any(topic.title is not None for topic in now.topics):
        return Advice("topics", "Add the topics' text.", "workbench add topics FILE")
    if now.total("waiting") or (to_go and not now.documents and not now.judgments):
        if any(topic.waiting and topic.title is None for topic in now.topics):
            return Advice("topics", "Add the missing topics.", "workbench add topics FILE")
        only = "retrieved" if now.total("to_come") else "pooled"
        command = f"workbench add documents FILE --only {only}"
        return Advice("documents", "Add the pooled documents' text.", command)
    if to_go and not now.can_judge:
        return Advice("invite", "Invite the assessors.", "workbench invite NAME")
    if to_go:
        text = f"Judge the pool: {counted(to_go, 'judgment')} to go."
        return Advice("judge", text, "workbench serve")
    if disputed := now.total("disputed"):
        text = f"Adjudicate {counted(disputed, 'disputed pair')}."
        return Advice("adjudicate", text, "workbench serve")
    if not now.releases:
        return Advice("release", "Freeze the qrels as a release.", "workbench release NAME")
    return Advice("results", "Read the results.", "workbench score")


def concerns(store: Store, now: Status) -> list[Advice]:
    found = []
    if now.unpooled:
        late = now.unpooled.runs
        text = f"The pool was built without {counted(len(late), 'run')}: {_some(late)}."
        found.append(Advice("unpooled", text))
    if store.settings.scale == SCALES["binary"] and not edit_settings.is_scale_in_use(store):
        text = "Choose the scale before judging begins. It is now “relevant or not”."
        found.append(Advice("scale", text, "workbench settings --scale graded"))
    if stalled := [topic.id for topic in now.topics if topic.stalled]:
        found.append(Advice("stalled", f"Stalled for two days or more: {_some(stalled)}."))
    if now.total("pooled") and not now.documents:
        text = "The campaign has no documents, so assessors judge by document id."
        found.append(Advice("documents", text))
    lacking = progress.lacking_text(store).rows if now.total("waiting") else []
    for kind in ("topic", "document") if now.documents else ("topic",):
        if ids := [str(id) for row_kind, id in lacking if row_kind == kind]:
            text = f"No text for {counted(len(ids), f'pooled {kind}')}: {_some(ids)}."
            command = "workbench status --no-text" * (len(ids) > _EXAMPLES)
            found.append(Advice(f"{kind}s", text, command))
    if count := now.total("unjudgeable"):
        found.append(Advice("cannot judge", f"Assessors could not judge {counted(count, 'pair')}."))
    if count := now.total("disputed"):
        found.append(Advice("disputes", f"Assessors disagree on {counted(count, 'pair')}."))
    return found


def run_concerns(store: Store) -> list[Advice]:
    """Apart from the others, because it reads every run the first time that it is asked."""
    if not (names := sorted(run_checks.misfits(store))):
        return []
    text = f"The ids of {counted(len(names), 'run')} do not fit the campaign: {_some(names)}."
    return [Advice("misfits", text)]


def remedy_fields(late: Unpooled) -> dict[str, object]:
    """The fields of the step that would pool these runs, less those that have their default."""
    fields = zip(Recipe._fields, late.remedy, Recipe(), strict=True)
    return {name: value for name, value, default in fields if value != default}


def _pool_command(late: Unpooled) -> str:
    options = (f"--{name.replace('_', '-')} {value}" for name, value in remedy_fields(late).items())
    return f"workbench pool {' '.join(options)}"


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_EXAMPLES]) + " and more" * (len(ids) > _EXAMPLES)
