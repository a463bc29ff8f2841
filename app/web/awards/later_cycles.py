"""Opening an amendment, an appeal or a reopening."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from app.services.templating import day
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, PageForm, ReasonForm, ask
from app.web.core.guard import actor
from app.web.core.rendering import page_url
from app.workflow.awards import later_cycles
from app.workflow.awards.later_cycles import require_time_to_appeal
from app.workflow.core.access import Right, authorize
from app.workflow.core.pages import Page

blueprint = Blueprint("later_cycles", __name__, url_prefix="/proposals/<int:number>")

_READERS = "the panel and the officers"


class AmendmentForm(PageForm):
    reason = TextField("What has changed", [needed("Say what has changed.")], readers=_READERS)


class AppealForm(PageForm):
    reason = TextField(
        "What the review got wrong", [needed("Give your grounds.")], readers=_READERS
    )


@blueprint.route("/amend", methods=BOTH)
def amend(number: int) -> ResponseReturnValue:
    form = AmendmentForm()

    def action() -> str:
        later_cycles.request_amendment(actor(), number, form.reason.data)
        return page_url(Page.OVERVIEW, number)

    return ask(
        authorize(actor(), number, Right.LEAD),
        form,
        action,
        title="Ask for an amendment",
        explanation="Do this when your data, your model or its use changes. Say what has changed, "
        "then bring the proposal and its evidence up to date and send them to the panel. If the "
        "amendment is refused or withdrawn, your award stays as it is.",
        button="Start the amendment",
        done="The amendment is open. Update what has changed, then send it to the panel.",
    )


@blueprint.route("/appeal", methods=BOTH)
def appeal(number: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.LEAD), AppealForm()
    # Grounds that are sent too late are refused beside their text, which is then not lost.
    is_sent = request.method == "POST"
    until = "" if is_sent else f", until the end of {day(require_time_to_appeal(access))}"

    def action() -> str:
        later_cycles.appeal(actor(), number, form.reason.data)
        return page_url(Page.OVERVIEW, number)

    return ask(
        access,
        form,
        action,
        title="Appeal",
        explanation=f"You can appeal once{until}. Another chair and other readers will review the "
        "proposal afresh.",
        button="Appeal",
        done="The appeal is open. Make any changes, then send it to the panel.",
    )


@blueprint.route("/reopen", methods=BOTH)
def reopen(number: int) -> ResponseReturnValue:
    form = ReasonForm()

    def action() -> str:
        later_cycles.reopen(actor(), number, form.reason.data)
        return page_url(Page.OVERVIEW, number)

    return ask(
        authorize(actor(), number, Right.OVERSEE),
        form,
        action,
        title="Reopen the review",
        explanation="Do this after an incident, or when the go can no longer be relied on. Unpaid "
        "money is held at once, any open amendment stops, and the awarded revision goes back to "
        "the panel. A no-go revokes the award. The team reads your reason.",
        button="Reopen it",
        done="The review is reopened, and unpaid money is held.",
    )


@blueprint.route("/go-on", methods=BOTH)
def go_on(number: int) -> ResponseReturnValue:
    def action() -> str:
        later_cycles.go_on_without_team(actor(), number)
        return page_url(Page.OVERVIEW, number)

    return ask(
        authorize(actor(), number, Right.OVERSEE),
        PageForm(),
        action,
        title="Go on without the team's revision",
        explanation="The team's date has passed. The panel will judge the revision that it has.",
        button="Go on",
        done="It is back with the panel.",
    )
