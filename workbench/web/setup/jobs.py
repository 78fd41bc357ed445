"""The page on which long work shows its progress, and then its report."""

from collections.abc import Callable

from flask import jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.ingest import jobs
from workbench.campaign.state.store import Store
from workbench.tracking import Listener, reporting_to
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("jobs", __name__)


def start_job(name: str, work: Callable[[Store], list[str]], origin: str) -> ResponseReturnValue:
    """For a view to return. `work` runs outside the request; `origin` is the URL to go back to."""

    def tracked_work(store: Store, on_progress: Listener) -> list[str]:
        with reporting_to(on_progress):
            return work(store)

    job_id = jobs.start(current_store(), name, tracked_work, origin)
    return redirect(url_for("jobs.page", job=job_id), 303)


@blueprint.get("/job")
def page() -> ResponseReturnValue:
    return render_template("jobs/page.html", job=_asked_for())


@blueprint.get("/api/job")
def state() -> ResponseReturnValue:
    job = _asked_for()
    return jsonify(state=job.state, share_done=job.share_done, report=list(map(worded, job.report)))


def _asked_for() -> jobs.Job:
    return jobs.get(current_store(), request.args.get("job", ""))
