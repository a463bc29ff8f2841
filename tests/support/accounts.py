import re
import time
from base64 import b32decode
from datetime import timedelta
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from flask_security import hash_password
from sqlalchemy import select, update

from app.models.accounts import Scope, User
from app.models.core import Event
from app.services.database import db, transaction
from app.workflow.accounts.tokens import create_token
from tests.support.desk import PASSWORD

NEW_PASSWORD = "another long password"


def make_hashing_cheap(app):
    """The same algorithm at its least cost, for tests that sign in dozens of times."""
    cheap = {"argon2__memory_cost": 8, "argon2__rounds": 1, "argon2__parallelism": 1}
    app.extensions["security"].pwd_context.update(**cheap)
    password_hash = hash_password(PASSWORD)
    with transaction():
        db.session.execute(update(User).values(password=password_hash))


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
    """An authenticator app, on another library than the one that checks its codes."""

    def __init__(self, set_up_page):
        key = re.search(r"secret=(\w+)", set_up_page)[1]
        self._totp, self._began = TOTP(b32decode(key), 6, SHA1(), 30), time.time()
        self.recovery_codes = []

    def code(self, steps_later=0):
        return self._totp.generate(self._began + 30 * steps_later).decode()


def set_up_phone(client, password=PASSWORD):
    """Uses up `code()`, and leaves `code(1)` for signing in."""
    phone = Phone(client.get("/account/authenticator/new").text)
    typed = {"code": phone.code(), "password": password}
    phone.recovery_codes = recovery_codes_in(client.submit("/account/authenticator/new", typed))
    return phone


def recovery_codes_in(response):
    return re.findall(r"<li>(\w{4}(?:-\w{4}){3})</li>", response.text)
