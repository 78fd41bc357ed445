"""The leaderboard, curves, comparisons and each run's own pages."""

from dataclasses import replace
from typing import Any

import numpy as np
from flask import Response, render_template, request

from workbench.agreement.rules import RULES
from workbench.campaign.contents import people, runs, topics
from workbench.campaign.contents.people import Role
from workbench.campaign.export import exports
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results import scores
from workbench.errors import NotFoundError
from workbench.messages import quoted
from workbench.records import Topic
from workbench.scoring import plots
from workbench.scoring.comparison import TESTS, Comparison
from workbench.scoring.measures import Measure
from workbench.scoring.registry import DEFINITIONS
from workbench.scoring.score_tables import lazy_score_rows
from workbench.tables import in_pieces
from workbench.usecases.compare_request import CompareRequest
from workbench.web.results import verdicts
from workbench.web.results.score_figures import mean_figures, topic_figures, written
from workbench.web.results.score_query import ScoreQuery, is_on
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import pieces_download, text_download
from workbench.web.support.paging import paginate

blueprint = CoordinatorPages("scores", __name__)
blueprint.add_app_template_filter(written)

_RUNS_UNLESS_CHOSEN = 5


@blueprint.get("/leaderboard")
def leaderboard() -> str:
    query = ScoreQuery.read()
    found, order = query.evaluation, query.evaluation.best_first(query.focus)
    stored = scores.scored_runs(current_store(), query.choice)
    released = {run.id for run in runs.listing(current_store(), release=query.choice.release)}
    worst_first = request.args.get("order") == "ascending"
    return _page(
        "leaderboard",
        query,
        order=order[::-1] if worst_first else order,
        worst_first=worst_first,
        places=found.places(query.focus),
        columns=[mean_figures(found, measure) for measure in query.measures],
        teams={run.name: run.team for run in stored},
        later={run.name for run in stored if run.id not in released},
    )


@blueprint.get("/leaderboard/run")
def run() -> str:
    query, name = ScoreQuery.read(), request.args.get("run", "")
    found = scores.require_scores(query.evaluation)
    index, alone = found.index(name), found.select([name])
    values = found.values(query.focus)
    median = np.median(values, axis=0)
    page = paginate(np.argsort(median - values[index], kind="stable").tolist())
    return _page(
        "run",
        query,
        run=name,
        topic_notes=alone.topic_notes(),
        means=[mean_figures(alone, measure)[0] for measure in query.measures],
        place=found.places(query.focus)[index],
        columns=[topic_figures(alone, measure, page.rows) for measure in query.measures],
        median=median[page.rows].tolist(),
        best=values[:, page.rows].max(axis=0).tolist(),
        chart=plots.difference_chart(found, query.focus, name, "the median", median),
        page=page,
        topics=[_topic(found.topics[topic]) for topic in page.rows],
    )


@blueprint.get("/leaderboard/ranking")
def ranking() -> str:
    query, store = ScoreQuery.read(), current_store()
    name, topic_id = request.args.get("run", ""), request.args.get("topic_id", "")
    alone = query.evaluation.select([name])
    if topic_id not in alone.topics:
        raise NotFoundError("the topic {id} is not scored; choose another", id=quoted(topic_id))
    index, scale = alone.topics.index(topic_id), resolve.scale_of(store, query.choice)
    ranked = scores.Ranking(store, query.choice, query.method, name, topic_id)
    page = paginate(range(1, len(ranked.doc_ids) + 1), size=50)
    return _page(
        "ranking",
        query,
        run=name,
        topic=_topic(topic_id),
        figures=[topic_figures(alone, measure, [index])[0] for measure in query.measures],
        results=ranked.results(page.rows),
        page=page,
        scale=replace(scale, relevant_from=min(alone.relevant_from, max(scale.values))),
    )


@blueprint.get("/curves")
def curves() -> str:
    query = ScoreQuery.read()
    if not query.has_scores:
        return _page("curves", query)
    chosen = query.chosen(_RUNS_UNLESS_CHOSEN)
    return _page("curves", query, chosen=chosen.runs, curves=plots.curves(chosen))


@blueprint.get("/compare")
def compare() -> str:
    query, testing = ScoreQuery.read(to_compare=True), forms.read(CompareRequest, request.args)
    if len(query.evaluation.runs) < 2 or len(query.evaluation.topics) < 2:
        return _page("compare", query, comparison=None, verdict=verdicts.card(query))
    # Only a mean over topics can be tested. The page names the measures that cannot.
    untested = [one for one in query.measures if one.definition.summary != "mean"]
    controls = {"tests": TESTS, "testing": testing, "untested": untested}
    if query.focus in untested:
        chosen = query.chosen(_RUNS_UNLESS_CHOSEN).runs
        return _page("compare", query, comparison=None, verdict=None, chosen=chosen, **controls)
    comparison = _comparison(query, testing, [query.focus])
    page = paginate(comparison.differences, size=50)
    pair = request.args.get("first"), request.args.get("second")
    unlike = (row for row in page.rows if row.wins or row.losses)  # a tie has nothing to chart
    charted = next((row for row in page.rows if row[:2] == pair), next(unlike, page.rows[0]))
    return _page(
        "compare",
        query,
        comparison=comparison,
        page=page,
        charted=charted,
        verdict=verdicts.card(query, comparison),
        chosen=comparison.evaluation.runs,
        **controls,
    )


@blueprint.get("/leaderboard/scores.csv")
def scores_file() -> Response:
    query = ScoreQuery.read()
    return _download(query, "csv")


@blueprint.get("/curves/curves.svg")
def curves_file() -> Response:
    query = ScoreQuery.read()
    drawn = plots.curves_file(query.chosen(_RUNS_UNLESS_CHOSEN), query.focus)
    return text_download(query.file_name("curves", "svg"), drawn)


@blueprint.get("/compare/comparison.tex")
def comparison_file() -> Response:
    query, testing = ScoreQuery.read(to_compare=True), forms.read(CompareRequest, request.args)
    latex = _comparison(query, testing, query.measures).latex(testing.test, testing.alpha)
    return text_download(query.file_name("comparison", "tex"), latex)


@blueprint.get("/api/scores")
def scores_json() -> Response:
    query = ScoreQuery.read(measures_in="m")
    return _download(query, "json")


def _download(query: ScoreQuery, file_format: str) -> Response:
    switches = {name: is_on(name) for name in ("per_topic", "intervals")}
    columns, rows = lazy_score_rows(query.chosen(), query.measures, **switches)
    pieces = in_pieces(columns, rows, exports.TABLE_FORMATS[file_format])
    return pieces_download(query.file_name("scores", file_format), pieces)


def _comparison(query: ScoreQuery, testing: CompareRequest, measures: list[Measure]) -> Comparison:
    names = [*query.chosen(_RUNS_UNLESS_CHOSEN).runs, *filter(None, [testing.baseline])]
    if len(set(names)) == 1:
        # One run alone is set against the best of the others.
        found = query.evaluation
        names += [found.runs[run] for run in found.best_first(query.focus)[:2]]
        names = list(dict.fromkeys(names))[:2]
    return testing.compare(query.evaluation.select(names), measures)


def _topic(topic_id: str) -> Topic:
    """A consensus may have topics that the campaign lacks."""
    try:
        return topics.get(current_store(), topic_id)
    except NotFoundError:
        return Topic(topic_id, "")


def _page(name: str, query: ScoreQuery, **context: Any) -> str:
    assessors = [
        person.name
        for person in people.everyone(current_store())
        if person.role != Role.TEAM and not person.excluded
    ]
    return render_template(
        f"scores/{name}.html",
        query=query,
        found=query.evaluation,
        rules=RULES,
        releases=releases.names(current_store()),
        assessors={resolve.ASSESSOR_RULE + name: name for name in assessors},
        definitions=DEFINITIONS.values(),
        **context,
    )
