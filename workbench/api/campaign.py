"""A campaign file, from Python."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self, Unpack

from workbench.api.functions import Pooling, Scoring, as_method, comparison_of, scores_of
from workbench.api.scores import Measures, Scores
from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.db.import_report import Added
from workbench.campaign.db.settings import Settings
from workbench.campaign.ingest import document_import, judgment_import, run_import, topic_import
from workbench.campaign.ingest.import_request import ImportRequest, Only
from workbench.campaign.labels import labellers
from workbench.campaign.labels.job import Job, Labelled
from workbench.campaign.labels.requests import Scope
from workbench.campaign.pool import budgets, pool_steps, settling
from workbench.campaign.qrels import resolve
from workbench.campaign.qrels.resolve import OFFICIAL, QrelsChoice
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.forecasting.reports import (
    DEFAULT_MEASURE,
    LeaderboardReport,
    VerdictReport,
    VerdictRequest,
)
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.teams import read_teams
from workbench.pooling.recipe import Recipe
from workbench.rankings import Qrels, Run
from workbench.scoring.comparison import Comparison
from workbench.tables import Cell
from workbench.usecases import verdicts
from workbench.usecases.campaign_source import CampaignSource
from workbench.usecases.compare_request import CompareRequest
from workbench.usecases.inputs import File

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
        request = SettingsRequest(
            name=name, scale=str(scale), relevant_from=relevant_from, overlap=overlap
        )
        return cls(edit_settings.create(Path(path), request))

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
        return topic_import.add(self._store, _listed(paths), options)

    def add_documents(
        self,
        paths: Files,
        *,
        only: Only | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        return document_import.add(
            self._store, _listed(paths), options, request=ImportRequest(only=only)
        )

    def add_judgments(
        self,
        paths: Files,
        *,
        assessor: str | None = None,
        model: bool = False,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        files = _listed(paths)
        request = ImportRequest(assessor=assessor, is_model=model)
        added = judgment_import.add(self._store, files, options, request=request)
        settling.advance(self._store)
        return added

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

    def pool(
        self, depth: int = 0, *, dry_run: bool = False, **pooling: Unpack[Pooling]
    ) -> pool_steps.Extension:
        """Add each run's top `depth` to the pool, or what a strategy chooses for a budget."""
        return budgets.extend(self._store, Recipe(depth=depth, **pooling), dry_run)

    def label(
        self,
        function: labellers.LabelFunction,
        name: str,
        *,
        holes: bool = False,
        depth: int | None = None,
        limit: int | None = None,
        parallel: int = 1,
        dry_run: bool = False,
    ) -> Labelled:
        """Label pairs as the model `name`, with `function(topic, document)`.

        It returns a grade, a grade and a reason, a model's reply as text, or None.
        """
        labeller = labellers.of_function(function, name, self._store.settings.scale, parallel)
        job = Job(self._store, labeller, Scope(holes, depth, limit))
        return job.dry_run(self._store) if dry_run else job.run(self._store)

    def qrels(self, choice: QrelsChoice = OFFICIAL) -> Qrels:
        return resolve.resolved(self._store, choice)

    def evaluate(
        self, measures: Measures = (), choice: QrelsChoice = OFFICIAL, **scoring: Unpack[Scoring]
    ) -> Scores:
        method = as_method(scoring, DEFAULTS)
        return scores_of(CampaignSource(self._store, choice), measures, method)

    def compare(
        self,
        measures: Measures = (),
        choice: QrelsChoice = OFFICIAL,
        *,
        baseline: str | None = None,
        permutations: int | None = None,
        seed: int = 0,
        **scoring: Unpack[Scoring],
    ) -> Comparison:
        request, method = CompareRequest(baseline, permutations, seed), as_method(scoring, DEFAULTS)
        return comparison_of(CampaignSource(self._store, choice), measures, method, request)

    def verdict(
        self,
        run: str,
        against: str,
        measure: str = DEFAULT_MEASURE,
        *,
        judge: bool = False,
        budget: int | None = None,
    ) -> VerdictReport:
        request = VerdictRequest((run, against), measure, judge, budget)
        return verdicts.of_campaign(CampaignSource(self._store), request).verdict(run, against)

    def forecast(
        self, measure: str = DEFAULT_MEASURE, *, judge: bool = False, budget: int | None = None
    ) -> LeaderboardReport:
        """`verdict` with no runs named."""
        request = VerdictRequest((), measure, judge, budget)
        return verdicts.of_campaign(CampaignSource(self._store), request).leaderboard()

    def status(self) -> dict[str, Cell]:
        figures = progress.status(self._store).as_table().rows
        return {str(figure): value for figure, value in figures}


def _listed(paths: Files) -> list[File]:
    return [paths] if isinstance(paths, File) else list(paths)
