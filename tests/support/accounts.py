import hmac
import re
import time
from base64 import b32decode
from contextvars import Context
from datetime import timedelta
from urllib.parse import urlsplit

from flask import session
from sqlalchemy import select, update

from app.models.accounts import Scope, User
from app.models.core import Event
from app.services.database import db, transaction
from app.web.core.sign_in import begin_session
from app.workflow.accounts.passwords import hash_password
from app.workflow.accounts.tokens import create_token
from tests.support.desk import PASSWORD

NEW_PASSWORD = "another long password"


def make_hashing_cheap(app):
    """The same algorithm at its least cost, for tests that sign in dozens of times."""
    app.config["ARGON2_COST"] = {"memory_cost": 8, "time_cost": 1, "parallelism": 1}
    password_hash = hash_password(PASSWORD)
    with transaction():
        db.session.execute(update(User).values(password=password_hash))


def signed_in_client(app, user, proof=None):
    """A client with the session that the app gives someone, or with None a client of nobody's."""

    def new_session():
        with app.test_request_context():
            begin_session(user, proof)
            return dict(session)

    client = app.test_client()
    if user:
        with client.session_transaction() as cookie:
            # In the caller's app context, Flask-Login would go on taking the user as signed in.
            cookie.update(Context().run(new_session))
    return client


def sign_in(client, email, password=PASSWORD, url="/login"):
    return client.submit(url, {"email": email, "password": password})


def sign_out(client):
    return client.press("/logout")


def landing_of(client):
    """The path at which someone ends up who asks for Home."""
    path = "/"
    while location := client.get(path).location:
        path = location
    return urlsplit(path).path


def use_link(client, link):
    chosen = {"name": "Link Holder", "password": NEW_PASSWORD, "password_again": NEW_PASSWORD}
    return client.submit(urlsplit(link).path, chosen)


def api_status_of(app, user):
    """Makes a token. Returns a function that says how the API answers it now."""
    secret = create_token(user, "Test", list(Scope), timedelta(days=1))
    headers = {"Authorization": f"Bearer {secret}"}
    return lambda: app.test_client().get("/api/v1/me", headers=headers).status_code


def last_event():
    return db.session.scalars(select(Event).order_by(Event.id.desc())).first()


class Phone:
    """An authenticator app, written from RFC 6238 and not on the library that checks its codes."""

    def __init__(self, set_up_page):
        key = re.search(r"secret=(\w+)", set_up_page)[1]
        self._key, self._step = b32decode(key), int(time.time()) // 30
        self.recovery_codes = []

    def code(self, steps_later=0):
        digest = hmac.digest(self._key, (self._step + steps_later).to_bytes(8), "sha1")
        start = digest[-1] % 16
        return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def set_up_phone(client, password=PASSWORD):
    """Uses up `code()`, and leaves `code(1)` for signing in."""
    phone = Phone(client.get("/account/authenticator/new").text)
    typed = {"code": phone.code(), "password": password}
    phone.recovery_codes = recovery_codes_in(client.submit("/account/authenticator/new", typed))
    return phone


def recovery_codes_in(response):
    return re.findall(r"<li>(\w{4}(?:-\w{4}){3})</li>", response.text)
