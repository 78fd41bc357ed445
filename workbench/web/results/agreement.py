"""The pages on how well assessors agree, and whether it matters."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from workbench.agreement import figures
from workbench.agreement.coefficients import Undefined
from workbench.agreement.figures import Figures, Row
from workbench.answers.agreement import RARE, sentence, stability_sentence
from workbench.answers.brief import idle_columns
from workbench.campaign.contents import runs, topics
from workbench.campaign.results import agreement, stability
from workbench.campaign.results.agreement import AgreementRequest
from workbench.charts.axes import Axis
from workbench.charts.ranges import Range, range_chart
from workbench.messages import Message
from workbench.scoring.run_ranks import kendall_tau, ranks_by
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("agreement", __name__, url_prefix="/agreement")

_FIRST_ROWS = 10
_MOST_CHARTED = 20
# The column that orders each table at first; a minus sign puts the greatest first.
_USUAL_ORDER = {
    "topic": "alpha_ordinal",
    "assessor": "-judgments",
    "two-assessors": "-shared_pairs",
    "model": "-kappa",
}


@blueprint.get("")
def page() -> ResponseReturnValue:
    found = agreement.of(current_store())
    tables = {by: _brief(_ordered(found.by(by), order)) for by, order in _USUAL_ORDER.items()}
    return render_template(
        "agreement/page.html",
        answer=sentence(found.overall),
        overall=found.overall,
        tables=tables,
        orders=_USUAL_ORDER,
        most_rows=_FIRST_ROWS,
    )


@blueprint.get("/table")
def table() -> ResponseReturnValue:
    asked = forms.read(AgreementRequest, request.args)
    if asked.by is None or asked.by not in _USUAL_ORDER:
        abort(404)
    order = request.args.get("order", _USUAL_ORDER[asked.by])
    shown = _ordered(agreement.of(current_store()).by(asked.by, asked.other), order)
    return render_template(
        "agreement/table.html",
        by=asked.by,
        name=asked.other,
        order=order,
        table=shown,
        page=paginate(shown.rows, texts=_names),
    )


@blueprint.get("/confusion")
def confusion() -> ResponseReturnValue:
    store, asked = current_store(), forms.read(AgreementRequest, request.args)
    found = agreement.confusion(store, asked.confusion or abort(404), asked.other)
    return render_template(
        "agreement/confusion.html",
        first=asked.confusion,
        second=asked.other,
        graded=found,
        figures=figures.of_two(found, store.settings.scale.relevant_from),
    )


@blueprint.get("/ranks")
def ranks() -> ResponseReturnValue:
    store, asked = current_store(), forms.read(AgreementRequest, request.args, matters=True)
    agreed = agreement.of(store)
    if not runs.listing(store) or not agreed.shared.times.any():
        return render_template("agreement/ranks.html", found=None)
    found = stability.of(store, asked.measure)
    ranges = found.resampled.rank_ranges()
    without, others, tau = request.args.get("without"), {}, None
    if without:
        scores = stability.scores_without(store, found.measure, without)
        places = ranks_by(scores)
        others = {run: (int(places[at]), scores[at]) for at, run in enumerate(found.resampled.runs)}
        tau = kendall_tau(ranks_by(found.resampled.official), places)
    charted = ranges[:_MOST_CHARTED]
    worst = max(row.worst_rank for row in charted)
    title = Message("Rank by {measure}", measure=found.measure)
    chart = range_chart(
        Message("Each run's range of ranks"),
        [Range(row.run, row.rank, row.best_rank, row.worst_rank) for row in charted],
        Axis(title, low=0.5, high=worst + 0.5, whole=True),
        worded,
    )
    return render_template(
        "agreement/ranks.html",
        found=found,
        answer=stability_sentence(found.resampled.summary()),
        run_count=len(ranges),
        page=paginate(ranges, texts=lambda row: [row.run]),
        assessors=[row["assessor"] for row in agreed.by("assessor").rows if row["judgments"]],
        without=without,
        others=others,
        tau=tau,
        chart=chart,
        most_charted=_MOST_CHARTED,
    )


@blueprint.app_template_test()
def undefined_figure(cell: object) -> bool:
    return isinstance(cell, Undefined)


@blueprint.app_template_global()
def topic_title(topic_id: str) -> str:
    return topics.get(current_store(), topic_id).title


def _names(row: Row) -> list[str]:
    return [cell for cell in row.values() if isinstance(cell, str)]


def _brief(found: Figures) -> Figures:
    """Without the rare figures, and those that say nothing about the first rows."""
    rows = found.rows[:_FIRST_ROWS]
    cells: dict[str, list[Any]] = {
        name: [None if undefined_figure(row[name]) else row[name] for row in rows]
        for name in found.columns
    }
    unwanted = idle_columns(cells).union(RARE)
    return replace(found, columns=[name for name in found.columns if name not in unwanted])


def _ordered(found: Figures, order: str) -> Figures:
    """Undefined figures come last, whichever way the rest are ordered."""
    column = order.removeprefix("-")
    if column not in found.columns:
        abort(404)
    rows = [row for row in found.rows if not isinstance(row[column], Undefined)]
    rows.sort(key=itemgetter(column), reverse=column != order)
    undefined = [row for row in found.rows if isinstance(row[column], Undefined)]
    return replace(found, rows=rows + undefined)
