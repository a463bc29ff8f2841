"""Accounts, for admins and officers."""

from collections.abc import Callable

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError, NotFound
from app.models.accounts import Office, User
from app.web.core.arguments import number_asked
from app.web.core.fields import CheckboxesField, LineField, choices_of, needed
from app.web.core.forms import BOTH, EditForm, PageForm, act, confirm, submit
from app.web.core.guard import actor
from app.web.core.invitations import announce
from app.workflow.accounts import authenticators, invitations, people
from app.workflow.accounts.offices import can_manage_accounts
from app.workflow.admin.health.mail import undelivered_invitation
from app.workflow.staffing import account_requests
from app.workflow.staffing.handover import handover_from

blueprint = Blueprint("people", __name__, url_prefix="/people")


class OfficesForm(PageForm):
    offices = CheckboxesField(
        "Roles of the institution",
        choices=choices_of(Office),
        description="Applicants, merit reviewers and panelists need none of these.",
    )

    def chosen(self) -> frozenset[Office]:
        return frozenset(map(Office, self.offices.data or ()))


class PersonForm(OfficesForm, EditForm):
    pass


class InviteForm(OfficesForm):
    name = LineField("Name", [needed()])
    email = LineField("Email address", [needed()], render_kw={"type": "email"})


@blueprint.route("", methods=BOTH)
def index() -> ResponseReturnValue:
    words, group = request.args.get("q", "").strip(), request.args.get("group", "everyone")
    if group not in people.GROUPS:
        raise NotFound
    page = number_asked("page") or 1
    found, has_more = people.find_people(actor(), words, group, page)
    form = InviteForm()

    def action() -> str:
        if people.find_user(form.email.data):
            raise InputError("This address has an account already.", field="email")
        announce(invitations.invite(actor(), form.email.data, form.name.data, form.chosen()))
        return url_for(".index")

    return submit(form, action) or render_template(
        "accounts/people/index.html",
        form=form,
        people=found,
        words=words,
        group=group,
        groups=people.GROUPS,
        page=page,
        has_more=has_more,
        can_manage=can_manage_accounts(actor()),
        requests=account_requests.requests_for(actor()),
    )


@blueprint.post("/requests/<int:collaborator_id>")
def answer_request(collaborator_id: int) -> ResponseReturnValue:
    grant = request.form["answer"] == "invite"

    def action() -> str:
        if invited := account_requests.answer_request(actor(), collaborator_id, grant=grant):
            announce(invited)
        else:
            effect = "They are taken off the team's list, and its PI is told."
            confirm("Refuse this collaborator an account?", effect, "Refuse")
        return url_for(".index")

    return act(action, done="" if grant else "The PI is told.")


@blueprint.route("/sign-in", methods=BOTH)
def sign_in_policy() -> ResponseReturnValue:
    staff = people.staff_for(actor())

    def action() -> str:
        authenticators.require_of_staff(actor(), required=request.form["required"] == "yes")
        return url_for(".sign_in_policy")

    if request.method == "POST":
        return act(action)
    is_required = authenticators.is_required_of_staff()
    return render_template("accounts/people/sign_in.html", staff=staff, is_required=is_required)


@blueprint.route("/<int:user_id>", methods=BOTH)
def person(user_id: int) -> ResponseReturnValue:
    user = people.get_person(actor(), user_id)
    form = PersonForm.editing(lambda: {"offices": sorted(user.offices)})

    def action() -> str:
        if invited := invitations.change_offices(actor(), user_id, form.chosen()):
            flash("The roles are saved. For safety, their earlier link has stopped working.")
            announce(invited)
        else:
            flash("The roles are saved.")
        return _after_change(user_id)

    return submit(form, action) or render_template(
        "accounts/people/person.html",
        form=form,
        user=user,
        can_manage=can_manage_accounts(actor()),
        can_invite_again=invitations.can_invite_again(actor(), user),
        bounce=undelivered_invitation(actor(), user),
        handover=handover_from(actor(), user) if actor().is_officer else None,
    )


@blueprint.post("/<int:user_id>/invitation")
def invite_again(user_id: int) -> ResponseReturnValue:
    people.get_person(actor(), user_id)

    def action() -> str:
        announce(invitations.invite_again(actor(), user_id))
        return url_for(".person", user_id=user_id)

    return act(action)


@blueprint.post("/<int:user_id>/deactivate")
def deactivate(user_id: int) -> ResponseReturnValue:
    done = "The account is deactivated, and its sessions and tokens have ended."
    question = "Deactivate the account of {}?"
    effect = "Its sessions, API tokens and links end for good, even if it is reactivated."
    return _change(people.deactivate, user_id, done, (question, effect, "Deactivate it"))


@blueprint.post("/<int:user_id>/reactivate")
def reactivate(user_id: int) -> ResponseReturnValue:
    return _change(people.reactivate, user_id, "The account is open again.")


@blueprint.post("/<int:user_id>/reset-authenticator")
def reset_authenticator(user_id: int) -> ResponseReturnValue:
    question = "Reset the authenticator of {}?"
    effect = (
        "Their sessions, API tokens and recovery codes end, and their password alone lets them in."
    )
    done = "Their authenticator is reset."
    return _change(authenticators.reset, user_id, done, (question, effect, "Reset it"))


def _change(
    operation: Callable[[User, int], None],
    user_id: int,
    done: str,
    asking: tuple[str, str, str] | None = None,
) -> ResponseReturnValue:
    """`asking` is a question with a place for the person, what the step does, and its button."""
    user = people.get_person(actor(), user_id)

    def action() -> str:
        operation(actor(), user_id)
        if asking:
            question, effect, button = asking
            confirm(question.format(f"{user.name} ({user.email})"), effect, button)
        return _after_change(user_id)

    return act(action, done)


def _after_change(user_id: int) -> str:
    """An admin may just have given up the right to see this page."""
    if actor().is_admin or actor().is_officer:
        return url_for(".person", user_id=user_id)
    return url_for("home.index")
