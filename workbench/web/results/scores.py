"""The leaderboard with its charts, comparisons and each run's own pages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from flask import Response, render_template, request

from workbench.answers import comparisons
from workbench.answers import scores as score_answers
from workbench.answers.brief import MOST_ROWS, p_value
from workbench.campaign.contents import runs, topics
from workbench.campaign.export import exports
from workbench.campaign.results import scores
from workbench.errors import NotFoundError
from workbench.messages import Message
from workbench.records import Topic
from workbench.scoring import plots, score_tables
from workbench.scoring.comparison import TESTS, CompareRequest, Comparison, Difference, compare_runs
from workbench.scoring.measures import Measure
from workbench.scoring.registry import DEFINITIONS
from workbench.web.results import verdicts
from workbench.web.results.changes import over_time
from workbench.web.results.links import rankings_of, results_url
from workbench.web.results.score_figures import mean_figures, topic_figures, written
from workbench.web.results.score_query import ScoreQuery, is_on, qrels_on_offer
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import table_download, text_download
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("scores", __name__)
blueprint.add_app_template_filter(written)
blueprint.add_app_template_filter(p_value)
blueprint.add_app_template_filter(comparisons.finding)
blueprint.add_app_template_global(results_url)
blueprint.add_app_template_global(qrels_on_offer)

_RUNS_UNLESS_CHOSEN = 5
_TOPICS_NAMED = 3  # on each side of a comparison


@blueprint.get("/leaderboard")
def leaderboard() -> str:
    query = ScoreQuery.read().in_brief()
    if not query.has_scores:
        return _page("leaderboard", query)
    found, shown = query.evaluation, request.args.get("show")
    stored = {run.name: run for run in scores.scored_runs(current_store(), query.choice)}
    order = found.best_first(query.focus)[:: -1 if request.args.get("order") == "reverse" else 1]
    return _page(
        "leaderboard",
        query,
        answer=score_answers.sentence(found, [query.focus, *query.measures], written),
        page=paginate(
            order, MOST_ROWS, lambda run: [found.runs[run], stored[found.runs[run]].team]
        ),
        places=found.places(query.focus),
        columns={one: mean_figures(found, one, is_on("intervals")) for one in query.measures},
        stored=stored,
        released={run.id for run in runs.listing(current_store(), release=query.choice.release)},
        curves=shown == "curves" and plots.curves(found.select(query.ticked(_RUNS_UNLESS_CHOSEN))),
        over_time=shown == "time" and over_time(query, [stored[name] for name in found.runs]),
    )


@blueprint.get("/leaderboard/run")
def run() -> str:
    query, name = ScoreQuery.read().in_brief(), request.args.get("run", "")
    found = scores.require_scores(query.evaluation)
    index, alone = found.index(name), found.select([name])
    values = found.values(query.focus)
    median = np.median(values, axis=0)
    page = paginate(plots.gains_first(values[index] - median), size=50)
    return _page(
        "run",
        query,
        run=name,
        alone=alone,
        means=[mean_figures(alone, measure)[0] for measure in query.measures],
        place=found.places(query.focus)[index],
        columns=[topic_figures(alone, measure, page.rows) for measure in query.measures],
        median=median[page.rows].tolist(),
        best=values[:, page.rows].max(axis=0).tolist(),
        chart=plots.difference_chart(
            found, query.focus, name, Message("the median"), median, words=worded
        ),
        page=page,
        topics=[_topic(found.topics[topic]) for topic in page.rows],
    )


@blueprint.get("/leaderboard/ranking")
def ranking() -> str:
    query, store = ScoreQuery.read().in_brief(), current_store()
    name, topic_id = request.args.get("run", ""), request.args.get("topic_id", "")
    alone = query.evaluation.select([name])
    index, scale = query.in_topic(topic_id)
    ranked = scores.Ranking(store, query.choice, query.method, name, topic_id)
    page = paginate(range(1, len(ranked.doc_ids) + 1), size=50)
    return _page(
        "ranking",
        query,
        run=name,
        alone=alone,
        topic=_topic(topic_id),
        figures=[topic_figures(alone, measure, [index])[0] for measure in query.measures],
        results=ranked.results(page.rows),
        page=page,
        scale=scale,
    )


@blueprint.get("/compare")
def compare() -> str:
    query, testing = ScoreQuery.read(to_compare=True), forms.read(CompareRequest, request.args)
    if len(query.evaluation.runs) < 2:
        return _page("compare", query, pair=None, verdict=None, comparison=None)
    among = _compared(query, query.ticked(_RUNS_UNLESS_CHOSEN), testing.baseline)
    pair, focus = verdicts.subject(query, among, testing.baseline)
    query = query.by(focus)
    # Only a mean over topics can be tested. The page names the measures that cannot.
    tested = [one for one in query.measures if one.definition.summary == "mean"]
    context = {"pair": pair, "verdict": verdicts.card(query, pair), "tested": tested}
    if len(query.evaluation.topics) < 2 or focus not in tested:
        return _page("compare", query, comparison=None, **context)
    if testing.test == "t":  # the page shows one test, and the other is slow
        testing = replace(testing, permutations=1)
    comparison = compare_runs(
        query.evaluation.select(dict.fromkeys([*among, *pair])), tested, testing
    )
    faced = [one.seen_from(pair[0]) for one in comparison.differences]
    head_to_head = dict(zip(tested, (one for one in faced if one[:2] == pair), strict=True))
    return _page(
        "compare",
        query,
        comparison=comparison,
        testing=testing,
        answer=comparisons.sentence(head_to_head[focus], testing),
        how_tested=comparisons.how_tested(comparison, testing),
        head_to_head=head_to_head,
        page=paginate(_pairs(comparison, focus), MOST_ROWS),
        **_by_topic(query, *pair),
        **context,
    )


@blueprint.get("/leaderboard/leaderboard.csv")
def leaderboard_file() -> Response:
    """The table as the page shows it, with every run."""
    query = ScoreQuery.read().in_brief()
    found = scores.require_scores(query.evaluation)
    table = score_tables.leaderboard(found, query.measures, intervals=is_on("intervals"))
    places = dict(zip(found.runs, found.places(query.focus), strict=True))
    table = replace(table, rows=sorted(table.rows, key=lambda row: places[str(row[0])]))
    return text_download(query.file_name("leaderboard", "csv"), exports.table_file(table, "csv"))


@blueprint.get("/leaderboard/scores.csv")
def scores_file() -> Response:
    return _download(ScoreQuery.read(for_page=False), "csv")


@blueprint.get("/curves/curves.svg")
def curves_file() -> Response:
    query = ScoreQuery.read(for_page=False)
    drawn = plots.curves_file(query.chosen(_RUNS_UNLESS_CHOSEN), query.focus)
    return text_download(query.file_name("curves", "svg"), drawn)


@blueprint.get("/compare/comparison.tex")
def comparison_file() -> Response:
    query = ScoreQuery.read(to_compare=True, for_page=False)
    testing = forms.read(CompareRequest, request.args)
    among = _compared(query, query.chosen(_RUNS_UNLESS_CHOSEN).runs, testing.baseline)
    compared = query.evaluation.select(among)
    latex = compare_runs(compared, query.measures, testing).latex(testing.test, testing.alpha)
    return text_download(query.file_name("comparison", "tex"), latex)


@blueprint.get("/api/scores")
def scores_json() -> Response:
    return _download(ScoreQuery.read(measures_in="m", for_page=False), "json")


def _download(query: ScoreQuery, file_format: str) -> Response:
    switches = {name: is_on(name) for name in ("per_topic", "intervals")}
    columns, rows = score_tables.score_rows(query.chosen(), query.measures, **switches)
    return table_download(query.file_name("scores", file_format), columns, rows)


def _compared(query: ScoreQuery, chosen: Sequence[str], baseline: str | None) -> list[str]:
    """One run alone is set against the best of the others."""
    found = query.evaluation
    names = dict.fromkeys([*chosen, *filter(None, [baseline])])
    best = dict.fromkeys(found.runs[run] for run in found.best_first(query.focus))
    return list(names | best)[: max(len(names), 2)]


def _pairs(comparison: Comparison, measure: Measure) -> list[Difference]:
    """Those of the best run come first."""
    label = comparison.evaluation.label(measure)
    found = [one for one in comparison.differences if one.measure == label]
    if comparison.baseline is None:
        found = [one.seen_from(one.against if one.difference < 0 else one.run) for one in found]
    return sorted(found, key=lambda one: (-one.mean, -one.mean_against))


def _by_topic(query: ScoreQuery, first: str, second: str) -> dict[str, Any]:
    """The chart of the differences, and the topics at its two ends."""
    both, link = (
        query.evaluation.select([first, second]),
        rankings_of(first, second, str(query.focus)),
    )
    ours, theirs = (both.values(query.focus)[both.index(run)] for run in (first, second))
    gaps = ours - theirs
    order = plots.gains_first(gaps)
    ends = {
        first: [topic for topic in order[:_TOPICS_NAMED] if gaps[topic] > 0],
        second: [topic for topic in order[::-1][:_TOPICS_NAMED] if gaps[topic] < 0],
    }
    return {
        "chart": plots.difference_chart(both, query.focus, first, second, theirs, link, worded),
        "rankings_of": link,
        "strongest": {run: [_topic(both.topics[one]) for one in end] for run, end in ends.items()},
    }


def _topic(topic_id: str) -> Topic:
    """A consensus may have topics that the campaign lacks."""
    try:
        return topics.get(current_store(), topic_id)
    except NotFoundError:
        return Topic(topic_id, "")


def _page(name: str, query: ScoreQuery, **context: Any) -> str:
    return render_template(
        f"scores/{name}.html",
        query=query,
        found=query.evaluation,
        tests=TESTS,
        definitions=DEFINITIONS.values(),
        **context,
    )
