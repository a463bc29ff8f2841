"""Signing in with one click. Only `esr demo` ever adds this to an app."""

from flask import Blueprint, Flask, redirect, url_for
from flask.typing import ResponseReturnValue

from app.demo.cast import ACCOUNTS
from app.errors import NotFound
from app.web.core.endpoints import public
from app.web.core.sign_in import begin_session
from app.workflow.accounts.people import find_user

blueprint = Blueprint("demo", __name__)


def offer_roles(app: Flask) -> None:
    app.register_blueprint(blueprint)
    app.jinja_env.globals["demo_accounts"] = ACCOUNTS
    # Another site must not be able to reach it by pointing its own name at this machine.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]


@blueprint.post(f"/demo/<any({', '.join(account.login for account in ACCOUNTS)}):login>")
@public
def enter(login: str) -> ResponseReturnValue:
    user = find_user(f"{login}@example.org")
    if user is None:
        raise NotFound
    begin_session(user)
    return redirect(url_for("home.index"))
