"""People using real servers over HTTP on loopback, as their browsers would."""

import http.client
import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from http.cookies import SimpleCookie
from itertools import cycle
from urllib.parse import urlencode, urlsplit

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from app.demo.funder import A_RISK
from tests.support.client import agreement_to, hidden_fields, row_keys

_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    location: str


class Visitor:
    """A person whose requests go to each of the servers in turn. With no email, a stranger."""

    def __init__(self, addresses: list[str], email: str = "", password: str = "") -> None:
        self._servers = cycle([urlsplit(each).netloc for each in addresses])
        self._cookies = SimpleCookie()
        self.seconds: list[float] = []
        # When each post began, and how long it took.
        self.posts: list[tuple[float, float]] = []
        self.cut_off = 0
        if email:
            typed = {"email": email, "password": password}
            self.expect(302, "/login", self.form_at("/login") | typed)
            self.seconds, self.posts = [], []

    def send(self, path: str, form: dict | None = None, **headers: str) -> Reply:
        """Whoever gets no answer sends the same again, as a person does."""
        started = time.perf_counter()
        while True:
            try:
                reply = self._request(path, form, headers)
            except (ConnectionError, http.client.HTTPException) as error:
                if time.perf_counter() - started > _PATIENCE_SECONDS:
                    raise
                self.cut_off += not isinstance(error, ConnectionRefusedError)
                time.sleep(0.3)
            else:
                self.seconds.append(time.perf_counter() - started)
                if form:
                    self.posts.append((started, self.seconds[-1]))
                return reply

    def expect(self, status: int, path: str, form: dict | None = None, **headers: str) -> Reply:
        reply = self.send(path, form, **headers)
        assert reply.status == status, f"{path} answered {reply.status}, not {status}."
        return reply

    def form_at(self, path: str) -> dict:
        return hidden_fields(self.expect(200, path).text)

    def confirm(self, path: str, form: dict) -> None:
        """Post, and say yes if that asks first."""
        if (reply := self.send(path, form)).status != 303:
            assert reply.status == 200, f"{path} answered {reply.status}."
            self.expect(303, path, form | agreement_to(reply.text))

    def _request(self, path: str, form: dict | None, headers: dict[str, str]) -> Reply:
        server = next(self._servers)
        kind, body = "application/x-www-form-urlencoded", form and urlencode(form, doseq=True)
        if form and any(isinstance(each, FileStorage) for each in form.values()):
            boundary, body = encode_multipart(form)
            kind = f"multipart/form-data; boundary={boundary}"
        headers = headers | {
            "Cookie": "; ".join(f"{key}={each.value}" for key, each in self._cookies.items()),
            "Content-Type": kind,
            "Origin": f"http://{server}",
        }
        with closing(http.client.HTTPConnection(server, timeout=_PATIENCE_SECONDS)) as connection:
            connection.request("POST" if form else "GET", path, body, headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        # A server that dies within its headers leaves what looks like a whole, empty answer.
        if response.headers["Content-Length"] is None and not response.chunked:
            raise http.client.IncompleteRead(b"")
        for cookie in response.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        return Reply(response.status, text, urlsplit(response.headers.get("Location", "")).path)


@dataclass(frozen=True)
class Receipt:
    """What the server has said that it holds."""

    number: int
    abstract: str
    commitment: str


def apply(pi: Visitor, round_id: int, saves: int, pause: Callable[[], object]) -> Receipt:
    """Start a proposal, type its two parts with so many autosaves each, and submit it."""
    page = f"/rounds/{round_id}/apply"
    details = pi.expect(303, page, pi.form_at(page) | {"title": "In haste"}).location
    number = int(details.split("/")[2])

    def type_into(page: str, field: str, fields: dict) -> str:
        form = pi.form_at(page) | fields | {field: f"Proposal {number}."}
        for sentence in range(saves):
            pause()
            form[field] += f" This is sentence {sentence}, and all of it has to be kept." * 3
            saved = pi.expect(200, page, form, **{"X-Autosave": "save"})
            form["seen"] = json.loads(saved.text)["seen"]
        pi.expect(303, page, form)
        return form[field]

    abstract = type_into(details, "abstract", {"title": "In haste", "amount": "1000"})
    page = f"/proposals/{number}/statement"
    row = f"risks-{row_keys(pi.expect(200, page).text, 'risks')[0]}"
    risk = {f"{row}-{name}": value for name, value in A_RISK.model_dump(mode="json").items()}
    commitment = type_into(page, f"{row}-commitment", risk)
    page = f"/proposals/{number}/send"
    form = pi.form_at(page)
    pause()
    pi.expect(200, pi.expect(303, page, form).location)
    return Receipt(number, abstract, commitment)
