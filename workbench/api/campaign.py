"""A campaign file, from Python."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self, Unpack

from workbench.api.functions import Scoring, as_method, check_depth, scores_of
from workbench.api.inputs import File
from workbench.api.scores import Measures, Scores, as_measures
from workbench.campaign.contents import topics
from workbench.campaign.db.import_report import Added
from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.ingest import document_import, judgment_import, run_import
from workbench.campaign.pool import pool_steps
from workbench.campaign.qrels import resolve
from workbench.campaign.qrels.resolve import OFFICIAL, QrelsChoice
from workbench.campaign.results import scores
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.teams import read_teams
from workbench.rankings import Qrels, Run
from workbench.scoring.comparison import Comparison, compare_runs
from workbench.scoring.evaluation import Evaluation
from workbench.tables import Cell

Files = File | Iterable[File]


class Campaign:
    """Each method does what the command of the same name does. Use one from one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @classmethod
    def create(
        cls,
        path: File,
        *,
        scale: File = "binary",
        relevant_from: int = 1,
        overlap: int = 1,
        name: str = Settings.name,
    ) -> Self:
        """`scale` is "binary", "graded" or a file of grades."""
        grades = scale_named(str(scale), relevant_from, DEFAULTS)
        return cls(Store.create(Path(path), Settings(name=name, scale=grades, overlap=overlap)))

    @classmethod
    def open(cls, path: File) -> Self:
        return cls(Store.open(Path(path)))

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_runs(
        self, paths: Files, *, teams: File | None = None, options: ReadOptions = DEFAULTS
    ) -> Added:
        table = read_teams(teams, options) if teams else None
        return run_import.add(self._store, _listed(paths), options, teams=table)

    def add_topics(self, paths: Files, *, options: ReadOptions = DEFAULTS) -> Added:
        return topics.add(self._store, _listed(paths), options)

    def add_documents(
        self,
        paths: Files,
        *,
        only: document_import.Only | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        return document_import.add(self._store, _listed(paths), options, only=only)

    def add_judgments(
        self,
        paths: Files,
        *,
        assessor: str | None = None,
        model: bool = False,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        files = _listed(paths)
        return judgment_import.add(self._store, files, options, assessor=assessor, is_model=model)

    def add_pool(self, documents: Mapping[str, Iterable[str]]) -> pool_steps.Extension:
        """Add each topic's documents to the pool."""
        if any(isinstance(ids, str) for ids in documents.values()):
            raise WorkbenchError("a topic's documents are one string; give a list of ids")
        # A run checks its ids, so that 7 is not taken for "7".
        listed = Run.from_dict(
            {topic: dict.fromkeys(ids, 0.0) for topic, ids in documents.items()}, "the pool"
        )
        pairs = ((topic, one) for topic, ids in listed.to_dict().items() for one in ids)
        return pool_steps.extend(
            self._store, pool_steps.listed_step("file", pairs, "listed from Python")
        )

    def pool(self, depth: int, *, dry_run: bool = False) -> pool_steps.Extension:
        """Add each run's top `depth` to the pool."""
        check_depth(depth)
        return pool_steps.extend(
            self._store, pool_steps.depth_step(self._store, depth), dry_run=dry_run
        )

    def qrels(self, choice: QrelsChoice = OFFICIAL) -> Qrels:
        return resolve.resolved(self._store, choice)

    def evaluate(
        self, measures: Measures = (), choice: QrelsChoice = OFFICIAL, **scoring: Unpack[Scoring]
    ) -> Scores:
        return scores_of(self._evaluation(choice, scoring), measures)

    def compare(
        self,
        measures: Measures = (),
        choice: QrelsChoice = OFFICIAL,
        *,
        baseline: str | None = None,
        **scoring: Unpack[Scoring],
    ) -> Comparison:
        found = self._evaluation(choice, scoring)
        return compare_runs(found, as_measures(measures), baseline=baseline)

    def status(self) -> dict[str, Cell]:
        figures = progress.status(self._store).as_table().rows
        return {str(figure): value for figure, value in figures}

    def _evaluation(self, choice: QrelsChoice, scoring: Scoring) -> Evaluation:
        method = as_method(scoring, DEFAULTS)
        return scores.require_scores(scores.evaluation(self._store, choice, method))


def _listed(paths: Files) -> list[File]:
    return [paths] if isinstance(paths, File) else list(paths)
