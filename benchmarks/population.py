"""A large fictional installation: 200 proposals made by the real operations, then copied in SQL.

Each proposal has an abstract of 1,500 characters and three merit reviews from 100 reviewers. One
in ten is with the panel, and one in twenty has `RARE_WORD` in its abstract.
"""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from flask import Flask
from flask.testing import FlaskClient

from app.demo.building import USUAL_PROPOSALS, build_demo
from app.demo.funder import Funder, add_person, round_settings
from app.demo.prose import TOPICS, abstract_on, person_name, title_on
from app.models.accounts import Office, User
from app.models.base import Base
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Round, Seat
from app.models.search import index_proposals
from app.services.database import db, is_sqlite, transaction
from app.services.schema import migrate
from app.web import create_app
from app.workflow.accounts import people
from app.workflow.core.warnings import despite_warnings
from app.workflow.rounds import editing
from benchmarks.measuring import cpu_seconds
from config import Settings

ORIGINALS = 200
PER_ROUND = 2000
RARE_WORD = "zeppelin"
DISCIPLINES = ("Philosophy", "Law", "Sociology", "Computer science", "Medicine", "Economics")
# Each copy's ids lie this far from the last copy's. Proposals' numbers run on without a gap.
_ID_STRIDE = 10_000
# Their rows have a unique key besides the id.
_NOT_COPIED = {"notices", "letters"}


def empty_round() -> Funder:
    chance = random.Random(1)
    with transaction():
        officer = add_person("officer", person_name(chance), Office.OFFICER)
        round_ = editing.create_round(officer, round_settings("Round 1"))
        funder = Funder(round_, officer, add_person("chair", person_name(chance)), [], [])
        funder.seat(funder.chair, Seat.CHAIR, "Law")
    return funder


def demo_round() -> Funder:
    """It has every stage and every kind of record, and so every page."""
    build_demo("no password", USUAL_PROPOSALS)
    officer, chair, reviewer, panelist = (
        people.find_user(f"{login}@example.org")
        for login in ("officer", "chair", "reviewer", "panelist")
    )
    return Funder(db.session.get_one(Round, 1), officer, chair, [reviewer], [panelist])


@contextmanager
def installation(start: Callable[[], Funder] = empty_round) -> Iterator[tuple[Flask, Funder]]:
    """On SQLite, or on the empty database that BENCHMARK_DATABASE_URL names."""
    with TemporaryDirectory() as folder:
        url = os.environ.get("BENCHMARK_DATABASE_URL")
        app = create_app(Settings(data_dir=Path(folder), database_url=url))
        migrate(app)
        with app.app_context():
            yield app, _filled(start())


def grow_to(funder: Funder, proposals: int) -> None:
    """Copy the originals until there are this many, with a new round for every 2,000."""
    table = Base.metadata.tables["proposals"]
    round_id = db.session.scalar(sa.select(sa.func.max(table.c.round_id)))
    with transaction():
        for copy in range(_present() // ORIGINALS, proposals // ORIGINALS):
            if copy * ORIGINALS % PER_ROUND == 0:
                settings = round_settings(f"Round {round_id + 1}")
                round_id = editing.create_round(funder.officer, settings).id
            _copy_originals(copy, round_id)
        index_proposals(db.session.connection())
        if not is_sqlite():
            # PostgreSQL does this by itself, but not within seconds.
            db.session.execute(sa.text("ANALYZE"))


def unassigned_round(funder: Funder, name: str = "Unassigned") -> int:
    """The first round's people and proposals, as on the day of the deadline."""
    with transaction():
        settings = round_settings(name)
        round_id = editing.copy_round(funder.officer, 1, settings, with_people=True).id
        kept = ("pi_id", "title", "abstract", "amount", "submitted_at")
        first = sa.select(*Proposal.__table__.c[kept]).where(Proposal.id <= PER_ROUND)
        rows = db.session.execute(first)
        fresh = {"round_id": round_id, "state": ProposalState.SUBMITTED}
        db.session.execute(sa.insert(Proposal), [{**row, **fresh} for row in rows.mappings()])
    return round_id


def request_milliseconds(client: FlaskClient, url: str, repeats: int = 30, **options) -> float:
    """The median CPU time of a warm request, outside the caller's app context."""

    def request() -> None:
        response = Context().run(client.open, url, **options)
        assert response.status_code == 200, (url, response.status_code)
        response.get_data()

    request()
    return cpu_seconds(request, repeats) * 1000


def _present() -> int:
    return db.session.scalar(sa.select(sa.func.count(Proposal.id)))


def _filled(funder: Funder) -> Funder:
    chance = random.Random(0)

    def newcomers(login: str, count: int) -> list[User]:
        found = [add_person(f"{login}{each}", person_name(chance)) for each in range(count)]
        for user in found:
            expertise = abstract_on(chance.choice(TOPICS), chance, 200)
            people.update_profile(user, name=user.name, department="", expertise=expertise)
        return found

    with transaction():
        for reviewer in newcomers("reviewer", 100 - len(funder.reviewers)):
            funder.reviewers.append(funder.seat(reviewer, Seat.MERIT_REVIEWER))
        for position, panelist in enumerate(newcomers("panelist", 30 - len(funder.panelists))):
            discipline = DISCIPLINES[position % len(DISCIPLINES)]
            funder.panelists.append(funder.seat(panelist, Seat.PANELIST, discipline))
        applicants = newcomers("pi", ORIGINALS - _present())
    for position, pi in enumerate(applicants):
        with despite_warnings():
            _add_proposal(funder, pi, position, chance)
    return funder


def _add_proposal(funder: Funder, pi: User, position: int, chance: random.Random) -> None:
    topic = chance.choice(TOPICS)
    abstract = abstract_on(topic, chance, 1500) + (f" {RARE_WORD}" if position % 20 == 7 else "")
    proposal = funder.draft(pi, title_on(topic, chance), abstract, chance.randint(10, 90) * 1000)
    funder.submit(proposal)
    for reviewer in chance.sample(funder.reviewers, 3):
        funder.score(proposal, reviewer, chance.randint(1, 5), abstract_on(topic, chance, 600))
    if position % 10 == 9:
        funder.select(proposal)
        funder.screen_out(proposal)
        funder.send(proposal)
        first = chance.randrange(len(funder.panelists) - 2)
        for reader in funder.panelists[first : first + 3]:
            funder.review(proposal, reader)


def _copy_originals(copy: int, round_id: int) -> None:
    """Copy every row that hangs on an original proposal, following the foreign keys."""
    shifts = {"proposals": ORIGINALS}
    for table in Base.metadata.sorted_tables:
        parents = {
            key.parent.name: shifts[key.column.table.name]
            for key in table.foreign_keys
            if key.column.table.name in shifts
        }
        if (not parents and table.name != "proposals") or table.name in _NOT_COPIED:
            continue
        stride = shifts.setdefault(table.name, _ID_STRIDE)
        strides = parents | ({"id": stride} if "id" in table.c else {})
        values = {name: table.c[name] + copy * step for name, step in strides.items()}
        if "round_id" in table.c:
            values["round_id"] = sa.literal(round_id)
        is_original = (table.c[name] <= step for name, step in (parents or strides).items())
        rows = sa.select(*(values.get(column.name, column) for column in table.c))
        db.session.execute(table.insert().from_select(table.c, rows.where(sa.or_(*is_original))))
        if "id" in table.c and not is_sqlite():
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            db.session.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
