"""Verdicts, on files or on a campaign."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.forecasting.reports import (
    AnnotatedForecast,
    LeaderboardReport,
    VerdictReport,
    VerdictRequest,
    basis_notes,
)
from workbench.formats.io.options import ReadOptions
from workbench.ids import Ids
from workbench.rankings import Qrels, Run
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import RESULTS, Measure
from workbench.scoring.method import Method
from workbench.usecases.inputs import Runs, each_run
from workbench.usecases.requests import ScoreRequest

if TYPE_CHECKING:
    from workbench.forecasting.parts import LazyRun
    from workbench.usecases.campaign_source import CampaignSource

# A comparison leaves a larger forecast to be asked for, since it takes more than a few seconds.
_MOST_UNJUDGED_UNASKED = 20_000
_MOST_RESULTS_UNASKED, _MOST_READ_UNASKED = 1_500_000, 200_000


def set_aside(
    runs: Runs, measure: Measure, method: Method, options: ReadOptions
) -> list["LazyRun"]:
    """As far as a forecast reads them. Large runs wait in a temporary file."""
    from workbench.forecasting.parts import LazyRun, as_read
    from workbench.pooling.tops import Spool, Top

    def lazy(name: str, top: Top) -> LazyRun:
        return LazyRun(
            name, Ids.of(top.topics), top.offsets, lambda a, b: top.load(top.topics[a:b])
        )

    spool = Spool()
    tops = each_run(
        runs, lambda run: spool.top(as_read(run, measure, method), sys.maxsize), options
    )
    return [lazy(label.name, top) for label, top in tops]


def of_files(
    qrels: Qrels,
    ranked: Sequence["Run | LazyRun"],
    measure: Measure,
    method: Method,
    labels: Qrels | None = None,
    reference: Sequence["Run | LazyRun"] = (),
) -> AnnotatedForecast:
    from workbench.forecasting.forecast import Forecast  # slow to import

    forecast = Forecast(qrels, ranked, measure, labels=labels, method=method, reference=reference)
    return AnnotatedForecast(forecast, basis_notes(forecast, has_labels=labels is not None))


def of_campaign(
    campaign: "CampaignSource", request: VerdictRequest, from_files: Sequence["LazyRun"] = ()
) -> AnnotatedForecast:
    """Starts a step if the request asks to judge. `from_files` are those of its runs not stored."""
    from workbench.campaign.pool import forecasts, settling

    store = campaign.store
    step = settling.start(store, request) if request.judge else None
    names = [name for name in request.runs if name not in {run.name for run in from_files}]
    stored = forecasts.active_runs(store, names) if names or not from_files else []
    ranked = [*forecasts.lazily(store, stored), *from_files]
    outlook = forecasts.outlook(store, ranked, request.parsed_measure)
    if step is None:
        return outlook
    pairs = settling.open_pairs(store, step.id)
    return replace(outlook, notes=[*outlook.notes, step.message], to_judge=pairs)


def leaderboard(campaign: "CampaignSource", request: VerdictRequest) -> LeaderboardReport:
    from workbench.campaign.results import fitted

    if request.judge:
        return of_campaign(campaign, request).leaderboard()
    return fitted.leaderboard(campaign.store, request.parsed_measure)[0]


def measure_for(request: ScoreRequest) -> Measure:
    """The one by which a comparison gives its verdict."""
    return request.to_compare()[0] if request.measures else Measure("nDCG", request.cutoff)


def leading_pair(found: Evaluation, measure: Measure, baseline: str | None) -> tuple[str, str]:
    """The best run, and the baseline or else the next best."""
    names = [found.runs[run] for run in found.best_first(measure) if found.runs[run] != baseline]
    return names[0], baseline or names[1]


def beside(
    found: Evaluation,
    names: tuple[str, str],
    measure: Measure,
    method: Method,
    campaign: "CampaignSource | None",
    however_large: bool = False,
) -> VerdictReport | None:
    """The verdict that goes with a comparison, if people's grades allow one and it is quick."""
    if found.weights is not None:  # a forecast counts every topic alike
        return None
    if found.is_estimate or (campaign and not campaign.has_peoples_grades):
        return None
    if not however_large and _is_large(found.select(names), measure):
        return None
    given = set(method.reference)
    ranked: Sequence[Run | LazyRun]
    if found.ranked:
        held = found.ranked({*names, *given})
        # A reference run may have been given by its file.
        given = {run.name for run in held if given & {run.name, run.source}}
        ranked, method = held, replace(method, reference=tuple(sorted(given)))
    else:
        assert campaign is not None
        ranked = _stored(campaign, {*names, *given})
    reference = [run for run in ranked if run.name not in names]
    ranked = [run for run in ranked if run.name in names]
    if campaign:
        outlook = campaign.outlook(ranked, measure, method, reference)
    else:
        assert found.qrels is not None
        outlook = of_files(found.qrels, ranked, measure, method, reference=reference)
    is_quick = outlook.forecast.unjudged <= _MOST_UNJUDGED_UNASKED
    return outlook.verdict(*names) if is_quick or however_large else None


def _is_large(two_runs: Evaluation, measure: Measure) -> bool:
    """Whether the runs are slow to read, or the measure reads a great many of their results."""
    from workbench.forecasting.forecast import CANDIDATES

    lengths = two_runs.values(RESULTS)
    read = lengths.clip(max=measure.cutoff or CANDIDATES).sum()
    return bool(lengths.sum() > _MOST_RESULTS_UNASKED or read > _MOST_READ_UNASKED)


def _stored(campaign: "CampaignSource", names: set[str]) -> list["LazyRun"]:
    from workbench.campaign.pool import forecasts
    from workbench.campaign.results import scores

    scored = scores.scored_runs(campaign.store, campaign.choice)
    return forecasts.lazily(campaign.store, [run for run in scored if run.name in names])
