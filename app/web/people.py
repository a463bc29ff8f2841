"""Accounts, for admins and officers."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError
from app.models.accounts import Office
from app.web.common.fields import CheckboxesField, LineField, choices_of, needed
from app.web.common.forms import BOTH, PageForm, act, submit
from app.web.common.guard import actor
from app.web.common.invitations import announce
from app.workflow import accounts

blueprint = Blueprint("people", __name__, url_prefix="/people")


class OfficesForm(PageForm):
    offices = CheckboxesField(
        "Roles of the institution",
        choices=choices_of(Office),
        description="Applicants, merit reviewers and panelists need none of these.",
    )

    def chosen(self) -> frozenset[Office]:
        return frozenset(map(Office, self.offices.data or ()))


class InviteForm(OfficesForm):
    name = LineField("Name", [needed()])
    email = LineField("Email address", [needed()], render_kw={"type": "email"})


@blueprint.route("", methods=BOTH)
def index() -> ResponseReturnValue:
    people = accounts.list_people(actor())
    form = InviteForm()

    def action() -> str:
        if accounts.find_user(form.email.data):
            raise InputError("This address has an account already.", field="email")
        announce(accounts.invite(actor(), form.email.data, form.name.data, form.chosen()))
        return url_for(".index")

    return submit(form, action) or render_template("people/index.html", form=form, people=people)


@blueprint.route("/<int:user_id>", methods=BOTH)
def person(user_id: int) -> ResponseReturnValue:
    user = accounts.get_person(actor(), user_id)
    form = OfficesForm(data={"offices": sorted(user.offices)})

    def action() -> str:
        accounts.set_offices(actor(), user_id, form.chosen())
        return url_for(".index")

    return submit(form, action, done="The roles are saved.") or render_template(
        "people/person.html", form=form, user=user
    )


@blueprint.post("/<int:user_id>/invitation")
def invite_again(user_id: int) -> ResponseReturnValue:
    user = accounts.get_person(actor(), user_id)

    def action() -> str:
        announce(accounts.Invited(user, accounts.issue_password_link(actor(), user_id)))
        return url_for(".person", user_id=user_id)

    return act(action)
