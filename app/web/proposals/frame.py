"""What every page of a proposal shares: its header, and the links in its checklists."""

from dataclasses import dataclass

from flask import request

from app.web.proposals.offers import Offer, offers_for
from app.web.proposals.routes import blueprint
from app.web.proposals.tabs import tabs_for
from app.workflow.core.access import Access
from app.workflow.core.pages import Page
from app.workflow.inbox.tasks import Task, tasks_on
from app.workflow.review.checklists import can_mend
from app.workflow.review.progress import Milestone, Status, progress_of
from app.workflow.staffing.waiting import Party, waits_for

blueprint.add_app_template_global(can_mend)
blueprint.add_app_template_global(tabs_for)

_ALSO_OFFERED_ON: dict[str, str] = {Page.MEETING: "meetings.item", Page.RULINGS: Page.PANEL}


@dataclass(frozen=True)
class Header:
    progress: list[Milestone]
    tasks: list[Task]
    waits_for: Party | None
    offers: dict[str, list[Offer]]

    @property
    def is_under_way(self) -> bool:
        return any(each.status == Status.CURRENT for each in self.progress)

    @property
    def leading(self) -> Task | None:
        """The first task, unless this page offers it already."""
        if not self.tasks:
            return None
        page = str(self.tasks[0].page).partition("#")[0]
        is_offered = request.endpoint in (page, _ALSO_OFFERED_ON.get(page))
        return None if is_offered else self.tasks[0]


@blueprint.app_template_global()
def header_for(access: Access) -> Header:
    tasks = tasks_on(access)
    party = None if tasks else waits_for(access)
    return Header(progress_of(access), tasks, party, offers_for(access))
