"""The earlier states of a draft, to which its team can go back."""

from flask import url_for
from flask.typing import ResponseReturnValue

from app.web.core.forms import BOTH, PageForm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.shown import changes_between
from app.web.proposals.routes import blueprint
from app.workflow.core.access import Right, authorize
from app.workflow.evidence import going_back


@blueprint.get("/proposals/<int:number>/earlier")
def earlier_states(number: int) -> str:
    access = authorize(actor(), number, Right.EDIT)
    parts = going_back.states_by_part(access)
    return render_proposal(access, "evidence/earlier_states.html", parts=parts)


@blueprint.route("/proposals/<int:number>/earlier/<int:draft_state_id>", methods=BOTH)
def go_back(number: int, draft_state_id: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.EDIT), PageForm()
    state = going_back.state_of(access, draft_state_id)

    def action() -> str:
        going_back.go_back(actor(), number, draft_state_id)
        return url_for(".earlier_states", number=number)

    done = "It is as it was then. What it replaced is the newest state below."
    if response := submit(
        form, action, shown=lambda: going_back.compare_with_now(access, state).now, done=done
    ):
        return response
    compared, name = going_back.compare_with_now(access, state), going_back.name_of(access, state)
    return render_proposal(
        access,
        "evidence/go_back.html",
        form=form,
        state=state,
        name=name,
        states=going_back.states_by_part(access)[name or ""],
        changes=changes_between(compared.now, compared.then),
    )
