"""The Estimates page: what the random sample says of precision and recall."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.analysis.estimates import Estimate, Estimates
from workbench.campaign.qrels import releases
from workbench.charts.axes import Axis
from workbench.charts.ranges import Range, range_chart
from workbench.errors import NotFoundError, StorageError, WorkbenchError
from workbench.usecases.campaign_source import CampaignSource
from workbench.usecases.requests import EstimateRequest
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("estimates", __name__)

_MOST_CHARTED = 20


@blueprint.get("/estimates")
def page() -> ResponseReturnValue:
    asked = forms.read(EstimateRequest, request.args)
    choice = QrelsChoice(release=request.args.get("release") or None)
    try:
        found = CampaignSource(current_store(), choice).estimates(asked)
    except StorageError:
        raise
    except WorkbenchError as refusal:
        is_drawn = bool(choice.release) or not isinstance(refusal, NotFoundError)
        return render_template(
            "estimates/empty.html", cause=worded(refusal).splitlines(), is_drawn=is_drawn
        )
    shown = found.cutoffs[-1]
    inside = [index for index in range(len(found.runs)) if not shown.outside[index]]
    order = sorted(inside, key=lambda index: -shown.recall.value[index])
    charts = {
        name: _chart(f"{name} at {shown.cutoff}", found, estimate, order[:_MOST_CHARTED])
        for name, estimate in (("Recall", shown.recall), ("Precision", shown.precision))
    }
    return render_template(
        "estimates/page.html",
        found=found,
        asked=asked,
        releases=[one.name for one in releases.listing(current_store())],
        shown=shown,
        order=order,
        page=paginate(order, texts=lambda index: [found.runs[index]]),
        charts=charts,
        most_charted=_MOST_CHARTED,
    )


def _chart(title: str, found: Estimates, estimate: Estimate, order: list[int]) -> str:
    ranges = [Range(found.runs[index], *estimate.at(index)) for index in order]
    return range_chart(title, ranges, Axis(title, percent=True))
