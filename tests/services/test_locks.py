"""On PostgreSQL, work on one proposal waits for no other team."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from app.models.accounts import User
from app.services import locks
from app.services.database import db, locking, transaction
from app.workflow.core.warnings import Unheeded
from app.workflow.decisions import deciding
from app.workflow.inbox.notices import inbox_of
from app.workflow.reporting.verification import verify_everything
from tests.support.client import hidden_fields, text_of
from tests.support.server import eventually

pytestmark = pytest.mark.full


@pytest.fixture
def settings(migrated_at, postgresql_url):
    return migrated_at(postgresql_url)


@contextmanager
def held_elsewhere(lock):
    """As by another host, in the middle of its work."""
    with db.engine.connect() as connection:
        lock.take(connection, 30)
        yield


def waiting_writers():
    with db.engine.connect() as connection:
        ours = "datname = current_database() AND wait_event_type = 'Lock'"
        return connection.scalar(sa.text(f"SELECT count(*) FROM pg_stat_activity WHERE {ours}"))


@pytest.mark.parametrize("is_bulk", [False, True])
def test_a_team_saves_and_submits_beside_other_work(app, desk, client_of, is_bulk):
    busy, ours = desk.proposal_at("draft", pi=desk.stranger), desk.proposal_at("draft")
    pi = client_of(desk.pi)

    def lock_everything():
        with app.app_context(), transaction():
            pass

    with ThreadPoolExecutor() as threads:
        with held_elsewhere(locks.BULK if is_bulk else locks.on_proposal(busy.id)):
            staff = threads.submit(lock_everything)
            eventually(waiting_writers)
            typed = {"title": "Typed meanwhile", "abstract": "An abstract.", "amount": "10"}
            assert pi.submit(f"/proposals/{ours.id}/details", typed).status_code == 303
            assert pi.submit(f"/proposals/{ours.id}/send").status_code == 303
            assert not staff.done()
        staff.result()
    assert (ours.state, ours.title) == ("submitted", "Typed meanwhile")


def test_notices_are_opened_and_marked_read_beside_bulk_work(desk, client_of, monkeypatch):
    desk.proposal_at("preparing")
    pi, (newest, *_) = client_of(desk.pi), inbox_of(desk.pi, 1)[0]
    monkeypatch.setattr(locks, "WAIT_SECONDS", 1)
    with held_elsewhere(locks.BULK):
        assert pi.press(f"/notices/{newest.notice.key}/read").status_code == 303
        assert pi.get(f"/notices/{newest.notice.key}").status_code == 302


def test_a_lock_that_is_not_had_in_time_is_a_503_and_loses_nothing(
    desk, client_of, api_of, monkeypatch
):
    number, pi, api = desk.proposal_at("draft").id, client_of(desk.pi), api_of(desk.pi)
    page = f"/proposals/{number}/details"
    form = hidden_fields(pi.get(page).text) | {"title": "Kept for later", "amount": "10"}
    monkeypatch.setattr(locks, "WAIT_SECONDS", 1)
    with held_elsewhere(locks.on_proposal(number)):
        refused = pi.post(page, data=form, headers={"Origin": "http://localhost"})
        called = api.post(f"/proposals/{number}/artifacts", json={"kind": "model_card"})
    assert (refused.status_code, called.status_code) == (503, 503)
    assert "The server is too busy just now." in text_of(refused)
    assert "Kept for later" in refused.text
    assert pi.post(page, data=form).status_code == 303


def test_simultaneous_submissions_keep_the_register_whole(desk, client_of):
    pages = [f"/proposals/{desk.proposal_at('draft').id}/send" for _ in range(8)]
    clients, start = [client_of(desk.pi) for _ in pages], threading.Barrier(len(pages))

    def submit(client, page):
        form = hidden_fields(client.get(page).text)
        start.wait()
        return client.post(page, data=form).status_code

    with ThreadPoolExecutor(len(pages)) as threads:
        assert set(threads.map(submit, clients, pages)) == {303}
    assert verify_everything().faults == []


def test_two_selections_at_once_cannot_pass_the_budget_unwarned(app, desk):
    first, second = (desk.proposal_at("scored", amount=500_000).id for _ in range(2))
    officer_id = desk.officer.id

    def select_second():
        with app.app_context(), locking(locks.on_proposal(second)):
            officer = db.session.get_one(User, officer_id)
            deciding.decide_on_merit(officer, second, select_it=True, reasons="")

    with ThreadPoolExecutor() as threads:
        with transaction(locks.on_proposal(first)):
            deciding.decide_on_merit(desk.officer, first, select_it=True, reasons="")
            rival = threads.submit(select_second)
            eventually(lambda: rival.done() or waiting_writers())
        with pytest.raises(Unheeded, match="past its budget"):
            rival.result()
