"""Declaring conflicts and preferences, for a whole round or on first opening a proposal."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField

from app.errors import InputError, NotFound
from app.models.content import MAX_LINE_LENGTH
from app.models.staffing import Preference
from app.services.database import is_writing
from app.services.templating import counted
from app.text import clean_line
from app.web.core.address import local_path
from app.web.core.arguments import number_asked
from app.web.core.facts import team_facts
from app.web.core.failures import fail
from app.web.core.forms import BOTH, Facts, PageForm, act, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core.access import Right, Undeclared, authorize
from app.workflow.rounds import members
from app.workflow.staffing import declarations
from app.workflow.staffing.teams import team_for

blueprint = Blueprint("declarations", __name__)

_CONFLICT = "conflict"
_ANSWERS = {
    Preference.KEEN: "Keen to review it",
    Preference.WILLING: "No conflict",
    Preference.RELUCTANT: "Would rather not",
    _CONFLICT: "I have a conflict",
}


class SheetForm(PageForm):
    """Its rows are read from what was posted, since the list may have changed in the meantime."""

    rest = BooleanField("I have no conflict with any proposal that I left unanswered")

    acts_on_ticked = True

    def answers(self) -> tuple[dict[int, Preference], dict[int, str]]:
        posted = request.form
        # Those with a suggested conflict are not among them, and need an answer of their own.
        rest = posted.getlist("unflagged", type=int) if self.rest.data else []
        preferences, conflicts = dict.fromkeys(rest, Preference.WILLING), {}
        for number in posted.getlist("listed", type=int):
            answer = posted.get(f"answer_{number}", "")
            if answer == _CONFLICT:
                conflicts[number] = clean_line(posted.get(f"reason_{number}", ""))
            elif answer in set(Preference):
                preferences[number] = Preference(answer)
        if any(len(each) > MAX_LINE_LENGTH for each in conflicts.values()):
            raise InputError(f"A reason can have at most {MAX_LINE_LENGTH} characters.")
        return preferences, conflicts


@blueprint.get("/reviewing")
def rounds() -> str:
    if not (seated := members.seats_of(actor())):
        raise NotFound
    return render_template("staffing/declarations/rounds.html", seats=seated)


@blueprint.route("/rounds/<int:round_id>/declarations", methods=BOTH)
def index(round_id: int) -> ResponseReturnValue:
    form, page = SheetForm(), number_asked("page") or 1
    sheet = declarations.sheet_for(actor(), round_id, page)

    def action() -> str:
        preferences, conflicts = form.answers()
        declarations.declare_for_round(actor(), round_id, preferences, conflicts)
        if titles := [
            each.proposal.title for each in sheet.entries if each.proposal.id in conflicts
        ]:
            question = f"Declare a conflict with {counted(len(titles), 'proposal')}?"
            effect = "You lose sight of each for good, and your judgement of it stops counting."
            confirm(question, effect, "Declare it, and save my answers", titles)
        return url_for(".index", round_id=round_id, page=page if page > 1 else None)

    def shown() -> Facts:
        now = declarations.sheet_for(actor(), round_id, page) if is_writing() else sheet
        facts: dict[str, str] = {}
        for each in now.entries:
            facts |= team_facts(each.proposal, each.team)
            facts[f"Your answer on {each.proposal.reference}"] = _ANSWERS.get(
                each.preference or "", ""
            )
        return facts

    if response := submit(form, action, shown=shown, done="Your answers are saved."):
        return response
    has_more = sheet.total > page * declarations.PAGE_SIZE
    return render_template(
        "staffing/declarations/index.html",
        round=sheet.round,
        form=form,
        sheet=sheet,
        answers=_ANSWERS,
        page=page,
        has_more=has_more,
    )


@blueprint.app_errorhandler(Undeclared)
def ask_first(error: Undeclared) -> ResponseReturnValue:
    """Any page that would show the full text shows the question in its place."""
    if request.method == "POST":
        return fail(403, "Not saved yet", f"{error} Open it in another tab.", can_resend=True)
    access = authorize(actor(), error.number, Right.DECLARE_NO_CONFLICT)
    entry = declarations.entry_for(access)
    team = team_facts(access.proposal, entry.team)
    return render_proposal(access, "staffing/declarations/ask.html", entry=entry, team=team), 403


@blueprint.post("/proposals/<int:number>/no-conflict")
def no_conflict(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECLARE_NO_CONFLICT)

    def action() -> str:
        declarations.declare_no_conflict(actor(), number)
        return local_path(request.form.get("next")) or url_for("proposals.overview", number=number)

    return act(action, shown=lambda: team_facts(access.proposal, team_for(access)))
