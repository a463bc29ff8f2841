"""Signing in and changing a password, by Flask-Security."""

from typing import Any

from flask import Flask, current_app
from flask_security import FSQLALiteUserDatastore, Security, UserMixin
from sqlalchemy import bindparam, select

from app.models.accounts import User
from app.services.database import db
from app.services.keys import read_key

MIN_PASSWORD_LENGTH = 10


class Accounts(FSQLALiteUserDatastore):
    _by_session = select(User).where(User.fs_uniquifier == bindparam("fs_uniquifier"))

    def find_user(self, case_insensitive: bool = False, **kwargs: Any) -> UserMixin | None:
        """Every request looks up its session's user, so that statement is built only once."""
        if "fs_uniquifier" in kwargs:
            return db.session.scalar(self._by_session, kwargs)
        return super().find_user(case_insensitive, **kwargs)


def init_app(app: Flask) -> None:
    app.config.update(
        SECURITY_PASSWORD_HASH="argon2",
        SECURITY_PASSWORD_SALT=read_key(app.config["SETTINGS"], "password"),
        SECURITY_PASSWORD_LENGTH_MIN=MIN_PASSWORD_LENGTH,
        SECURITY_CHANGEABLE=True,
        SECURITY_VERIFY_URL="/account/confirm",
        SECURITY_CHANGE_URL="/account/password",
        SECURITY_SEND_PASSWORD_CHANGE_EMAIL=False,
        SECURITY_EMAIL_VALIDATOR_ARGS={"check_deliverability": False},
        # The same answer whether or not an address has an account.
        SECURITY_RETURN_GENERIC_RESPONSES=True,
        SECURITY_MSG_GENERIC_AUTHN_FAILED=("That address and password do not match.", "error"),
        SECURITY_POST_LOGOUT_VIEW="/login",
    )
    # Roles are columns of the user, so there is no table of them.
    security = Security(app, Accounts(db, User, None))  # type: ignore[arg-type]
    # Access is decided in the workflow, and so Flask-Principal need not load anyone.
    app.before_request_funcs[None].remove(security.principal._on_before_request)
    # Flask-Security's own tokens would be a second way in.
    security.login_manager.request_loader(lambda request: None)


def check_password(password: str) -> tuple[list[str] | None, str]:
    """What is wrong with a new password, and the normal form in which it is to be hashed."""
    security: Security = current_app.extensions["security"]
    return security.password_util.validate(password, is_register=True)
