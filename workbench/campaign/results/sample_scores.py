"""The campaign's random sample, for the measures that are inferred from one."""

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.analysis.estimates import JudgedSample
from workbench.campaign.results import estimates
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError


def finished_sample(store: Store, choice: QrelsChoice) -> JudgedSample | None:
    try:
        return estimates.latest_finished(store, choice)[0]
    except WorkbenchError:
        return None
