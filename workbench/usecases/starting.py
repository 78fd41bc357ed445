"""From runs to a pool that is ready to judge, in one step that is safe to repeat."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.db.import_report import Added
from workbench.campaign.db.settings import Settings
from workbench.campaign.export import original_qrels
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.pool import budgets
from workbench.campaign.state.store import Store
from workbench.campaign.status import advice
from workbench.campaign.status.progress import status
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.pooling.recipe import Recipe
from workbench.usecases import imports, inputs
from workbench.usecases.inputs import QrelsLike, Runs, Texts

Progress = Callable[[str], AbstractContextManager[None]]


@dataclass(frozen=True)
class Start:
    runs: Runs
    topics: Texts | None
    documents: Texts | None
    qrels: QrelsLike | None
    depth: int
    settings: SettingsRequest
    options: ReadOptions = DEFAULTS

    def prepare(
        self,
        path: Path,
        report: Callable[[Added | str], None],
        progress: Progress = lambda _: nullcontext(),
    ) -> None:
        """Make the campaign or add to it. A new one is removed again if anything fails."""
        is_new = not path.exists()
        try:
            with Store.create(path, Settings()) if is_new else Store.open(path) as store:
                self._fill(store, is_new, report, progress)
        except BaseException:
            if is_new:
                path.unlink(missing_ok=True)
            raise

    def _fill(
        self, store: Store, is_new: bool, report: Callable[[Added | str], None], progress: Progress
    ) -> None:
        options, settings, recipe = self.options, self.settings, Recipe(depth=self.depth)
        qrels = None if self.qrels is None else inputs.as_qrels(self.qrels, options)
        if qrels is not None and is_new and not settings.scale:
            settings = replace(settings, grades=original_qrels.scale_for(qrels))
        edit_settings.apply(store, settings, options)
        if self.topics is not None:
            report(imports.add_topics(store, self.topics, options))
        with progress("Adding runs"):
            added = imports.add_runs(store, self.runs, options)
        report(added)
        if self.documents is not None:
            with progress("Adding documents"):
                only = ImportRequest(only="retrieved")
                added = imports.add_documents(store, self.documents, options, only)
            report(added)
        if qrels is not None:
            for line in original_qrels.adopt(store, qrels):
                report(line)
        extension = budgets.extend(store, recipe)
        if extension.pairs_new:
            report(extension.message)
            if qrels is not None:
                report(original_qrels.mix_in_checks(store))
        for concern in advice.concerns(store, status(store)):
            if concern.name in ("topic texts", "document texts"):
                report(concern.text)
