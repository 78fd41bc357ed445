"""The sample campaign, which goes in through the same imports as anybody's files."""

from itertools import count
from pathlib import Path

from workbench.campaign import documents, judgment_import, pool, run_import, topics
from workbench.campaign.settings import Settings, scale_named
from workbench.campaign.store import Store
from workbench.demo.files import POOL_DEPTH, RELEVANT_FROM, write_examples
from workbench.errors import WorkbenchError
from workbench.formats.teams import read_teams


def build_demo(folder: Path) -> Path:
    """Write example files and their campaign in an empty folder. Returns the campaign's path."""
    files = write_examples(folder)
    settings = Settings(
        name="Demo campaign",
        scale=scale_named("graded", RELEVANT_FROM),
        guidelines=files.guidelines.read_text(encoding="utf-8"),
    )
    with Store.create(folder / "campaign.db", settings) as store:
        topics.add(store, [files.topics])
        documents.add(store, [files.documents])
        run_import.add(store, files.runs, teams=read_teams(files.teams))
        pool.extend(store, pool.depth_step(store, POOL_DEPTH))
        judgment_import.add(store, files.judgments)
        judgment_import.add(store, [files.model_labels], is_model=True)
        return store.path


def new_folder(parent: Path) -> Path:
    """One that did not exist, so that no campaign is ever touched."""
    folders = (parent / f"workbench-demo{f'-{number}' * (number > 1)}" for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    try:
        folder.mkdir()
    except OSError as error:
        raise WorkbenchError(
            f"{folder}: {error.strerror}; run the demo in another folder"
        ) from error
    return folder
