"""What a person meets while someone else's work holds the database or the processor."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Event, Semaphore

import pytest
import sqlalchemy as sa
from flask import request_started
from werkzeug.datastructures import FileStorage

from app.models.base import now
from app.models.proposals import Proposal
from app.services.database import db, transaction
from app.workflow.accounts import passwords
from benchmarks.serving import Server, count
from benchmarks.visiting import Visitor
from tests.support.client import hidden_fields, text_of
from tests.support.desk import PASSWORD
from tests.support.server import eventually


@pytest.mark.parametrize("step", ["submit", "start"])
def test_a_request_is_judged_by_when_it_arrived(desk, client_of, step):
    proposal, pi, has_arrived = desk.proposal_at("draft"), client_of(desk.pi), Event()
    page = (
        f"/proposals/{proposal.id}/send" if step == "submit" else f"/rounds/{desk.round.id}/apply"
    )
    form = hidden_fields(pi.get(page).text) | {"title": "Just in time"}
    with ThreadPoolExecutor() as threads:
        with transaction():
            sa.event.listen(db.engine, "checkout", lambda *_: has_arrived.set())
            answer = threads.submit(pi.post, page, data=form)
            assert has_arrived.wait(30)
            deadline = desk.round.proposals_due_at = now()
        assert answer.result().status_code == 303
    db.session.expire_all()
    if step == "submit":
        assert proposal.submitted_at < deadline
    late = pi.post(page, data=form | {"token": "another"}, follow_redirects=True)
    assert ("The deadline passed" if step == "submit" else "not open") in text_of(late)


def test_sign_ins_wait_for_the_hash_while_saves_go_on(app, desk, client_of, monkeypatch):
    # As if by chance, all posts that can share the lock on a kept answer do.
    monkeypatch.setattr("app.web.core.answers._PUBLIC_POST_DIGITS", 0)
    page, pi = f"/proposals/{desk.proposal_at('draft').id}/details", client_of(desk.pi)
    typed, has_arrived = {"email": desk.officer.email, "password": PASSWORD}, Semaphore(0)
    # More than there are connections to the database.
    crowd = [client_of(None) for _ in range(21)]
    forms = [hidden_fields(each.get("/login").text) | typed for each in crowd]
    db.session.rollback()
    arrivals = request_started.connected_to(lambda _: has_arrived.release(), app)
    with ThreadPoolExecutor(len(crowd) + 1) as threads, arrivals:
        with passwords._hashing.turn():
            answers = [
                threads.submit(each.post, "/login", data=form)
                for each, form in zip(crowd, forms, strict=True)
            ]
            assert all(has_arrived.acquire(timeout=30) for _ in crowd)
            save = threads.submit(pi.submit, page, {"title": "Meanwhile", "amount": "10"})
            assert save.result(timeout=20).status_code == 303
            assert not any(each.done() for each in answers)
        assert {each.result().status_code for each in answers} == {302}


@pytest.mark.full
@pytest.mark.hosts
def test_reads_do_not_queue_behind_waiting_writers(desk):
    pages = [f"/proposals/{desk.proposal_at('draft').id}/details" for _ in range(4)]
    with Server() as server, ThreadPoolExecutor(40) as threads:
        pi = Visitor([server.address], desk.pi.email, PASSWORD)
        eventually(lambda: pi.send("/healthz").status == 200)
        forms = {page: pi.form_at(page) | {"title": "Waiting", "amount": "10"} for page in pages}
        with transaction():
            saves = [
                threads.submit(pi.send, page, forms[page], **{"X-Autosave": "save"})
                for page in pages * 10
            ]
            eventually(lambda: len(server.process.net_connections("tcp")) > len(saves))
            assert [pi.send(page).status for page in ("/healthz", "/", pages[0])] == [200] * 3
            assert not any(each.done() for each in saves)
        assert {each.result().status for each in saves} == {200}


@pytest.mark.full
def test_an_import_runs_in_a_second_process_and_survives_its_death(desk):
    page = f"/rounds/{desk.round.id}/import/proposals"
    rows = (f"A{n},Study {n},100,new{n}@example.org,A Newcomer" for n in range(2000))
    table = "\n".join(["ID,Title,Amount,PI email,PI name", *rows]).encode()
    with Server() as server, ThreadPoolExecutor() as threads:
        officer = Visitor([server.address], desk.officer.email, PASSWORD)
        earlier = set(server.process.children())
        upload = {"table": FileStorage(BytesIO(table), "table.csv")}
        preview = officer.expect(200, page, officer.form_at(page) | upload).text
        form = hidden_fields(preview) | {"confirm": "yes"}
        (second,) = set(server.process.children()) - earlier
        cut_off = threads.submit(officer.send, page, form)
        eventually(lambda: any("/answers/" in each.path for each in second.open_files()))
        second.kill()
        assert cut_off.result().status == 503
        assert count(Proposal) in (0, 2000)
        assert "If you send it again, nothing is done twice." in text_of(cut_off.result())
        for _ in range(2):
            officer.confirm(page, form)
    assert count(Proposal) == 2000
