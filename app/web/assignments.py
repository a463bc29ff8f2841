"""Assigning by hand, for merit review and for the panel."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from app.models.assignments import Duty
from app.web.common.forms import act
from app.web.common.guard import actor
from app.web.common.rendering import place_url
from app.workflow import assignments
from app.workflow.places import Place

blueprint = Blueprint("assignments", __name__)

_RULE = "/proposals/<int:number>/assignments/<any(merit_reviewer, reader):duty>"
_PLACES = {Duty.MERIT_REVIEWER: Place.MERIT, Duty.READER: Place.READERS}


@blueprint.post(_RULE)
def assign(number: int, duty: str) -> ResponseReturnValue:
    def action() -> str:
        assignments.assign(actor(), number, Duty(duty), request.form.get("user_id", 0, type=int))
        return place_url(_PLACES[Duty(duty)], number)

    return act(action)


@blueprint.post(f"{_RULE}/<int:user_id>/end")
def end(number: int, duty: str, user_id: int) -> ResponseReturnValue:
    def action() -> str:
        assignments.end_assignment(actor(), number, Duty(duty), user_id)
        return place_url(_PLACES[Duty(duty)], number)

    return act(action, done="The assignment has ended. Anything that they filed still counts.")
