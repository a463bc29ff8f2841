"""The page on which the chair merges the readers' concerns into one message."""

from datetime import timedelta
from textwrap import shorten
from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import SelectField
from wtforms.fields import SelectChoice

from app.models.review.cycles import CycleState
from app.models.review.panel import Concern
from app.web.core.facts import panel_facts, proposal_facts
from app.web.core.fields import DayField, TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.validation import today_in
from app.workflow.review.panel.feedback import ask_for_revision, concerns_to_carry
from app.workflow.review.panel.merging import merge, merged_before
from app.workflow.review.panel.packets import panel_work
from app.workflow.review.panel.requirements import evidence_asked

_USUAL_TIME_TO_REVISE = timedelta(days=14)
# A concern's fate is one of these, or else the id of the concern that it is merged into.
_CARRY, _SET_ASIDE = "carry", "set_aside"


class FeedbackForm(PageForm):
    message = TextField(
        "Your message",
        [needed("Write a message.")],
        description="It opens the feedback, and the points follow it.",
        readers="the team",
    )
    due_on = DayField("The revision is due on", [needed()])


def _fields_for(concern: Concern, concerns: list[Concern]) -> dict[str, Any]:
    others = [
        SelectChoice(
            str(other.id),
            f"Merge it into concern {position}: {shorten(other.text, 50, placeholder='…')}",
        )
        for position, other in enumerate(concerns, start=1)
        if other is not concern
    ]
    return {
        f"fate_{concern.id}": SelectField(
            "What becomes of it",
            [needed("This concern was raised after you opened the page. Look it over.")],
            choices=[
                SelectChoice(_CARRY, "Put it to the team"),
                *others,
                SelectChoice(_SET_ASIDE, "Set it aside"),
            ],
            default=str(merged_before(concerns).get(concern.id, _CARRY)),
        ),
        f"text_{concern.id}": TextField(
            "As the team will read it",
            description="Cover any concern that you merge into this one." if others else "",
            # The earlier wording may have been chosen to hide whose concern it is.
            default=(concern.point or concern).text,
        ),
        f"reason_{concern.id}": TextField(
            "Your reason for setting it aside", readers="the readers and the officer"
        ),
    }


@blueprint.route("/feedback/new", methods=BOTH)
def write_feedback(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = current_cycle(access)
    concerns = concerns_to_carry(cycle)
    fields = {name: each for one in concerns for name, each in _fields_for(one, concerns).items()}
    due_on = today_in(access.proposal.round) + _USUAL_TIME_TO_REVISE
    form = with_fields(FeedbackForm, fields)(due_on=due_on)

    def action() -> str:
        fates = {concern.id: form[f"fate_{concern.id}"].data for concern in concerns}

        def typed(name: str, fate: str) -> dict[int, str]:
            return {id_: form[f"{name}_{id_}"].data for id_ in fates if fates[id_] == fate}

        merged_into = {id_: int(fate) for id_, fate in fates.items() if fate.isdigit()}
        points = merge(typed("text", _CARRY), merged_into)
        set_aside = typed("reason", _SET_ASIDE)
        ask_for_revision(actor(), number, form.message.data, points, form.due_on.data, set_aside)
        return url_for(".feedback", number=number)

    def shown() -> Facts:
        return proposal_facts(access) | panel_facts(panel_work(access, cycle))

    if response := submit(form, action, shown=shown, done="The feedback is with the team."):
        return response
    if not form.errors:
        transitions.cycle_in(access, CycleState.IN_REVIEW)
    return render_proposal(
        access,
        "review/panel/write_feedback.html",
        form=form,
        concerns=concerns,
        work=panel_work(access, cycle),
        asked=evidence_asked(access),
    )
