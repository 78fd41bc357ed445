"""The forecast leaderboard, which is kept because a fit to every run takes seconds or more."""

from dataclasses import replace
from typing import Any, NamedTuple

from workbench.campaign.contents import runs
from workbench.campaign.pool import forecasts
from workbench.campaign.state.store import Store
from workbench.forecasting.reports import LeaderboardReport
from workbench.messages import as_data, from_data
from workbench.scoring.measures import Measure

QUICK_PAIRS = 1000  # a forecast of no more is made again in about the time that a page takes

# All but single judgments, and the pool, that a forecast depends on in the campaign's tables.
_SET_UP = """SELECT * FROM
    (SELECT count(*), count(title), total(round), json_group_array(id) FILTER (WHERE dropped)
        FROM topics),
    (SELECT count(finished_at), max(finished_at), total(taken_back_at) FROM imports),
    (SELECT total(round) FROM pair_rounds), (SELECT count(*) FROM accepted_copies),
    (SELECT json_group_array(name) FROM people WHERE excluded), (SELECT lineage FROM commits)"""
_MADE_AT = "SELECT made_at FROM judgment_rows WHERE id = ?"


class _Kept(NamedTuple):
    columns: list[str]
    rows: list[list[str | float | None]]
    notes: list[Any]
    pairs: int
    last_judgment: int
    made_at: float | None  # of that judgment, whose id a restored campaign may give to another

    @property
    def report(self) -> LeaderboardReport:
        return LeaderboardReport(self.columns, self.rows, list(map(from_data, self.notes)))


def leaderboard(store: Store, measure: Measure) -> LeaderboardReport:
    """Of the campaign as it stands."""

    def compute() -> _Kept:
        ranked = forecasts.lazily(store, forecasts.active_runs(store))
        outlook = forecasts.outlook(store, ranked, measure)
        report, last = outlook.leaderboard(), store.value("SELECT max(id) FROM judgments") or 0
        table = list(report.columns), list(map(list, report.rows)), list(map(as_data, report.notes))
        kept = _Kept(*table, outlook.forecast.pairs, last, store.value(_MADE_AT, (last,)))
        store.cache.write(("last forecast", measure), set_up, kept)
        return kept

    with store.snapshot():
        set_up = _set_up(store)
        version = set_up, store.revision()
        return store.cache.stored(("forecast", measure), version, _Kept, compute).report


def at_once(store: Store, measure: Measure) -> tuple[LeaderboardReport, int]:
    """With how many judgments it predates. Only saves can leave it behind."""
    with store.snapshot():
        kept = store.cache.read(("last forecast", measure), _set_up(store), _Kept)
        if kept and kept.pairs > QUICK_PAIRS:
            last = (kept.last_judgment,)
            since = store.value("SELECT count(*) FROM judgments WHERE id > ?", last)
            if since and store.value(_MADE_AT, last) == kept.made_at:
                return kept.report, since
        return leaderboard(store, measure), 0


def _set_up(store: Store) -> object:
    settings = replace(store.settings, port=0)  # which a restart may change
    return tuple(store.rows(_SET_UP)[0]), runs.listing(store), settings
