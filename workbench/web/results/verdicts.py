"""Verdicts on the Compare page, the forecast leaderboard, and judging until they are settled."""

from typing import NamedTuple

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.campaign.contents import documents, runs
from workbench.campaign.pool import settling
from workbench.campaign.pool.settling import SettlingState, SettlingStep
from workbench.campaign.qrels.revisions import fingerprint
from workbench.campaign.results import scores
from workbench.campaign.state.store import Store
from workbench.charts.axes import Axis
from workbench.charts.ranges import Range, range_chart
from workbench.errors import StorageError, WorkbenchError
from workbench.forecasting.reports import LeaderboardReport, VerdictReport, VerdictRequest
from workbench.messages import Message
from workbench.scoring.comparison import Comparison
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.usecases import verdicts
from workbench.usecases.campaign_source import CampaignSource
from workbench.web.results.score_query import ScoreQuery, is_on
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("verdicts", __name__)


class _Report(NamedTuple):
    """A forecast leaderboard as the cache can hold it."""

    columns: list[str]
    rows: list[list[str | float | None]]
    notes: list[str]


class Card(NamedTuple):
    """The verdict at the head of the Compare page."""

    names: tuple[str, str]
    measure: Measure
    report: VerdictReport | None  # None until a large forecast is asked for
    can_judge: bool
    step: SettlingStep | None


def card(query: ScoreQuery, comparison: Comparison | None = None) -> Card | None:
    """On the runs that the address names, or those last judged for, or else the leading two."""
    found, store = query.evaluation, current_store()
    campaign = CampaignSource(store, query.choice)
    if len(found.runs) < 2 or found.is_estimate or not campaign.has_peoples_grades:
        return None
    if found.weights is not None:  # a forecast counts every topic alike
        return None
    names = (request.args.get("first", ""), request.args.get("second", ""))
    measure = query.focus if request.args.get("sort") else verdicts.measure_for(query.asked)
    on_two = [step for step in settling.active_steps(store) if step.request.runs]
    if on_two and not request.args:
        first, second = on_two[-1].request.runs
        names, measure = (first, second), on_two[-1].request.parsed_measure
    if len(set(names) & set(found.runs)) < 2:
        among, baseline = (
            (comparison.evaluation, comparison.baseline) if comparison else (found, None)
        )
        names = verdicts.leading_pair(among, measure, baseline)
    try:
        step = settling.find(store, VerdictRequest(names, str(measure)))
        report = verdicts.beside(found, names, measure, query.method, campaign, is_on("forecast"))
    except StorageError:
        raise
    except WorkbenchError:  # too few topics, or no mean over them, which the page says itself
        return None
    # A step serves the usual qrels, scored in the usual way.
    is_usual = query.choice == QrelsChoice(with_models=query.choice.with_models)
    is_usual &= query.method == scores.completed(store, Method())
    return Card(names, measure, report, is_usual, step if is_usual else None)


@blueprint.get("/leaderboard/forecast")
def leaderboard() -> str:
    store, asked = current_store(), forms.read(VerdictRequest, request.args)
    report = chart = None
    if runs.listing(store):
        report = _forecast(store, VerdictRequest((), asked.measure))
        ranges = [Range(str(run), *map(float, figures)) for run, _, *figures, _ in report.rows]  # type: ignore[arg-type]
        chart = range_chart("Forecast scores", ranges, Axis(asked.measure))
    return render_template(
        "scores/forecast.html",
        asked=asked,
        report=report,
        chart=chart,
        step=settling.find(store, asked),
    )


@blueprint.post("/verdict/judge")
def judge() -> ResponseReturnValue:
    names = tuple(request.form.getlist("run"))
    asked = forms.read(VerdictRequest, request.form, runs=names, judge=True)
    step = settling.start(current_store(), asked)
    if names and step and step.progress == SettlingState.JUDGING:
        return redirect(url_for("desk.page"), 303)
    return forms.done(step.message if step else Message("It is settled already."), _page_of(asked))


@blueprint.get("/verdict/progress")
def progress() -> str:
    """A line for the coordinator's own desk. It does not say which way the verdict leans."""
    steps = settling.active_steps(current_store())
    step = next((one for one in steps if one.id == request.args.get("step", type=int)), None)
    return render_template("scores/progress.html", step=step, url=step and _page_of(step.request))


@blueprint.app_template_global()
def step_under_way() -> SettlingStep | None:
    steps = reversed(settling.active_steps(current_store()))
    return next((step for step in steps if step.progress == SettlingState.JUDGING), None)


def _forecast(store: Store, request: VerdictRequest) -> LeaderboardReport:
    """A fit to every run takes seconds, so its report is kept until anything changes."""

    def compute() -> _Report:
        report = verdicts.of_campaign(CampaignSource(store), request).leaderboard()
        notes = [str(worded(note)) for note in report.notes]
        return _Report(list(report.columns), list(map(list, report.rows)), notes)

    with store.snapshot():
        key, version = ("forecast", request.measure), (fingerprint(store), documents.count(store))
        return LeaderboardReport(*store.cache.stored(key, version, _Report, compute))


def _page_of(asked: VerdictRequest) -> str:
    if not asked.runs:
        return url_for("verdicts.leaderboard", measure=asked.measure)
    first, second = asked.runs
    return url_for(
        "scores.compare", run=asked.runs, first=first, second=second, measure=asked.measure
    )
