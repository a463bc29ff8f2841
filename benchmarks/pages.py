"""The pages that most people use, at 2,000 proposals and then at 20,000."""

from collections.abc import Iterator
from contextvars import Context
from itertools import count
from statistics import median

from flask import Flask
from flask.testing import FlaskClient

from app.demo.funder import Funder
from app.models.proposals import Proposal
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.services.resources import STATIC
from app.workflow.accounts.passwords import hash_password
from app.workflow.staffing.assignments import assignments_of
from benchmarks.measuring import Figure, cpu_seconds, scaled
from benchmarks.population import grow_to, installation, request_milliseconds
from benchmarks.serving import Server
from benchmarks.visiting import Visitor
from tests.support.accounts import signed_in_client
from tests.support.client import hidden_fields
from tests.support.desk import PASSWORD

IN_MERIT_REVIEW, WITH_THE_PANEL = 5, 10


def run() -> Iterator[Figure]:
    with installation() as (app, funder):
        grow_to(funder, 2000)
        yield from _pages(app, funder, "2,000", allowance=1)
        yield _board(funder)
        yield _assets(signed_in_client(app, funder.officer))
        grow_to(funder, 20_000)
        yield from _pages(app, funder, "20,000", allowance=2)


def _pages(app: Flask, funder: Funder, size: str, allowance: int) -> Iterator[Figure]:
    def figure(name: str, milliseconds: float, target: float, peer: float) -> Figure:
        baseline = scaled(peer) if allowance == 1 else None
        return Figure(f"{name}, {size}", milliseconds, "ms", scaled(target) * allowance, baseline)

    officer = signed_in_client(app, funder.officer)
    readers = assignments_of(db.session.get_one(Proposal, WITH_THE_PANEL), Duty.READER)
    for role, user in (("officer", funder.officer), ("reviewer", funder.reviewers[0])):
        yield figure(
            f"Home, {role}", request_milliseconds(signed_in_client(app, user), "/"), 18, 37
        )
    one = request_milliseconds(officer, f"/proposals/{IN_MERIT_REVIEW}")
    yield figure("One proposal with three reviews", one, 6.5, 13)
    yield figure("Save a review", _saving(signed_in_client(app, readers[0].user)), 5, 10)


def _saving(client: FlaskClient) -> float:
    url = f"/proposals/{WITH_THE_PANEL}/review"
    form = hidden_fields(Context().run(client.get, url).text)
    keystrokes = count()

    def save() -> None:
        form["risks"] = "The team has missed a risk. " * 40 + str(next(keystrokes))
        answer = Context().run(client.post, url, data=form, headers={"X-Autosave": "save"})
        form["seen"] = answer.json["seen"]

    save()
    return cpu_seconds(save, 30) * 1000


def _board(funder: Funder) -> Figure:
    """Over HTTP, by the CPU of the server and its worker. A database server's is not counted."""
    with transaction():
        funder.chair.password = hash_password(PASSWORD)
    with Server() as server:
        chair = Visitor([server.address], funder.chair.email, PASSWORD)

        def spent() -> float:
            return sum(sum(p.cpu_times()[:2]) for p in (server.process, *server.process.children()))

        def milliseconds(requests: int = 50) -> float:
            before = spent()
            for _ in range(requests):
                assert "200 proposals" in chair.expect(200, "/rounds/1/board").text
            return (spent() - before) / requests * 1000

        measured = median(milliseconds() for _ in range(7))
    # The target is 15 ms where the yardstick takes 31.
    return Figure("The chair's board, 200 proposals, over HTTP", measured, "ms", scaled(35))


def _assets(client: FlaskClient) -> Figure:
    bootstrap = client.get("/bootstrap/static/css/bootstrap.min.css").get_data()
    ours = sum(path.stat().st_size for path in STATIC.glob("*/*") if path.suffix in (".css", ".js"))
    return Figure("All JavaScript and CSS", (len(bootstrap) + ours) / 1000, "kB", 390, 793)
