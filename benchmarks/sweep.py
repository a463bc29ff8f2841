"""Every page and reading call, for every role that can open it, at three sizes.

Files are left to the benchmarks of exports and letters.
"""

import re
from collections.abc import Iterator
from contextvars import Context
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from flask import Flask
from flask.testing import FlaskClient
from werkzeug.routing import Rule

from app.demo.building import USUAL_PROPOSALS
from app.demo.cast import ACCOUNTS
from app.models.accounts import Scope
from app.models.base import Base
from app.services.database import db
from app.workflow.accounts.people import find_user
from app.workflow.accounts.tokens import create_token
from benchmarks.measuring import Figure
from benchmarks.population import demo_round, grow_to, installation, request_milliseconds
from tests.support.accounts import signed_in_client
from tests.support.routes import addresses_of, rules_of

MOST_MILLISECONDS = 50
WORST_SHOWN = 8

_FILES = re.compile(r"\.(pdf|zip|<any)|/(files|export|originals|templates)/|/document$")
_COMPUTATIONS = re.compile(r"/matching/|/what-if|/board/")
# The demo's, with its one draft.
_NUMBERS = range(1, USUAL_PROPOSALS + 2)
_SECTIONS = ["model_details", "motivation"]


@dataclass(frozen=True)
class Visit:
    login: str
    client: FlaskClient
    url: str

    def __str__(self) -> str:
        return f"{self.login}: {self.url}"


def run() -> Iterator[Figure]:
    with installation(demo_round) as (app, funder):
        visits = [visit for account in ACCOUNTS for visit in _visits_of(app, account.login)]
        yield Figure("Pages and calls, counted once for each role", len(visits), "")
        queries = {}
        for size in (200, 2000, 20_000):
            grow_to(funder, size)
            queries[size] = {visit: _queries(visit) for visit in visits}
            yield from _worst(visits, size)
        grown = [each for each in visits if queries[20_000][each] > queries[200][each]]
        yield Figure("Those with more queries at 20,000 than at 200", len(grown), "", 0)
        for visit in grown:
            yield Figure(f"  {visit}", queries[20_000][visit], "", queries[200][visit])


def _worst(visits: list[Visit], size: int) -> Iterator[Figure]:
    pages = [each for each in visits if not _COMPUTATIONS.search(each.url)]
    costs = {each: request_milliseconds(each.client, each.url, repeats=3) for each in pages}
    limit = MOST_MILLISECONDS if size == 2000 else None
    if limit:
        over = sum(cost > limit for cost in costs.values())
        yield Figure(f"Those over {MOST_MILLISECONDS} ms at {size:,}", over, "", 0)
    for visit in sorted(pages, key=costs.get, reverse=True)[:WORST_SHOWN]:
        yield Figure(f"At {size:,}, {visit}", costs[visit], "ms", limit)


def _visits_of(app: Flask, login: str) -> Iterator[Visit]:
    """For each route, the address at which this person gets the longest answer."""
    user = find_user(f"{login}@example.org")
    client = signed_in_client(app, user)
    token = create_token(user, "Sweep", list(Scope), timedelta(days=1))
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def length_at(url: str) -> int:
        response = Context().run(client.get, url)
        assert response.status_code < 500 or url == "/healthz", (login, url)
        return len(response.get_data()) if response.status_code == 200 else 0

    numbers = [each for each in _NUMBERS if length_at(f"/proposals/{each}")]
    for rule in rules_of(app):
        if "GET" in rule.methods and not _FILES.search(rule.rule):
            lengths = {url: length_at(url) for url in _addresses(rule, numbers)}
            if any(lengths.values()):
                yield Visit(login, client, max(lengths, key=lengths.get))


def _addresses(rule: Rule, numbers: list[int]) -> Iterator[str]:
    for number in numbers if "number" in rule.arguments else [1]:
        ids = {name: _ids(name, number) for name in rule.arguments if name.endswith("_id")}
        if all(ids.values()):
            yield from addresses_of(rule, number=[number], key=_SECTIONS, **ids)


def _ids(argument: str, number: int) -> list[int]:
    """A proposal's own rows of the table that an argument names, or else the first two."""
    name = {"report_id": "progress_reports"}.get(argument, argument.replace("_id", "s"))
    table = Base.metadata.tables[name]
    ids = sa.select(table.c.id).order_by(table.c.id)
    ids = ids.filter_by(proposal_id=number) if "proposal_id" in table.c else ids.limit(2)
    return list(db.session.scalars(ids))


def _queries(visit: Visit) -> int:
    statements = []

    def note(_connection: object, _cursor: object, statement: str, *_rest: object) -> None:
        statements.append(statement)

    sa.event.listen(db.engine, "before_cursor_execute", note)
    Context().run(visit.client.get, visit.url)
    sa.event.remove(db.engine, "before_cursor_execute", note)
    return len(statements)
