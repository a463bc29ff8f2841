"""A proposal's conflicts, for those who oversee it."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from wtforms import SelectField
from wtforms.fields import SelectChoice

from app.models.staffing import Duty
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, PageForm, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core.access import Right, authorize
from app.workflow.staffing import conflict_reports, conflicts, stand_ins
from app.workflow.staffing.assignments import assignments_of

blueprint = Blueprint("conflicts", __name__)


class ConflictForm(PageForm):
    user_id = SelectField("Who", [needed("Choose a person.")])
    reason = TextField("Reason", [needed("Give a reason.")], readers="the officers and the chair")


@blueprint.route("/proposals/<int:number>/conflicts", methods=BOTH)
def index(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_GATE)
    proposal, form = access.proposal, ConflictForm()
    people = conflict_reports.people_involved(access)
    form.user_id.choices = [
        SelectChoice("", "Choose a person"),
        *(SelectChoice(str(each.id), each.name) for each in people if each.id != actor().id),
    ]

    def action() -> str:
        conflicts.declare_conflict(actor(), number, form.reason.data, int(form.user_id.data))
        name = next(each.name for each in people if str(each.id) == form.user_id.data)
        confirm(
            f"Record that {name} has a conflict with {proposal.reference}?",
            "They lose access to it for good, and anything that they judged in it stops counting.",
            "Record the conflict",
        )
        return url_for(".index", number=number)

    duties = (Duty.CHAIR, Duty.OFFICER) if access.can(Right.DECIDE) else ()
    done = "The conflict is recorded, and their access has ended."
    return submit(form, action, done=done) or render_proposal(
        access,
        "staffing/conflicts.html",
        form=form,
        can_record=access.can(Right.OVERSEE),
        sees_merit_work=access.can(Right.SEE_MERIT_WORK),
        reports=conflict_reports.conflict_reports(access),
        suspected=conflict_reports.suspected(access, people),
        stand_ins=assignments_of(proposal, Duty.CHAIR) + assignments_of(proposal, Duty.OFFICER),
        to_cover=[duty for duty in duties if stand_ins.can_be_stood_in_for(proposal, duty)],
    )
