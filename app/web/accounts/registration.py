"""Asking for a link by mail: to register, or to replace a forgotten password."""

from collections.abc import Callable

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from app.errors import Refusal
from app.services.application import current_settings
from app.web.core.endpoints import public
from app.web.core.fields import LineField, needed
from app.web.core.forms import BOTH, PageForm
from app.workflow.accounts import registration
from app.workflow.core import outbox

blueprint = Blueprint("registration", __name__)
blueprint.add_app_template_global(outbox.is_mail_on)
blueprint.add_app_template_global(registration.is_registration_open)


class AddressForm(PageForm):
    email = LineField(
        "Email address", [needed()], render_kw={"type": "email", "autocomplete": "email"}
    )


@blueprint.route("/register", methods=BOTH)
@public
def register() -> ResponseReturnValue:
    if not registration.is_registration_open():
        abort(404)
    return _ask_for_address("accounts/register.html", registration.ask_to_register)


@blueprint.route("/forgot-password", methods=BOTH)
@public
def forgot_password() -> ResponseReturnValue:
    if not outbox.is_mail_on():
        abort(404)
    return _ask_for_address("accounts/forgot_password.html", registration.ask_to_reset_password)


@blueprint.get("/check-your-mail")
@public
def sent() -> str:
    if not outbox.is_mail_on():
        abort(404)
    return render_template("accounts/sent.html", limit=outbox.HOURLY_PER_ADDRESS)


def _ask_for_address(template: str, ask: Callable[[str], None]) -> ResponseReturnValue:
    form = AddressForm()
    if form.validate_on_submit():
        try:
            ask(form.email.data)
        except Refusal as refusal:
            form.blame(refusal)
        else:
            return redirect(url_for(".sent"), code=303)
    page = render_template(template, form=form, domains=current_settings().allowed_domains)
    return page, 422 if form.errors else 200
