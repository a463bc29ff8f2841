"""A person's own account: choosing a password by a link, and their profile."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.fields import SelectChoice

from app.errors import Refusal
from app.web.accounts.sign_in.forms import new_password_field, repeated_password_field
from app.web.core.endpoints import public
from app.web.core.failures import fail
from app.web.core.fields import LineField, TextField, needed
from app.web.core.forms import BOTH, EditForm, PageForm, submit
from app.web.core.guard import actor
from app.web.core.sign_in import begin_session
from app.workflow.accounts import invitations, people
from app.workflow.accounts.passwords import hash_password
from app.workflow.core.outbox import is_mail_on
from app.workflow.inbox import daily

blueprint = Blueprint("account", __name__)


class WelcomeForm(PageForm):
    email = LineField("Email address", [needed()], render_kw={"type": "email"})
    name = LineField("Your name", [needed()], render_kw={"autocomplete": "name"})
    password = new_password_field("Password")
    password_again = repeated_password_field("The password again", "password")


class ProfileForm(EditForm):
    name = LineField("Name", [needed()], render_kw={"autocomplete": "name"})
    department = LineField("Department", description="Used to suggest conflicts of interest.")
    expertise = TextField(
        "Expertise", description="If you review: the topics and methods that you know well."
    )
    mail = RadioField(
        "When you are mailed",
        choices=[SelectChoice("at_once", "At once"), SelectChoice("daily", "Once a day")],
    )


@blueprint.route("/welcome/<token>", methods=BOTH)
@public
def welcome(token: str) -> ResponseReturnValue:
    invitation = invitations.find_invitation(token)
    if invitation is None:
        remedy = "Get a new one on the sign-in page." if is_mail_on() else "Ask its sender again."
        message = f"This link has been used already, or has expired. {remedy}"
        return fail(404, "This link no longer works", message)
    owner = invitation.user
    form = WelcomeForm(data={"name": owner.name if owner else ""})
    if owner or invitation.email:
        del form.email
    if owner and owner.password:
        # With the mailbox alone, and no second factor, nothing but the password can be changed.
        del form.name
    if form.validate_on_submit():
        try:
            user = invitations.accept_invitation(
                token,
                name=form.data.get("name") or (owner.name if owner else ""),
                password_hash=hash_password(form.password.data),
                email=form.data.get("email", ""),
            )
        except Refusal as refusal:
            if invitations.find_invitation(token) is None:
                return redirect(url_for(".welcome", token=token), code=303)
            form.blame(refusal)
        else:
            begin_session(user)
            return redirect(url_for("home.index"))
    page = render_template("accounts/welcome.html", form=form, invitation=invitation)
    return page, 422 if form.errors else 200


@blueprint.route("/account", methods=BOTH)
def profile() -> ResponseReturnValue:
    def stored() -> dict[str, str]:
        own = {name: getattr(actor(), name) for name in ("name", "department", "expertise")}
        return own | {"mail": "daily" if actor().wants_daily_mail else "at_once"}

    form = ProfileForm.editing(stored)
    if is_mail_on():
        form.mail.description = (
            f"The daily mail leaves at {daily.DAILY_AT:%H:%M} "
            f"({daily.daily_zone().key.replace('_', ' ')}). Invitations, votes and whatever "
            "concerns your password always come at once. So does any date for which the daily "
            "mail would leave you less than a day."
        )
    else:
        del form.mail

    def action() -> str:
        people.update_profile(
            actor(),
            name=form.name.data,
            department=form.department.data,
            expertise=form.expertise.data,
        )
        if form.mail:
            daily.choose_daily_mail(actor(), form.mail.data == "daily")
        return url_for(".profile")

    return submit(form, action, done="Saved.") or render_template(
        "accounts/profile.html", form=form
    )
