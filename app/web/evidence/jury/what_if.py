"""The page on which anyone who reads a proposal tries other seats, or any text."""

from typing import Any

from flask import request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError
from app.evidence.jury import wording
from app.web.core.arguments import number_asked, revision_asked
from app.web.core.forms import act
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.evidence.jury.routes import blueprint
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.artifacts import can_raise_concerns
from app.workflow.evidence.jury.what_if import FittedJury, concern_about, fitted_jury
from app.workflow.review.panel.reviews import draft_concern

# The text travels in the page's address, so that the page can be attached to a concern.
MAX_TYPED_LENGTH = 2_000


@blueprint.get("/what-if")
def what_if(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.READ)
    jury = fitted_jury(access, artifact_id, revision_asked())
    text, wanted = (request.args.get(name, "").strip() for name in ("text", "find"))
    outcome: dict[str, Any] = {}
    problems = {}
    try:
        simulation = jury.simulation(_seats_asked(jury))
        outcome["sheets"] = simulation.sheets
        if simulation.jurors_differ:
            outcome["effect"] = simulation.effect()
            if simulation.sheets != jury.sheets:
                outcome["teams_effect"] = jury.teams_effect()
        if len(text) > MAX_TYPED_LENGTH:
            raise InputError(
                f"This has {len(text):,} characters. The limit is {MAX_TYPED_LENGTH:,}.",
                field="text",
            )
        if text:
            outcome["verdict"] = jury.verdict_on_text(simulation, text)
        elif item := number_asked("item"):
            outcome["verdict"] = simulation.verdict_on_item(item)
    except InputError as error:
        problems[error.field] = str(error)
    page = render_proposal(
        access,
        "evidence/jury/what_if.html",
        jury=jury,
        wording=wording,
        where=_where(number, jury),
        typed_seats=_typed_seats(jury),
        text=text,
        wanted=wanted,
        found=jury.find_items(wanted) if wanted else None,
        problems=problems,
        can_attach=can_raise_concerns(access, jury.shown.revision),
        **outcome,
    )
    return page, 422 if problems else 200


@blueprint.post("/attach")
def attach(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.REVIEW)
    jury = fitted_jury(access, artifact_id, revision_asked())
    seats = _seats_asked(jury)
    heard: dict[str, Any] = {"item": number_asked("item"), "text": request.args.get("text") or None}
    url = url_for(".what_if", **_where(number, jury), seats=seats, **heard)
    concern = concern_about(access, jury, seats, url)

    def action() -> str:
        draft_concern(actor(), number, concern)
        return url_for("panel.review", number=number)

    return act(action, done="That jury is attached to a new concern. Put it in your own words.")


def _where(number: int, jury: FittedJury) -> dict[str, Any]:
    revision = jury.shown.revision and jury.shown.revision.number
    return {"number": number, "artifact_id": jury.shown.entry.artifact_id, "revision": revision}


def _typed_seats(jury: FittedJury) -> list[str]:
    typed = request.args.getlist("seats")
    return typed if len(typed) == len(jury.sheets) else [str(each.seats) for each in jury.sheets]


def _seats_asked(jury: FittedJury) -> list[int]:
    if len(request.args.getlist("seats")) not in (0, len(jury.sheets)):
        raise InputError(
            "The seats in this address are for other sheets, so the team's are shown.",
            field="seats",
        )
    typed = [each.strip() or "0" for each in _typed_seats(jury)]
    if not all(each.isdecimal() and len(each) < 10 for each in typed):
        raise InputError("Seats are whole numbers, from 0.", field="seats")
    return [int(each) for each in typed]
