import re
from contextvars import Context
from html import unescape
from io import BytesIO

from flask import has_app_context
from flask.testing import FlaskClient
from pypdf import PdfReader

from app.services.database import db


class Client(FlaskClient):
    """Makes each request as a server would: outside the test's own app context and session."""

    def open(self, *args, **kwargs):
        response = Context().run(super().open, *args, **kwargs)
        if has_app_context():
            db.session.expire_all()
        return response

    def submit(self, url, data=None, *, page=None, **kwargs):
        """Post to `url` with the hidden fields of the first form that `page` has for it."""
        html = self.get(page or url).text
        return self.post(url, data=hidden_fields(html) | (data or {}), **kwargs)

    def press(self, url, **data):
        """Post a button, whether or not any page offers it to this person."""
        token = hidden_fields(self.get("/account").text)["csrf_token"]
        return self.post(url, data={"csrf_token": token, **data})


class ApiClient(Client):
    def __init__(self, app, secret):
        super().__init__(app, app.response_class)
        self.secret = secret
        self.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"

    def open(self, path, **kwargs):
        return super().open(f"/api/v1{path}", **kwargs)


def hidden_fields(html):
    main = html.partition("<main")[2]
    forms = re.findall(r"<form[^>]*data-keep.*?</form>", main, re.S) or [main]
    inputs = [tag for tag in re.findall(r"<input[^>]*>", forms[0]) if 'type="hidden"' in tag]
    return {_attribute(tag, "name"): _attribute(tag, "value") for tag in inputs}


def _attribute(tag, name):
    found = re.search(rf'\b{name}="([^"]*)"', tag)
    return unescape(found[1]) if found else ""


def text_of(response):
    """What a page says, without its markup."""
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def pdf_text(data):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(BytesIO(data)).pages).split()
    )
