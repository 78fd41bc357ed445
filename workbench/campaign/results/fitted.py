"""Results that fit a model, which is too slow to do for a page after every save."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from workbench.analysis.audit.figures import Audit
from workbench.analysis.audit.next_judgments import Suggestion
from workbench.campaign.contents import runs
from workbench.campaign.pool import forecasts
from workbench.campaign.state.store import Store
from workbench.forecasting.reports import LeaderboardReport
from workbench.messages import as_data, from_data
from workbench.scoring.measures import Measure

T = TypeVar("T")

QUICK_RESULTS = 5000  # a fit to no more is made again in about the time that a page takes

# All but single judgments that a fit depends on in the campaign's tables.
_SET_UP = """SELECT * FROM
    (SELECT count(*), count(title), total(round), json_group_array(id) FILTER (WHERE dropped)
        FROM topics),
    (SELECT count(finished_at), max(finished_at), total(taken_back_at) FROM imports),
    (SELECT total(round) FROM pair_rounds), (SELECT count(*) FROM accepted_copies),
    (SELECT json_group_array(created_at) FROM pool_steps WHERE NOT withdrawn),
    (SELECT json_group_array(name) FROM people WHERE excluded), (SELECT lineage FROM commits)"""
# A restored campaign may give a judgment's id to another, which its time then tells apart.
_MADE_AT = "SELECT made_at FROM judgment_rows WHERE id = ?"


class _Table(NamedTuple):
    columns: list[str]
    rows: list[list[str | float | None]]
    notes: list[Any]


def leaderboard(
    store: Store, measure: Measure, may_lag: bool = False
) -> tuple[LeaderboardReport, int]:
    def compute() -> _Table:
        ranked = forecasts.lazily(store, forecasts.active_runs(store))
        report = forecasts.outlook(store, ranked, measure).leaderboard()
        rows, notes = list(map(list, report.rows)), list(map(as_data, report.notes))
        return _Table(list(report.columns), rows, notes)

    (columns, rows, notes), behind = _kept(store, ("forecast", measure), _Table, compute, may_lag)
    return LeaderboardReport(columns, rows, list(map(from_data, notes))), behind


def next_judgments(store: Store, audit: Audit, may_lag: bool) -> tuple[Audit, int]:
    """The audit must be of the official qrels, in the same snapshot."""
    key = "suggestions", audit.criteria.next, audit.criteria.relevant_from
    suggestions, behind = _kept(store, key, list[Suggestion], audit.suggest, may_lag)
    return replace(audit, suggest=lambda: suggestions), behind


def _kept(
    store: Store, key: object, kind: type[T], compute: Callable[[], T], may_lag: bool
) -> tuple[T, int]:
    """The result, and how many judgments it predates. Only saves can leave it behind."""

    def compute_and_keep() -> T:
        result, last = compute(), store.value("SELECT max(id) FROM judgments") or 0
        store.cache.write(("last", key), set_up, (result, last, store.value(_MADE_AT, (last,))))
        return result

    with store.snapshot():
        stored = runs.listing(store)
        # A restart may change the port.
        set_up = tuple(store.rows(_SET_UP)[0]), stored, replace(store.settings, port=0)
        may_lag &= sum(run.results for run in stored) > QUICK_RESULTS
        as_of: Any = tuple[kind, int, float | None]  # type: ignore[valid-type]
        if may_lag and (kept := store.cache.read(("last", key), set_up, as_of)):
            result, last, made_at = kept
            since = store.value("SELECT count(*) FROM judgments WHERE id > ?", (last,))
            if since and store.value(_MADE_AT, (last,)) == made_at:
                return result, since
        return store.cache.stored(key, (set_up, store.revision()), kind, compute_and_keep), 0
