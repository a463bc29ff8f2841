"""A round's own page, with the people who serve in it and their invitations."""

from flask import flash, render_template
from flask.typing import ResponseReturnValue
from wtforms import RadioField

from app.models.accounts import User
from app.models.rounds import Round, Seat
from app.services import locks
from app.services.database import locking
from app.services.templating import counted, words
from app.tables.writing import write_csv
from app.web.core.arguments import numbers_posted
from app.web.core.downloads import send_table
from app.web.core.fields import LineField, choices_of, needed
from app.web.core.forms import BOTH, Outcome, PageForm, act, confirm, submit
from app.web.core.guard import actor
from app.web.core.invitations import announce
from app.web.rounds.routes import blueprint, round_url
from app.workflow.core import access
from app.workflow.decisions.budget import budget_of
from app.workflow.rounds import members, newcomers


class MemberForm(PageForm):
    email = LineField("Email address", [needed()], render_kw={"type": "email"})
    name = LineField("Name", description="Needed if they have no account yet.")
    seat = RadioField("Role", [needed("Choose a role.")], choices=choices_of(Seat))
    discipline = LineField("Discipline", description="For the panel, such as Philosophy.")


@blueprint.route("/<int:round_id>", methods=BOTH)
def show(round_id: int) -> ResponseReturnValue:
    round_ = access.get_round(actor(), round_id)
    form = MemberForm()

    def action() -> str:
        chairs = _chairs_of(round_)
        invited = members.add_member(
            actor(),
            round_id,
            email=form.email.data,
            name=form.name.data,
            seat=Seat(form.seat.data),
            discipline=form.discipline.data,
        )
        name, was_chair = invited.user.name, invited.user in chairs
        if was_chair and invited.user not in _chairs_of(round_):
            confirm(
                f"Take the chair of {round_.name} from {name}?",
                f"{name} stays on the panel, and no longer sees its work as chair. "
                + _who_chairs(round_),
                "Make the change",
            )
        elif chairs and not was_chair and form.seat.data == Seat.CHAIR:
            flash(f"{_who_chairs(round_)} To make a chair a panelist, add them again as one.")
        announce(invited)
        return round_url(round_id)

    return submit(form, action) or render_template(
        "rounds/show.html",
        round=round_,
        form=form,
        budget=budget_of(actor(), round_),
        can_change=actor().is_officer,
    )


@blueprint.post("/<int:round_id>/members/<int:member_id>/remove")
def remove_member(round_id: int, member_id: int) -> ResponseReturnValue:
    def action() -> str:
        member = members.remove_member(actor(), round_id, member_id)
        effect = "They get no new work in it. What they are already assigned stays theirs."
        if member.seat == Seat.CHAIR:
            effect = _who_chairs(access.get_round(actor(), round_id))
        seat = words(member.seat).lower()
        confirm(f"Remove {member.user.name} as a {seat} of this round?", effect, "Remove them")
        return round_url(round_id)

    return act(action, done="Removed. What they are already assigned stays theirs.")


def _chairs_of(round_: Round) -> list[User]:
    return [each.user for each in round_.members if each.seat == Seat.CHAIR]


def _who_chairs(round_: Round) -> str:
    if names := [each.name for each in _chairs_of(round_)]:
        return f"The round is chaired by {' and '.join(names)}."
    return "The round has no chair until you add another, and its panel cannot go on."


@blueprint.route("/<int:round_id>/invitations", methods=BOTH)
def invite(round_id: int) -> ResponseReturnValue:
    round_ = access.get_round(actor(), round_id, to_change=True)
    form = PageForm()

    def action() -> Outcome:
        links = newcomers.issue_links(actor(), round_, numbers_posted("person"))
        if links[0].is_mailed:
            flash(f"{counted(len(links), 'invitation')} will be mailed.")
            return round_url(round_id)
        rows = [(each.user.name, each.user.email, each.link) for each in links]
        return lambda: send_table(write_csv(("Name", "Email", "Link"), rows), "invitations", "csv")

    with locking(locks.BULK):
        if response := submit(form, action):
            return response
    waiting = newcomers.not_yet_signed_in(actor(), round_)
    return render_template("rounds/invitations.html", round=round_, form=form, waiting=waiting)
