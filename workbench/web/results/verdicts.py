"""Verdicts on the Compare page, the forecast leaderboard, and judging until they are settled."""

from typing import NamedTuple

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.answers import forecasts
from workbench.answers.brief import MOST_ROWS
from workbench.campaign.contents import runs
from workbench.campaign.pool import settling
from workbench.campaign.pool.settling import SettlingState, SettlingStep
from workbench.campaign.results import fitted, scores
from workbench.charts.axes import Axis
from workbench.charts.ranges import Range, range_chart
from workbench.errors import StorageError, WorkbenchError
from workbench.forecasting.reports import DEFAULT_MEASURE, VerdictReport, VerdictRequest
from workbench.messages import Message
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.usecases import verdicts
from workbench.usecases.campaign_source import CampaignSource
from workbench.web.results.score_query import ScoreQuery, is_on, ranking_measure
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("verdicts", __name__)


class Card(NamedTuple):
    """The verdict at the head of the Compare page."""

    report: VerdictReport | None  # None until a large forecast is asked for
    can_judge: bool
    step: SettlingStep | None


def subject(
    query: ScoreQuery, among: list[str], baseline: str | None
) -> tuple[tuple[str, str], Measure]:
    """The runs that the address names, or those last judged for, or else the leading two."""
    found, measure = query.evaluation, query.focus
    first, second = request.args.get("first", ""), baseline or request.args.get("second", "")
    on_two = [step for step in settling.active_steps(current_store()) if step.request.runs]
    if on_two and not request.args:
        (first, second), measure = on_two[-1].request.runs, on_two[-1].request.parsed_measure
    if len({first, second} & set(found.runs)) == 2:
        return (first, second), measure
    return verdicts.leading_pair(found.select(among), measure, baseline), measure


def card(query: ScoreQuery, names: tuple[str, str]) -> Card | None:
    found, measure, store = query.evaluation, query.focus, current_store()
    campaign = CampaignSource(store, query.choice)
    if found.is_estimate or not campaign.has_peoples_grades:
        return None
    if found.weights is not None:  # a forecast counts every topic alike
        return None
    try:
        step = settling.find(store, VerdictRequest(names, str(measure)))
        report = verdicts.beside(found, names, measure, query.method, campaign, is_on("forecast"))
    except StorageError:
        raise
    except WorkbenchError:  # too few topics, or no mean over them, which the page says itself
        if is_on("forecast"):
            raise
        return None
    # A step serves the usual qrels, scored in the usual way.
    is_usual = query.choice == QrelsChoice(with_models=query.choice.with_models)
    is_usual &= query.method == scores.completed(store, Method())
    return Card(report, is_usual, step if is_usual else None)


@blueprint.get("/leaderboard/forecast")
def leaderboard() -> str:
    store, asked = current_store(), VerdictRequest((), ranking_measure(DEFAULT_MEASURE))
    report = chart = answer = behind = None
    if runs.listing(store):
        report, behind = fitted.leaderboard(store, asked.parsed_measure, not is_on("current"))
        answer = forecasts.answer(report)
        ranges = [Range(str(run), *map(float, figures)) for run, _, *figures, _ in report.rows]  # type: ignore[arg-type]
        chart = range_chart(
            Message("Forecast scores"), ranges[:MOST_ROWS], Axis(asked.measure), worded
        )
    return render_template(
        "scores/forecast.html",
        asked=asked,
        report=report,
        behind=behind,
        answer=answer,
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


def _page_of(asked: VerdictRequest) -> str:
    if not asked.runs:
        return url_for("verdicts.leaderboard", sort=asked.measure)
    first, second = asked.runs
    return url_for("scores.compare", run=asked.runs, first=first, second=second, sort=asked.measure)
