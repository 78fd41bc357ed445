"""The sample campaign, which goes in through the same imports as anybody's files."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from workbench.campaign.contents import edit_settings, near_copies
from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.export import freezing
from workbench.campaign.ingest import document_import, judgment_import, run_import, topic_import
from workbench.campaign.pool import budgets, pool_steps
from workbench.campaign.qrels import releases
from workbench.campaign.state.pair_judgments import judgments_in
from workbench.campaign.state.store import Store
from workbench.demo import tour
from workbench.demo.assessors import ASSESSORS, JUDGED_TOPICS, judgment_by
from workbench.demo.collection import Collection, read_collection
from workbench.demo.files import POOL_DEPTH, RELEVANT_FROM, write_examples
from workbench.errors import WorkbenchError
from workbench.formats.runs.teams import read_teams
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE
from workbench.records import Document, Judgment, Pair

_SAMPLE = Recipe(SAMPLE, budget=30, depth=POOL_DEPTH, candidates=30)


def build_demo(folder: Path) -> Path:
    """Write example files and their campaign in an empty folder. Returns the campaign's path."""
    files, collection = write_examples(folder), read_collection()
    settings = Settings(
        name="Demo campaign",
        scale=scale_named("graded", RELEVANT_FROM),
        guidelines=files.guidelines.read_text(encoding="utf-8"),
        overlap=tour.OVERLAP,
    )
    unsampled = tuple(topic.id for topic in collection.topics if topic.id not in JUDGED_TOPICS)
    with Store.create(folder / "campaign.db", settings) as store:
        topic_import.add(store, [files.topics])
        document_import.add(store, [files.documents])
        run_import.add(store, files.runs, teams=read_teams(files.teams))
        held_back = tour.held_back(files.runs)
        pooled = _pool(store, Recipe(depth=POOL_DEPTH), lambda pair: pair not in held_back)
        judgment_import.add(store, files.judgments)
        judgment_import.add_records(store, tour.first_topic_judgments(collection, pooled))
        _judge(store, collection, [pair for pair in pooled if pair[0] != tour.FIRST_TOPIC])
        _label(store, collection, [pair for pair in pooled if pair[0] in JUDGED_TOPICS])
        _add_a_near_copy(store, collection)
        _release(store, "pool-only", leave_out=unsampled)
        _judge(store, collection, _pool(store, _SAMPLE, lambda pair: pair[0] in JUDGED_TOPICS))
        _release(store, "with-sample", leave_out=unsampled)
        # Submissions are open so that the team's page can be tried.
        edit_settings.change(store, notice=tour.notice(store), submissions_open=True)
        return store.path


def _pool(store: Store, recipe: Recipe, is_wanted: Callable[[Pair], bool]) -> list[Pair]:
    """Take a step with only the wanted pairs, and give them."""
    step = budgets.step(store, recipe)
    picks = [
        pick._replace(documents=wanted)
        for pick in step.picks
        if (wanted := [one for one in pick.documents if is_wanted((pick.topic_id, one))])
    ]
    pool_steps.extend(store, step._replace(picks=picks))
    return sorted({(pick.topic_id, doc_id) for pick in picks for doc_id in pick.documents})


def _judge(store: Store, collection: Collection, pairs: list[Pair]) -> None:
    """Have the simulated assessors give each pair the grades that it still lacks."""
    held, judgments = judgments_in(store, {topic_id for topic_id, _ in pairs}), []
    for pair in pairs:
        done = {one.assessor for one in held[pair].answers} if pair in held else set()
        free = [one for one in ASSESSORS if one.name not in done]
        lacking = max(0, tour.OVERLAP - len(done))
        judgments += [judgment_by(one, pair, collection.label(pair)) for one in free[:lacking]]
    judgment_import.add_records(store, judgments)


def _label(store: Store, collection: Collection, pairs: list[Pair]) -> None:
    """Labels on the visitor's topics would settle every verdict, so they are given none."""
    labels = [Judgment(*pair, collection.label(pair).grade, "model-labels") for pair in pairs]
    judgment_import.add_records(store, labels, is_model=True)


def _add_a_near_copy(store: Store, collection: Collection) -> None:
    """A reprint that no run found, which one assessor has graded."""
    original = next(one for one in collection.documents if one.title == "Pressing leaves")
    pair = next(pair for pair in collection.labels if pair[1] == original.id)
    copy = Document(f"{original.id}-reprint", f"{original.text} Share this.", original.title)
    document_import.add_records(store, [("the demo", copy)])
    judgment = judgment_by(ASSESSORS[0], pair, collection.label(pair))
    judgment_import.add_records(store, [judgment._replace(doc_id=copy.id)])
    near_copies.search(store, [pair[0]])


def _release(store: Store, name: str, leave_out: tuple[str, ...]) -> None:
    freezing.freeze(store, name, freezing.FreezeRequest(leave_out=leave_out))
    releases.set_published(store, name, True)


def new_folder(parent: Path) -> Path:
    """Make a folder that did not exist, so that no campaign is ever touched."""
    names = chain(["workbench-demo"], (f"workbench-demo-{number}" for number in count(2)))
    folder = next(parent / name for name in names if not (parent / name).exists())
    try:
        folder.mkdir()
    except OSError as error:
        raise WorkbenchError(
            "{folder}: {reason}; run the demo in another folder",
            folder=folder,
            reason=error.strerror,
        ) from error
    return folder
