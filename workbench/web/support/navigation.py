"""The tabs that each role has, the views of each tab, and which of them a request belongs to."""

from typing import NamedTuple

from flask import Flask, request, url_for

from workbench.campaign.contents.people import Role
from workbench.campaign.status.features import Feature
from workbench.messages import Message
from workbench.web.support.connections import current_store


class View(NamedTuple):
    name: str
    endpoint: str
    needs: Feature | None = None  # until the campaign uses it, the view is folded under "More"


class Tab(NamedTuple):
    name: str
    views: list[View]  # the tab opens the first


def _alone(view: View) -> Tab:
    return Tab(view.name, [view])


_JUDGING = [
    View(Message("Judge"), "desk.page"),
    View(Message("My judgments"), "desk.own_judgments"),
    View(Message("Guide"), "guide.page"),
]
_TABS = {
    Role.COORDINATOR: [
        _alone(View(Message("Overview"), "overview.home")),
        Tab(
            Message("Data"),
            [
                View(Message("Runs"), "runs.page"),
                View(Message("Topics"), "topics.page"),
                View(Message("Upload"), "uploads.page"),
                View(Message("Search"), "search.page"),
            ],
        ),
        _alone(View(Message("Pool"), "pool.page")),
        Tab(Message("Judge"), _JUDGING),
        Tab(
            Message("Assessors"),
            [
                View(Message("People"), "people.page"),
                View(Message("Disputes"), "disputes.page", Feature.DISPUTES),
                View(Message("Agreement"), "agreement.page", Feature.AGREEMENT),
                View(Message("Notes"), "notes.page", Feature.NOTES),
                View(Message("Practice"), "practice.page", Feature.PRACTICE),
                View(Message("Near-copies"), "disputes.near_copies", Feature.NEAR_COPIES),
                View(Message("Models"), "models.page", Feature.MODELS),
            ],
        ),
        Tab(
            Message("Results"),
            [
                View(Message("Leaderboard"), "scores.leaderboard"),
                View(Message("Compare"), "scores.compare"),
                View(Message("Audit"), "audit.page"),
            ],
        ),
        _alone(View(Message("Releases"), "releases.page")),
        _alone(View(Message("Settings"), "settings.page")),
    ],
    Role.ASSESSOR: [_alone(view) for view in _JUDGING],
    Role.TEAM: [_alone(View(Message("Our runs"), "teams.page"))],
}


def install(app: Flask) -> None:
    app.add_template_global(lambda feature: Feature[feature].is_used(current_store()), "uses")


class Navigation:
    def __init__(self, role: Role) -> None:
        self.tabs = _TABS[role]
        self.view = _current_view([view for tab in self.tabs for view in tab.views])
        self.tab = next((tab for tab in self.tabs if self.view in tab.views), None)

    def row(self) -> tuple[list[View], list[View]]:
        """The current tab's views that apply to the campaign, and the rest."""
        views = self.tab.views if self.tab and len(self.tab.views) > 1 else []
        unused = [
            view
            for view in views
            if view != self.view and view.needs and not view.needs.is_used(current_store())
        ]
        return [view for view in views if view not in unused], unused


def _current_view(views: list[View]) -> View | None:
    """A page that is no view belongs to one of its blueprint, or else to the one above it."""
    same = [view for view in views if view.endpoint == request.endpoint]
    related = [view for view in views if view.endpoint.startswith(f"{request.blueprint}.")]
    address = request.script_root + request.path
    above = (view for view in views if address.startswith(f"{url_for(view.endpoint)}/"))
    return next(iter(same or related or above), None)
