"""On PostgreSQL, no team waits for an import. All people here are fictional."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from app.models.proposals import Proposal
from app.services import locks
from app.services.database import db, transaction
from app.workflow.reporting.verification import verify_everything
from tests.services.test_locks import settings  # noqa: F401
from tests.support.officers import import_table

pytestmark = pytest.mark.full
HEADER = "ID,Title,Amount,PI email,PI name\n"


def test_a_pi_saves_and_submits_while_an_import_is_open(desk, client_of):
    import_table(desk, "proposals", HEADER + "1,Study 1,5,a@example.org,Al\n")
    rows = "1,Corrected 1,5,a@example.org,Al\n2,Corrected 2,5,b@example.org,Bo\n"
    number, pi = desk.proposal_at("draft").id, client_of(desk.pi)
    typed = {"title": "Typed meanwhile", "abstract": "An abstract.", "amount": "10"}
    with ThreadPoolExecutor() as threads, transaction(locks.BULK):
        import_table(desk, "proposals", HEADER + rows)
        for page, form in (("details", typed), ("send", None)):
            answer = threads.submit(pi.submit, f"/proposals/{number}/{page}", form)
            assert answer.result().status_code == 303
    found = db.session.execute(sa.select(Proposal.title, Proposal.state).order_by(Proposal.id))
    assert found.all() == [
        ("Corrected 1", "selected"),
        ("Typed meanwhile", "submitted"),
        ("Corrected 2", "selected"),
    ]
    assert verify_everything().faults == []
