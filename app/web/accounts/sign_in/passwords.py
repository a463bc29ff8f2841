"""Signing in with a password, changing it, and signing out."""

from flask import flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from app.web.accounts.sign_in.browsers import known_browser, remember_browser
from app.web.accounts.sign_in.forms import NewPasswordForm, SignInForm
from app.web.accounts.sign_in.routes import blueprint, check, onward
from app.web.core.endpoints import public
from app.web.core.forms import BOTH
from app.web.core.guard import actor
from app.web.core.sign_in import begin_session, current_session
from app.workflow.accounts import passwords, sessions


@blueprint.route("/login", methods=BOTH)
@public
def login() -> ResponseReturnValue:
    if request.method == "GET" and current_session():
        return onward()
    form = SignInForm()

    def action() -> ResponseReturnValue:
        user = passwords.authenticate(form.email.data, form.password.data, known_browser())
        begin_session(user)
        remember_browser(user)
        return onward()

    return check(form, action, "accounts/sign_in/login.html")


@blueprint.post("/logout")
@public
def logout() -> ResponseReturnValue:
    if state := current_session():
        sessions.sign_out(state.user, session["began_at"])
    session.clear()
    return redirect(url_for(".login"))


@blueprint.route("/account/password", methods=BOTH)
def change_password() -> ResponseReturnValue:
    user, form = actor(), NewPasswordForm()
    if user.uses_single_sign_on:
        return redirect(url_for("account.profile"))

    def action() -> ResponseReturnValue:
        passwords.change_password(user, form.password.data, form.new_password.data)
        begin_session(user, session.get("proof"))
        remember_browser(user)
        flash("Your password is changed, and you are signed out everywhere else.")
        return redirect(url_for("account.profile"))

    return check(form, action, "accounts/sign_in/change_password.html")
