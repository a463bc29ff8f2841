"""Giving a code at sign-in, and looking after one's authenticator."""

from flask import flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from app.services.pdf import qr_code
from app.web.accounts.sign_in.browsers import remember_browser
from app.web.accounts.sign_in.forms import CodeForm, PasswordForm, SetUpForm
from app.web.accounts.sign_in.routes import blueprint, check, destination, onward
from app.web.core.endpoints import public
from app.web.core.forms import BOTH
from app.web.core.guard import actor
from app.web.core.sign_in import begin_session, current_session
from app.workflow.accounts import authenticators, totp
from app.workflow.accounts.sessions import Proof, Step


@blueprint.route("/login/code", methods=BOTH)
@public
def enter_code() -> ResponseReturnValue:
    state, form = current_session(), CodeForm()
    if state is None or state.owes != Step.ENTER_CODE:
        return onward()
    user = state.user

    def action() -> ResponseReturnValue:
        if authenticators.check_code(user, form.code.data):
            flash(f"That recovery code is used up. You have {len(user.recovery_digests)} left.")
        session["proof"] = Proof.CODE
        return onward()

    return check(form, action, "accounts/sign_in/code.html", user=user)


@blueprint.route("/account/authenticator/new", methods=BOTH)
@public
def set_up_authenticator() -> ResponseReturnValue:
    """Also for staff who cannot finish signing in until they have one."""
    state, form = current_session(), SetUpForm()
    if state is None or state.user.totp_secret or state.user.uses_single_sign_on:
        return onward()
    user = state.user
    # Kept in the session, so that what was scanned still holds after a reload.
    if "offered_secret" not in session:
        session["offered_secret"] = totp.new_secret()
    enrolment = totp.enrolment_of(user.email, session["offered_secret"])

    def action() -> ResponseReturnValue:
        secret = session["offered_secret"]
        codes = authenticators.set_up(user, form.password.data, secret, form.code.data)
        begin_session(user, Proof.CODE)
        return _show_recovery_codes(codes)

    return check(
        form,
        action,
        "accounts/sign_in/set_up.html",
        enrolment=enrolment,
        qr_code=qr_code(enrolment.uri),
        is_owed=bool(state.owes),
    )


@blueprint.route("/account/authenticator", methods=BOTH)
def authenticator() -> ResponseReturnValue:
    user, form = actor(), PasswordForm()
    if not user.totp_secret:
        return redirect(url_for(".set_up_authenticator", next=url_for("account.profile")))

    def action() -> ResponseReturnValue:
        if "remove" not in request.form:
            codes = authenticators.renew_recovery_codes(user, form.password.data)
            return _show_recovery_codes(codes)
        authenticators.remove(user, form.password.data)
        begin_session(user)
        remember_browser(user)
        flash("Your authenticator is removed.")
        return redirect(url_for("account.profile"))

    return check(form, action, "accounts/sign_in/authenticator.html")


def _show_recovery_codes(codes: list[str]) -> str:
    return render_template("accounts/sign_in/recovery_codes.html", codes=codes, next=destination())
