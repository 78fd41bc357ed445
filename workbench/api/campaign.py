"""A campaign file, from Python."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.api import desk, functions
from workbench.api.added_qrels import AddedQrels
from workbench.api.functions import Pooling, Scoring, as_method
from workbench.api.scores import MeasureLike, Measures, Scores
from workbench.api.tables import TableWithPlot
from workbench.campaign.contents import (
    edit_settings,
    past_imports,
    people,
    runs,
    serving,
    sign_ins,
    topics,
)
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.db import backup
from workbench.campaign.db.import_report import Added
from workbench.campaign.db.restore import Restored
from workbench.campaign.db.restore import restore as restore_backup
from workbench.campaign.db.settings import Settings
from workbench.campaign.export import archives, exports, freezing, judgment_export, original_qrels
from workbench.campaign.export.packs import Packs
from workbench.campaign.ingest import class_import, run_import, user_histories
from workbench.campaign.ingest.import_request import ImportRequest, Only
from workbench.campaign.judging import assignments
from workbench.campaign.labels import labellers
from workbench.campaign.labels.job import Labelled, LabellingJob
from workbench.campaign.labels.requests import Endpoint, Scope
from workbench.campaign.pool import budgets, changed_documents, pool_steps, refitting, settling
from workbench.campaign.qrels import releases, resolve, tracing
from workbench.campaign.results import agreement, audit, disputes
from workbench.campaign.search import fetched_runs
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.engines.fetching import FetchRequest
from workbench.errors import WorkbenchError
from workbench.forecasting.reports import (
    DEFAULT_MEASURE,
    LeaderboardReport,
    VerdictReport,
    VerdictRequest,
)
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.texts.query_logs import weights_of
from workbench.pooling.recipe import Recipe
from workbench.rankings import Qrels
from workbench.records import Judgment
from workbench.scoring.comparison import CompareRequest, Comparison
from workbench.scoring.evaluation import Evaluation
from workbench.tables import Cell, Table
from workbench.usecases import checks, imports, inputs, verdicts
from workbench.usecases.campaign_source import CampaignSource
from workbench.usecases.inputs import File, QrelsLike, Rows, Runs, TeamsLike, Texts
from workbench.usecases.objects import measure_name
from workbench.usecases.requests import EstimateRequest
from workbench.usecases.starting import Start

_TABLES: dict[str, Callable[[Store], Table]] = {
    "runs": runs.as_table,
    "topics": progress.topics_table,
    "people": progress.people_table,
    "topic texts": topics.as_table,
    "no text": progress.lacking_text,
    "imports": past_imports.as_table,
    "steps": pool_steps.steps,
    "pool": lambda store: Table(["topic", "document"], list(pool_steps.each_pair(store))),
    "reasons": lambda store: Table(pool_steps.REASON_COLUMNS, list(pool_steps.each_reason(store))),
    "releases": lambda store: releases.as_table(releases.listing(store)),
}


class Campaign:
    """Each method does what the command of the same name does. Use one from one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._server: desk.Server | None = None

    @classmethod
    def create(
        cls,
        path: File,
        *,
        scale: File = "binary",
        relevant_from: int = 1,
        overlap: int = 1,
        name: str = Settings.name,
        seed: int | None = None,
    ) -> Self:
        """`scale` is "binary", "graded" or a file of grades."""
        request = SettingsRequest(
            name=name, scale=str(scale), relevant_from=relevant_from, overlap=overlap, seed=seed
        )
        return cls(edit_settings.create(Path(path), request))

    @classmethod
    def start(
        cls,
        path: File,
        runs: Runs,
        topics: Texts | None = None,
        documents: Texts | None = None,
        qrels: QrelsLike | None = None,
        *,
        depth: int = 10,
        scale: File | None = None,
        relevant_from: int | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> Self:
        """Make the campaign or go on with it, and pool the runs. It prints what it does."""

        def report(outcome: Added | str) -> None:
            print(*([outcome] if isinstance(outcome, str) else outcome.lines()), sep="\n")

        settings = SettingsRequest(scale=str(scale or "") or None, relevant_from=relevant_from)
        Start(runs, topics, documents, qrels, depth, settings, options).prepare(Path(path), report)
        return cls.open(path)

    @classmethod
    def open(cls, path: File) -> Self:
        return cls(Store.open(Path(path)))

    @staticmethod
    def restore(backup: File, path: File) -> Restored:
        """Put a copy of the backup in the place of a campaign that nobody has open."""
        return restore_backup(Path(backup), Path(path))

    def close(self) -> None:
        if self._server:
            self._server.stop()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def settings(self, **changes: Any) -> Settings:
        """The settings, after any changes."""
        return edit_settings.apply(self._store, functions.as_request(SettingsRequest, changes))

    def check(self, runs: Runs, *, options: ReadOptions = DEFAULTS) -> Table:
        return checks.check(runs, options, run_import.expectations(self._store))

    def add_runs(
        self, paths: Runs, *, teams: TeamsLike = None, options: ReadOptions = DEFAULTS
    ) -> Added:
        return imports.add_runs(self._store, paths, options, teams)

    def fetch(self, engine: File, name: str = "", **request: Any) -> list[str]:
        """Store a run from the engine that a file describes, or "builtin". Returns the report."""
        asked = functions.as_request(FetchRequest, {"name": name or Path(engine).stem, **request})
        return fetched_runs.fetch(self._store, fetched_runs.open_engine(self._store, engine), asked)

    def add_topics(
        self,
        paths: Texts,
        *,
        replace: bool = False,
        sample: int | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        request = ImportRequest(replace=replace, sample=sample)
        return imports.add_topics(self._store, paths, options, request)

    def add_documents(
        self,
        paths: Texts,
        *,
        only: Only | None = None,
        replace: bool = False,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        request = ImportRequest(only=only, replace=replace)
        return imports.add_documents(self._store, paths, options, request)

    def add_judgments(
        self,
        paths: QrelsLike,
        *,
        assessor: str | None = None,
        model: bool = False,
        options: ReadOptions = DEFAULTS,
    ) -> Added:
        request = ImportRequest(assessor=assessor, is_model=model)
        added = imports.add_judgments(self._store, paths, options, request)
        settling.advance(self._store)
        return added

    def add_known(self, grades: QrelsLike, *, options: ReadOptions = DEFAULTS) -> Added:
        return imports.add_known_grades(self._store, grades, options)

    def add_classes(
        self, *paths: File, only: Only | None = None, options: ReadOptions = DEFAULTS
    ) -> Added:
        return class_import.add(self._store, paths, options, ImportRequest(only=only))

    def add_histories(self, *paths: File, options: ReadOptions = DEFAULTS) -> Added:
        return user_histories.add(self._store, paths, options)

    def add_pool(self, documents: Mapping[str, Iterable[str]] | Rows) -> pool_steps.Extension:
        """Add each topic's documents to the pool, or any pairs."""
        if isinstance(documents, Mapping):
            if any(isinstance(ids, str) for ids in documents.values()):
                raise WorkbenchError("a topic's documents are one string; give a list of ids")
            documents = [(topic, one) for topic, ids in documents.items() for one in ids]
        pairs = inputs.as_pairs(documents, DEFAULTS).pairs()
        return pool_steps.extend(
            self._store, pool_steps.listed_step("file", pairs, "listed from Python")
        )

    def take_back(self, import_number: int) -> list[str]:
        """Undo an import that `table("imports")` lists. Returns the report."""
        return past_imports.take_back(self._store, import_number)

    def plan(self, **request: Any) -> TableWithPlot:
        return functions.plan_of(CampaignSource(self._store), request)

    def pool(
        self, depth: int = 0, *, dry_run: bool = False, **pooling: Unpack[Pooling]
    ) -> pool_steps.Extension:
        """Add each run's top `depth` to the pool, or what a strategy chooses for a budget."""
        return budgets.extend(self._store, Recipe(depth=depth, **pooling), dry_run)

    def withdraw_step(self, step: int, *, restore: bool = False) -> str:
        return refitting.withdraw_or_restore(self._store, step, not restore)

    def label(
        self,
        labeller: labellers.LabelFunction | str,
        name: str,
        *,
        holes: bool = False,
        depth: int | None = None,
        limit: int | None = None,
        dry_run: bool = False,
        **asking: Any,
    ) -> Labelled:
        """Label pairs as the model `name`, through an endpoint's URL or a function.

        `labeller(topic, document)` returns a grade, a grade and a reason, a model's reply as text,
        or None. Either takes `parallel`. An endpoint also takes `timeout`, `max_characters` and
        the text of a `prompt`.
        """
        settings = self._store.settings
        if isinstance(labeller, str):
            template = asking.pop("prompt", Endpoint.template)
            endpoint = Endpoint(labeller, name, template=template, **asking)
            chosen = labellers.at_endpoint(endpoint, settings)
        else:
            chosen = labellers.of_function(labeller, name, settings.scale, **asking)
        job = LabellingJob(self._store, chosen, Scope(holes, depth, limit))
        return job.dry_run(self._store) if dry_run else job.run(self._store)

    def invite(self, *names: str, **request: Any) -> dict[str, str]:
        """Each person's sign-in link."""
        links = people.make_links(self._store, names, people.InviteRequest(**request))
        return {link.person.name: link.url for link in links}

    def serve(
        self,
        host: str = serving.LOOPBACK,
        port: int | None = None,
        *,
        url: str | None = None,
        engine: File | None = None,
    ) -> str:
        """Serve the campaign in the background until it is closed. Returns its address."""
        store = self._store
        chosen = SettingsRequest(port=store.settings.port if port is None else port)
        for warning in serving.prepare(store, host, url):
            print(warning)
        self._server = desk.Server(store.path, host, chosen.port or 0, engine)
        return f"{store.settings.base_url}/"

    def judge(self, *, wait: bool = True, browser: bool = True, port: int | None = None) -> None:
        """Open the desk, and serve the campaign if that has not begun."""
        store = self._store
        if not (self._server and self._server.is_running):
            self.serve(port=port)
        # A notebook saves what is printed, so this is a ticket and no lasting token.
        print(f"Judge at: {sign_ins.ticket_url(store, '?to=judge')}", flush=True)
        if browser:
            sign_ins.open_browser(store, "?to=judge")
        if wait:
            self.wait()

    def wait(self, timeout: float | None = None) -> bool:
        """Until the pool is judged, or for at most `timeout` seconds. Says whether it is."""
        return desk.wait(self._store, self._server, timeout)

    def assign(self, topic: str, *assessors: str) -> None:
        assignments.reassign(self._store, topic, assessors)

    def judge_again(self, topic: str, *assessors: str) -> None:
        assignments.judge_again(self._store, topic, assessors)

    def judge_changed(self) -> str:
        return changed_documents.judge_again(self._store)

    def drop(self, topic: str, *, restore: bool = False) -> None:
        topics.set_dropped(self._store, topic, not restore)

    def withdraw(self, run: str, *, restore: bool = False) -> None:
        runs.set_withdrawn(self._store, run, not restore)

    def set_team(self, run: str, team: str | None) -> None:
        runs.set_team(self._store, run, team)

    def set_priority(self, run: str, priority: int | None) -> None:
        runs.set_priority(self._store, run, priority)

    def revoke(self, name: str) -> None:
        people.revoke(self._store, name)

    def exclude(self, assessor: str, *, restore: bool = False) -> None:
        people.set_excluded(self._store, assessor, not restore)

    def disputes(self, **request: Any) -> Table:
        return disputes.table(self._store, functions.as_request(disputes.DisputesRequest, request))

    def decide(
        self, topic: str, document: str, grade: int | None, note: str = "", *, by: str = ""
    ) -> None:
        """Settle a pair's grade, or with None take the decision back."""
        decision = Judgment(topic, document, grade, note=note)
        disputes.decide_as(self._store, by or people.console_person(self._store).name, decision)

    def release(self, name: str, **request: Any) -> Table:
        frozen = freezing.freeze(
            self._store, name, functions.as_request(freezing.FreezeRequest, request)
        )
        return releases.as_table([frozen])

    def publish(self, release: str, published: bool = True) -> str:
        return releases.set_published(self._store, release, published)

    def differences(self, earlier: str, later: str) -> Table:
        return releases.differences(self._store, earlier, later)

    def trace(self, release: str, topic: str, document: str) -> Table:
        return tracing.trace(self._store, release, topic, document)

    def export_qrels(self, choice: QrelsChoice = OFFICIAL, **request: Any) -> str:
        """The text of the file."""
        asked = functions.as_request(exports.QrelsExport, request)
        return exports.qrels_file(self._store, choice, asked).text

    def export_judgments(self, *, anonymous: bool = False) -> Table:
        return Table(judgment_export.COLUMNS, list(judgment_export.rows(self._store, anonymous)))

    def export_packs(self, folder: File, choice: QrelsChoice = OFFICIAL, **request: Any) -> None:
        packs = Packs(self._store, choice, functions.as_request(exports.PackExport, request))
        archives.write_folder(packs.files(), Path(folder))

    def backup(self, path: File) -> Path:
        return backup.write(self._store, Path(path))

    def added_qrels(self, since: str = original_qrels.ORIGINAL) -> AddedQrels:
        """The grades that the qrels given to `start` lack, or that another release lacks."""
        added = original_qrels.added_since(self._store, since)
        return AddedQrels(added, original_qrels.who_added(self._store, since))

    def qrels(self, choice: QrelsChoice = OFFICIAL) -> Qrels:
        return resolve.resolved(self._store, choice)

    def evaluate(
        self,
        measures: Measures = (),
        choice: QrelsChoice = OFFICIAL,
        *,
        weights: Texts | None = None,
        **scoring: Unpack[Scoring],
    ) -> Scores:
        return functions.scores_of(self._evaluation(choice, weights, scoring), measures)

    def compare(
        self,
        measures: Measures = (),
        choice: QrelsChoice = OFFICIAL,
        *,
        baseline: str | None = None,
        permutations: int | None = None,
        seed: int = 0,
        weights: Texts | None = None,
        **scoring: Unpack[Scoring],
    ) -> Comparison:
        request = CompareRequest(baseline, permutations, seed)
        found = self._evaluation(choice, weights, scoring)
        return functions.comparison_of(found, measures, request)

    def audit(
        self,
        show: str = "findings",
        choice: QrelsChoice = OFFICIAL,
        *,
        add_next: bool = False,
        **request: Any,
    ) -> TableWithPlot:
        """With `add_next`, the last notes say what the pool gained."""
        table, found = functions.audit_of(CampaignSource(self._store, choice), show, request)
        if not add_next:
            return table
        extension = audit.add_next(self._store, found)
        return replace(table, notes=[*table.notes, extension.message, *extension.remarks])

    def estimate(self, choice: QrelsChoice = OFFICIAL, **request: Any) -> Table:
        source = CampaignSource(self._store, choice)
        return source.estimates(functions.as_request(EstimateRequest, request)).table()

    def agreement(self, by: str | None = None, **request: Any) -> Table:
        asked = functions.as_request(agreement.AgreementRequest, {"by": by, **request})
        return agreement.table(self._store, asked)

    def table(self, name: str) -> Table:
        """What the command of that name lists, or what `export` writes."""
        return functions.one_of(_TABLES, name)(self._store)

    def verdict(
        self,
        run: str,
        against: str,
        measure: MeasureLike = DEFAULT_MEASURE,
        *,
        judge: bool = False,
        budget: int | None = None,
    ) -> VerdictReport:
        request = VerdictRequest((run, against), measure_name(measure), judge, budget)
        return verdicts.of_campaign(CampaignSource(self._store), request).verdict(run, against)

    def forecast(
        self,
        measure: MeasureLike = DEFAULT_MEASURE,
        *,
        judge: bool = False,
        budget: int | None = None,
    ) -> LeaderboardReport:
        """`verdict` with no runs named."""
        request = VerdictRequest((), measure_name(measure), judge, budget)
        return verdicts.leaderboard(CampaignSource(self._store), request)

    def status(self) -> dict[str, Cell]:
        figures = progress.status(self._store).as_table().rows
        return {str(figure): value for figure, value in figures}

    def _evaluation(self, choice: QrelsChoice, weights: Texts | None, how: Scoring) -> Evaluation:
        found = CampaignSource(self._store, choice).evaluation(as_method(how, DEFAULTS))
        if isinstance(weights, str) and weights == "topics":
            return found.weighted(weights_of(topics.with_text(self._store)))
        return functions.weighted(found, weights, DEFAULTS)
