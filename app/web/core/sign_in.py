"""The session cookie, and who it says is asking."""

import time

from flask import Flask, Request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_login import LoginManager, login_user
from itsdangerous import BadData

from app.models.accounts import User
from app.services.keys import read_key
from app.web.core import address
from app.workflow.accounts.sessions import Proof, SessionState, session_state


class _SessionCookie(SecureCookieSessionInterface):
    """Flask drops a cookie that a faster clock has signed. Here `began_at` ends a session."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession:
        serializer = self.get_signing_serializer(app)
        assert serializer is not None
        try:
            return self.session_class(serializer.loads(request.cookies[self.get_cookie_name(app)]))
        except KeyError, BadData:
            return self.session_class()


def init_app(app: Flask) -> None:
    app.session_interface = _SessionCookie()
    # The key is made at the first start, so that every backup has it.
    read_key(app.config["SETTINGS"], "password")
    # The context processor would ask the database even for the page that says it is away.
    LoginManager(app, add_context_processor=False).user_loader(_signed_in_user)
    address.init_app(app)


def begin_session(user: User, proof: Proof | None = None) -> None:
    login_user(user)
    session.update(session_key=user.session_key, began_at=time.time(), proof=proof)
    session.pop("offered_secret", None)


def current_session() -> SessionState | None:
    """Unlike `current_user`, this also knows someone who has yet to give their code."""
    if "session_key" not in session:
        return None
    return session_state(session["session_key"], session["began_at"], session.get("proof"))


def _signed_in_user(_session_key: str) -> User | None:
    state = current_session()
    return state.user if state and not state.owes else None
