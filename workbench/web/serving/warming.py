"""Loading what the pages of results need while the coordinator is still on the overview."""

import threading
from contextlib import suppress
from pathlib import Path

from flask import request

from workbench.campaign.contents import runs
from workbench.campaign.contents.people import Role
from workbench.campaign.pool import planning
from workbench.campaign.results import agreement, audit, disputes, scores
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.web.support.access import signed_in
from workbench.web.support.connections import current_store

# Those most often opened come first. Each caches its result for the page that shows it.
_WORK = (
    lambda store: scores.require_scores(scores.evaluation(store)).interval(disputes.USUAL_MEASURE),
    lambda store: agreement.of(store).overall,
    disputes.listing,
    lambda store: planning.candidates(store, planning.runs_to_pool(store), DEFAULT_CANDIDATES),
    audit.audit,
)


class Warmer:
    """Fills the cache once for each set of runs, but only after a coordinator has visited."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._runs: list[runs.StoredRun] = []
        self._thread: threading.Thread | None = None
        self._stopping = False

    def notice_request(self, error: BaseException | None) -> None:
        if error or request.endpoint != "overview.home":
            return
        with suppress(WorkbenchError):
            person = signed_in()
            if person and person.role == Role.COORDINATOR:
                self._start(runs.listing(current_store()))

    def stop(self) -> None:
        self._stopping = True
        if self._thread:
            self._thread.join()

    def _start(self, stored: list[runs.StoredRun]) -> None:
        if stored != self._runs and not (self._thread and self._thread.is_alive()):
            self._runs = stored
            self._thread = threading.Thread(target=self._work, daemon=True)
            self._thread.start()

    def _work(self) -> None:
        for work in _WORK:
            # Whatever cannot be computed yet is explained by its own page.
            with suppress(WorkbenchError), Store.open(self._path) as store:
                if not self._stopping:
                    work(store)
