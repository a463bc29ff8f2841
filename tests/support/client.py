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
        return self.send(url, hidden_fields(html) | (data or {}), **kwargs)

    def press(self, url, page=None, **data):
        """Post a button as `page` has it, or with no page whether or not any offers it."""
        if page:
            form = next(each for each in forms_in(self.get(page).text) if f'action="{url}"' in each)
            return self.send(url, hidden_fields(form) | data)
        token = hidden_fields(self.get("/account").text)["csrf_token"]
        return self.send(url, {"csrf_token": token, **data})

    def send(self, url, data, **kwargs):
        """Post, and say yes if that asks first."""
        response = self.post(url, data=data, **kwargs)
        if response.mimetype == "text/html" and (yes := agreement_to(response.text)):
            return self.post(url, data=data | yes, **kwargs)
        return response

    def autosave(self, url, form):
        """Save as the page's script does, which leaves `form` ready for the next save."""
        answer = self.post(url, data=form, headers={"X-Autosave": "save"})
        form["seen"] = answer.json.get("seen", form["seen"])
        return answer


class ApiClient(Client):
    def __init__(self, app, secret):
        super().__init__(app, app.response_class)
        self.secret = secret
        self.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"

    def open(self, path, **kwargs):
        return super().open(f"/api/v1{path}", **kwargs)


def forms_in(html):
    main = re.sub(r"<template>.*?</template>", "", html.rpartition("<main")[2], flags=re.S)
    return re.findall(r"<form.*?</form>", main, re.S)


def agreement_to(html):
    """The field that says yes to a page that asks first. Empty for any other page."""
    return dict(re.findall(r'name="(confirmed)" value="(\w{64})"', html))


def row_keys(html, name):
    return re.findall(rf'name="{name}-(\w+)-state"', html)


def hidden_fields(html):
    every = forms_in(html)
    forms = [each for each in every if "data-keep" in each] or ["".join(every)]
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
