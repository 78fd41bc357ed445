"""Starting long work from a page."""

from flask import redirect, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.ingest import jobs
from workbench.web.support.connections import current_store


def start_job(name: str, work: jobs.Work, origin: str) -> ResponseReturnValue:
    """For a view to return. `work` runs outside the request; `origin` is the URL to go back to."""
    job_id = jobs.start(current_store(), name, work, origin)
    return redirect(url_for("jobs.page", job=job_id), 303)
