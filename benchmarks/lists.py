"""Lists, search, exports and assignment, at 2,000 proposals and at 20,000 over ten rounds."""

import re
import time
from collections.abc import Iterator
from contextvars import Context

import sqlalchemy as sa
from flask import Flask

from app.demo.funder import Funder
from app.models.proposals import Proposal
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.accounts.people import find_user
from benchmarks.measuring import Figure, scaled
from benchmarks.population import (
    RARE_WORD,
    grow_to,
    installation,
    request_milliseconds,
    unassigned_round,
)
from tests.support.accounts import signed_in_client

# Each with who asks, its address, and its target and peer on the reference machine.
PAGED = {
    "List": ("officer", "/proposals", 20, 135),
    "List, by title, page 20": ("officer", "/proposals?sort=title&page=20", 20, 135),
    "List, for a merit reviewer": ("reviewer0", "/proposals", 20, 135),
    "List, for a PI": ("pi0", "/proposals", 20, 135),
    "List, for the chair": ("chair", "/proposals", 20, 135),
    "Search, 100 hits in a round": ("officer", f"/proposals?q={RARE_WORD}&round=1", 30, 64),
    "Search, 100 hits in every round": ("officer", f"/proposals?q={RARE_WORD}", 30, 64),
}
EXPORTS = {
    "CSV of all proposals": ("/proposals.csv", 60, 120),
    "CSV of 6,000 merit reviews": ("/merit-reviews.csv", 155, 310),
}
WITHOUT_A_PEER = {
    "List of all rounds at once": "/proposals?round=",
    "Search for a word in every abstract": "/proposals?q=the",
    "Ranking of a round": "/rounds/1/ranking",
    "Insights of a round": "/rounds/1/insights",
}


def run() -> Iterator[Figure]:
    with installation() as (app, funder):
        grow_to(funder, 2000)
        small = {name: _paged(app, name) for name in PAGED}
        for name, (*_, target, peer) in PAGED.items():
            yield Figure(f"{name}, 2,000", small[name], "ms", scaled(target), scaled(peer))
        officer = signed_in_client(app, funder.officer)
        for name, (url, target, peer) in EXPORTS.items():
            yield Figure(
                name, request_milliseconds(officer, url), "ms", scaled(target), scaled(peer)
            )
        yield from _without_a_peer(app, funder, "2,000")
        grow_to(funder, 20_000)
        for name in PAGED:
            yield Figure(f"{name}, 20,000", _paged(app, name), "ms", 2 * small[name])
        yield from _without_a_peer(app, funder, "20,000")
        yield from _assignment(app, funder)


def _paged(app: Flask, name: str) -> float:
    login, url, *_ = PAGED[name]
    return request_milliseconds(signed_in_client(app, find_user(f"{login}@example.org")), url)


def _assignment(app: Flask, funder: Funder) -> Iterator[Figure]:
    """From the request for the preview to the commit of its 6,000 assignments and their history."""
    round_id = unassigned_round(funder)
    officer = signed_in_client(app, funder.officer)
    url = f"/rounds/{round_id}/matching/merit_reviewer?each=3"
    Context().run(officer.get, url)
    started = time.process_time()
    preview = Context().run(officer.get, url).text
    previewed = time.process_time()
    form = dict(re.findall(r'name="(csrf_token|token|pairs)"[^>]* value="([^"]*)"', preview))
    Context().run(officer.post, url, data=form)
    finished = time.process_time()
    made = sa.select(sa.func.count()).join_from(Assignment, Proposal).filter_by(round_id=round_id)
    assert db.session.scalar(made) == 6000
    name = "Assign 3 of 100 reviewers to each of 2,000 proposals"
    yield Figure(name, (finished - started) * 1000, "ms", scaled(3000), scaled(16_400))
    yield Figure("Its preview alone", (previewed - started) * 1000, "ms")


def _without_a_peer(app: Flask, funder: Funder, size: str) -> Iterator[Figure]:
    officer = signed_in_client(app, funder.officer)
    for name, url in WITHOUT_A_PEER.items():
        yield Figure(f"{name}, {size}", request_milliseconds(officer, url, repeats=10), "ms")
