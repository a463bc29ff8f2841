"""On PostgreSQL, coming and going waits for no bulk work, and an address gets one account."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.services import locks
from app.services.database import locking, transaction
from app.workflow.accounts import invitations
from app.workflow.accounts.claims import Claims
from app.workflow.accounts.single_sign_on import admit
from tests.services.test_locks import held_elsewhere, settings, waiting_writers  # noqa: F401
from tests.support.accounts import api_status_of, landing_of, sign_out
from tests.support.server import eventually

pytestmark = pytest.mark.full


def test_signing_in_and_out_and_using_a_token_wait_for_no_bulk_work(app, desk, client_of):
    noor = Claims("https://login.example.org", "n1", desk.stranger.email, "Noor Rahman")
    client, api_status = client_of(desk.pi), api_status_of(app, desk.pi)
    with held_elsewhere(locks.BULK):
        assert admit(noor).user.name == "Noor Rahman"
        sign_out(client)
        assert (landing_of(client), api_status()) == ("/login", 200)
    with held_elsewhere(locks.EVERYTHING):
        assert admit(noor).user == desk.stranger


def test_an_address_invited_from_two_proposals_at_once_gets_one_account(app, desk):
    first, second = (desk.proposal_at("draft").id for _ in range(2))

    def invite():
        return invitations.invite(None, "guest@example.net", "A Guest").user.id

    def invite_elsewhere():
        with app.app_context(), locking(locks.on_proposal(second)):
            return invite()

    with ThreadPoolExecutor() as threads:
        with transaction(locks.on_proposal(first)):
            made, later = invite(), threads.submit(invite_elsewhere)
            eventually(waiting_writers)
        assert later.result() == made
