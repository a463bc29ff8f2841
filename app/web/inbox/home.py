"""Home: what needs you now, and where your proposals stand."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.web.core.forms import act, confirm
from app.web.core.guard import actor
from app.workflow.accounts.institution import set_up_progress
from app.workflow.admin.health.mail import mail_to_look_at
from app.workflow.core.access import TEAM, roles_held
from app.workflow.inbox.following import followed_by
from app.workflow.inbox.tasks import tasks_of
from app.workflow.rounds.editing import open_rounds
from app.workflow.staffing import account_requests, stand_ins, teams

blueprint = Blueprint("home", __name__)

# Where someone with nothing to do is pointed, by the first of these offices that they hold.
_ELSEWHERE = {
    Office.AUDITOR: ("See where the usual rules gave way", "auditing.index"),
    Office.OFFICER: ("See the rounds", "rounds.index"),
    Office.FINANCE: ("See the payments", "awards.index"),
    Office.ADMIN: ("Manage people", "people.index"),
}


@blueprint.get("/")
def index() -> str:
    roles = roles_held(actor())
    tasks, total = tasks_of(actor(), roles)
    followed, has_more = followed_by(actor(), roles)
    links = (link for office, link in _ELSEWHERE.items() if office in actor().offices)
    return render_template(
        "inbox/home.html",
        tasks=tasks,
        total=total,
        followed=followed,
        has_more=has_more,
        elsewhere=next(links, ("See the proposals", "listing.index") if roles - TEAM else None),
        can_add_round=actor().is_officer,
        invitations=teams.invitations_for(actor()),
        rounds=open_rounds(),
        needs=stand_ins.needs_of_admin(actor()),
        undelivered=mail_to_look_at(actor()),
        account_requests=len(account_requests.requests_for(actor())),
        set_up=set_up_progress(actor()),
    )


@blueprint.post("/invitations/<int:collaborator_id>")
def answer_invitation(collaborator_id: int) -> ResponseReturnValue:
    accept = request.form["answer"] == "accept"

    def action() -> str:
        titles = {each.id: each.proposal.title for each in teams.invitations_for(actor())}
        title = titles.get(collaborator_id)
        collaborator = teams.answer_invitation(actor(), collaborator_id, accept=accept)
        if not accept:
            effect = "You can join later only if its PI invites you again."
            confirm(f"Decline to join “{title}”?", effect, "Decline")
        if collaborator.joined_at:
            return url_for("proposals.overview", number=collaborator.proposal_id)
        return url_for(".index")

    accepted = (
        "You have accepted. If the proposal was already submitted, an officer must agree too."
    )
    return act(action, done=accepted if accept else "You have declined.")
