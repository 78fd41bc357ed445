"""The sample campaign, which goes in through the same imports as anybody's files."""

from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.campaign.contents import edit_settings, topics
from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.export import freezing
from workbench.campaign.ingest import document_import, judgment_import, run_import, topic_import
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.pool import budgets, pool_steps
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.state.store import Store
from workbench.demo.assessors import ASSESSORS, JUDGED_TOPICS
from workbench.demo.collection import read_collection
from workbench.demo.files import POOL_DEPTH, RELEVANT_FROM, write_examples
from workbench.errors import WorkbenchError
from workbench.formats.runs.teams import read_teams
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE

_SAMPLE = Recipe(SAMPLE, budget=30, depth=POOL_DEPTH, candidates=30)


def build_demo(folder: Path) -> Path:
    """Write example files and their campaign in an empty folder. Returns the campaign's path."""
    files = write_examples(folder)
    settings = Settings(
        name="Demo campaign",
        notice="This is a demo. Its text is model-written and its grades are model-labelled. "
        "To see a verdict settle, open Compare.",
        scale=scale_named("graded", RELEVANT_FROM),
        guidelines=files.guidelines.read_text(encoding="utf-8"),
    )
    with Store.create(folder / "campaign.db", settings) as store:
        topic_import.add(store, [files.topics])
        document_import.add(store, [files.documents])
        run_import.add(store, files.runs, teams=read_teams(files.teams))
        pool_steps.extend(store, budgets.step(store, Recipe(depth=POOL_DEPTH)))
        judgment_import.add(store, files.judgments)
        _label_the_judged_topics(store, files.model_labels)
        _release(store, "pool-only")
        _judge_a_sample(store, folder)
        _release(store, "with-sample")
        edit_settings.change(store, submissions_open=True)  # so that the team's page can be tried
        return store.path


def _label_the_judged_topics(store: Store, labels: Path) -> None:
    """Labels on the other topics would settle every verdict, and leave the visitor none."""
    lines = labels.read_text(encoding="utf-8").splitlines(keepends=True)
    with TemporaryDirectory() as folder:
        path = Path(folder, labels.name)
        path.write_text("".join(one for one in lines if one.split()[0] in JUDGED_TOPICS), "utf-8")
        judgment_import.add(store, [path], request=ImportRequest(is_model=True))


def _judge_a_sample(store: Store, folder: Path) -> None:
    """In the judged topics only, as the rest are left for the visitor."""
    step = budgets.step(store, _SAMPLE)
    picks = [pick for pick in step.picks if pick.topic_id in JUDGED_TOPICS]
    pool_steps.extend(store, step._replace(picks=picks))
    drawn = {(pick.topic_id, document) for pick in picks for document in pick.documents}
    unjudged, labels = sorted(drawn - set(resolve.resolved(store).pairs())), read_collection()
    path = folder / "sample-judgments.txt"
    lines = (f"{pair[0]} 0 {pair[1]} {labels.label(pair).grade}\n" for pair in unjudged)
    path.write_text("".join(lines), encoding="utf-8")
    judgment_import.add(store, [path], request=ImportRequest(assessor=ASSESSORS[0].name))


def _release(store: Store, name: str) -> None:
    unjudged = {topic.id for topic in topics.with_text(store)} - JUDGED_TOPICS
    freezing.freeze(store, name, freezing.FreezeRequest(leave_out=tuple(unjudged)))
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
