"""The session cookie, and who it says is asking. Flask-Security keeps it, and hashes passwords."""

from flask import Flask, current_app, session
from flask_security import FSQLALiteUserDatastore, Security, login_user, user_authenticated

from app.models.accounts import User
from app.services.database import db
from app.services.keys import read_key
from app.web.core import address
from app.workflow.accounts.sessions import Proof, SessionState, session_state

MIN_PASSWORD_LENGTH = 10


def init_app(app: Flask) -> None:
    app.config.update(
        SECURITY_PASSWORD_HASH="argon2",
        SECURITY_PASSWORD_SALT=read_key(app.config["SETTINGS"], "password"),
        SECURITY_PASSWORD_LENGTH_MIN=MIN_PASSWORD_LENGTH,
    )
    # Roles are columns of the user, so there is no table of them.
    accounts = FSQLALiteUserDatastore(db, User, None)  # type: ignore[arg-type]
    # Its own pages would check passwords outside the limit. Ours are in app.web.security.
    security = Security(app, accounts, register_blueprint=False)
    # Access is decided in the workflow, and so Flask-Principal need not load anyone.
    app.before_request_funcs[None].remove(security.principal._on_before_request)
    security.login_manager.user_loader(_signed_in_user)
    # Flask-Security's own tokens would be a second way in.
    security.login_manager.request_loader(lambda request: None)
    user_authenticated.connect(_forget_earlier_sign_in, app)
    address.init_app(app)


def check_password(password: str) -> tuple[list[str] | None, str]:
    """What is wrong with a new password, and the normal form in which it is to be hashed."""
    security: Security = current_app.extensions["security"]
    return security.password_util.validate(password, is_register=True)


def begin_session(user: User, proof: Proof | None = None) -> None:
    login_user(user)
    session["proof"] = proof


def session_began_at() -> float:
    return float(session.get("fs_paa", 0))


def current_standing() -> SessionState | None:
    """Unlike `current_user`, this also knows someone who has yet to give their code."""
    if "_user_id" not in session:
        return None
    return session_state(session["_user_id"], session_began_at(), session.get("proof"))


def _signed_in_user(_uniquifier: str) -> User | None:
    standing = current_standing()
    return standing.user if standing and not standing.owes else None


def _forget_earlier_sign_in(_app: Flask, **_details: object) -> None:
    session.pop("proof", None)
    session.pop("offered_secret", None)
