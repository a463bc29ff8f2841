"""What must be the same on SQLite and on PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from app.errors import Refusal
from app.jobs.running import run_waiting_jobs
from app.models.accounts import User
from app.models.decisions import Decision, Disposition
from app.services.database import db, snapshot, transaction
from app.workflow.decisions import deciding
from app.workflow.reporting.verification import verify_everything


def race(app, people, step):
    """Have everyone take a step at one moment, each on their own connection. Counts who could."""
    start = threading.Barrier(len(people))

    def take(user_id):
        with app.app_context():
            user = db.session.get_one(User, user_id)
            start.wait()
            try:
                step(user)
            except Refusal:
                return False
            return True

    with ThreadPoolExecutor(len(people)) as threads:
        return sum(threads.map(take, [person.id for person in people]))


def count(model):
    return db.session.scalar(select(func.count()).select_from(model))


def test_of_simultaneous_decisions_and_releases_exactly_one_stands(app, desk):
    proposal = desk.proposal_at("recommended")
    number = proposal.id
    officers, before = [desk.officer, desk.second_officer] * 3, count(Decision)

    def decide(officer):
        deciding.decide(officer, number, approve=True)

    assert race(app, officers, decide) == 1
    run_waiting_jobs()
    decision = proposal.pending_decision.id
    assert race(app, officers, lambda officer: deciding.release(officer, number, decision)) == 1
    assert count(Decision) == count(Disposition) == before + 1
    assert verify_everything().faults == []


def test_what_a_transaction_has_read_stays_true_until_it_commits(app, desk):
    reader = desk.pi.id

    def add_a_mark(_user):
        with transaction():
            db.session.get_one(User, reader).department += "x"

    race(app, [desk.pi] * 8, add_a_mark)
    db.session.refresh(desk.pi)
    assert desk.pi.department == "x" * 8


def test_a_snapshot_does_not_see_later_writes(app, desk):
    def rename(user):
        with transaction():
            user.name = "Renamed"

    renamed = select(func.count()).where(User.name == "Renamed")
    with snapshot() as connection:
        assert connection.scalar(renamed) == 0
        race(app, [desk.pi], rename)
        assert connection.scalar(renamed) == 0
    assert db.session.scalar(renamed) == 1


def test_text_is_kept_and_ordered_alike(desk):
    typed = ["a b", "B", "ab", "Ábel", "a\0", "𠮷"]
    with transaction():
        for user, department in zip(desk.reviewers + desk.panelists, typed, strict=True):
            user.department = department
    stored = select(User.department).where(User.department != "").order_by(User.department)
    assert db.session.scalars(stored).all() == ["B", "a b", "ab", "a\ufffd", "Ábel", "𠮷"]
    assert db.session.scalar(select(User).filter_by(email="pi@example.org\0")) is None


@pytest.mark.parametrize("number", [2**31, 2**63 - 1])
def test_a_large_number_names_nothing(desk, number):
    assert db.session.get(User, number) is None


def test_search_copes_with_a_word_too_long_to_index(desk, client_of):
    word = "".join(map(chr, range(0xAC00, 0xAC00 + 5000)))
    desk.proposal_at("submitted", title="Hangul", abstract=f"{word} and more")
    officer = client_of(desk.officer)
    for typed, is_found in ((word[:80], True), (word[:79] + "x", False), ('"and mo"', True)):
        assert ("Hangul" in officer.get("/proposals", query_string={"q": typed}).text) == is_found
