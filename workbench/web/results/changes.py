"""What changed between runs: a measure over their dates, and two rankings side by side."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from flask import render_template, request

from workbench.campaign.contents import topics
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.results import scores
from workbench.charts.axes import Axis
from workbench.charts.lines import Line, line_chart
from workbench.messages import Message
from workbench.scoring.plots import gains_first
from workbench.web.results.score_figures import topic_figures
from workbench.web.results.score_query import ScoreQuery
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("changes", __name__)

_RANKS_ON_A_PAGE = 20


@blueprint.get("/compare/rankings")
def side_by_side() -> str:
    query, store = ScoreQuery.read(to_compare=True), current_store()
    found, topic_id = query.evaluation, request.args.get("topic_id", "")
    both = [found.select([request.args.get(side, "")]) for side in ("first", "second")]
    index, scale = query.in_topic(topic_id)
    rankings = [
        scores.Ranking(store, query.choice, query.method, one.runs[0], topic_id) for one in both
    ]
    longest = max(len(ranking.doc_ids) for ranking in rankings)
    page = paginate(range(1, longest + 1), size=_RANKS_ON_A_PAGE)
    first, second = (one.values(query.focus)[0] for one in both)
    order = [found.topics[topic] for topic in gains_first(first - second)]
    return render_template(
        "scores/side_by_side.html",
        query=query,
        found=found,
        topic=topics.get(store, topic_id),
        names=[one.runs[0] for one in both],
        figures=[topic_figures(one, query.focus, [index])[0] for one in both],
        results=[ranking.results(page.rows) for ranking in rankings],
        ranks=[{id: rank for rank, id in enumerate(one.doc_ids, 1)} for one in rankings],
        page=page,
        order=order,
        place=order.index(topic_id),
        scale=scale,
    )


def over_time(query: ScoreQuery, stored: Sequence[StoredRun]) -> str:
    """A chart with a line for each team that has several runs, and one for all the other runs."""
    stored = sorted(stored, key=lambda run: (run.added_at, run.id))
    found, measure = query.evaluation.select(run.name for run in stored), query.focus
    sizes, means = Counter(run.team for run in stored), found.means(measure).tolist()
    places = defaultdict(list)
    for place, run in enumerate(stored):
        places[run.team if sizes[run.team] > 1 else None].append(place)
    title = found.label(measure)
    others = Message("other runs") if len(places) > 1 else title
    lines = [Line(team or others, at, [means[one] for one in at]) for team, at in places.items()]
    dates = [time.strftime("%Y-%m-%d", time.gmtime(run.added_at)) for run in stored]
    x = Axis(Message("Runs, in the order added"), -0.5, len(stored) - 0.5, whole=True, names=dates)
    y = Axis(title, percent=measure.definition.unit == "percent")
    return line_chart(Message("{measure} over time", measure=title), lines, x, y, worded)
