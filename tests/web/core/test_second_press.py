"""A second press, a reload or Back gives what the first gave."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from urllib.parse import urlsplit

import pytest
from sqlalchemy import func, select

from app.models.proposals import Proposal
from app.models.rounds import Seat
from app.services import slots
from app.services.database import db
from app.workflow.accounts import invitations, tokens
from app.workflow.rounds import members
from tests.support.accounts import (
    NEW_PASSWORD,
    Phone,
    landing_of,
    make_hashing_cheap,
    recovery_codes_in,
    set_up_phone,
    sign_in,
    sign_out,
)
from tests.support.client import hidden_fields, text_of
from tests.support.desk import PASSWORD

BROWSER = {"Accept": "text/html,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"}
A_TOKEN = {"name": "Pipeline", "scopes": "read", "days": "30"}


@pytest.fixture(autouse=True)
def cheap_hashing(app, desk):
    make_hashing_cheap(app)


def press_twice(client, url, typed):
    """Both at once. The browser hears only the second, so the first one's cookie is lost."""
    form = hidden_fields(client.get(url).text) | typed
    unheard = copy(client)
    unheard._cookies = dict(client._cookies)
    with ThreadPoolExecutor(2) as pool:
        presses = pool.map(
            lambda each: each.post(url, data=form, headers=BROWSER), (unheard, client)
        )
        first, second = presses
    assert (first.status_code, first.location, first.data) == (
        second.status_code,
        second.location,
        second.data,
    )
    return second


def test_a_form_makes_one_record(desk, client_of):
    press_twice(client_of(desk.pi), "/rounds/1/apply", {"title": "Once"})
    assert db.session.scalar(select(func.count(Proposal.id))) == 1


def test_a_record_is_made_once_even_if_the_kept_answer_was_lost(desk, client_of, monkeypatch):
    client = client_of(desk.pi)
    form = hidden_fields(client.get("/rounds/1/apply").text) | {"title": "Once"}
    monkeypatch.setattr(slots.Slot, "write", lambda *_: None)
    first, second = (client.post("/rounds/1/apply", data=form) for _ in range(2))
    assert first.location == second.location == "/proposals/1/details"


def test_save_and_sign_in_signs_in(desk, client_of):
    link = urlsplit(invitations.invite(desk.admin, "new@example.org", "New").link).path
    typed = {"name": "New", "password": NEW_PASSWORD, "password_again": NEW_PASSWORD}
    press_twice(client := client_of(None), link, typed)
    assert landing_of(client) == "/"


def test_changing_a_password_or_giving_a_code_leaves_one_signed_in(desk, client_of):
    typed = {"password": PASSWORD, "new_password": NEW_PASSWORD}
    client = client_of(desk.pi)
    press_twice(client, "/account/password", typed | {"new_password_confirm": NEW_PASSWORD})
    assert landing_of(client) == "/"
    phone, later = set_up_phone(client, NEW_PASSWORD), client_of(None)
    sign_in(later, desk.pi.email, NEW_PASSWORD)
    press_twice(later, "/login/code", {"code": phone.code(1)})
    assert landing_of(later) == "/"


def test_recovery_codes_are_shown_and_work(desk, client_of):
    client, url = client_of(desk.pi), "/account/authenticator/new"
    typed = {"code": Phone(client.get(url).text).code(), "password": PASSWORD}
    codes = recovery_codes_in(client.get(press_twice(client, url, typed).location))
    sign_in(later := client_of(None), desk.pi.email)
    later.submit("/login/code", {"code": codes[0]})
    assert landing_of(later) == "/"


def test_a_token_is_shown_again_only_to_its_own_session_and_is_stored_nowhere(
    desk, client_of, settings
):
    client = client_of(desk.pi)
    address = press_twice(client, "/account/tokens", A_TOKEN).location
    (secret,) = {re.search(r"esr_[\w-]{43}", client.get(address).text)[0] for _ in range(2)}
    assert tokens.recognise(secret)
    stored = (path.read_bytes() for path in settings.data_dir.rglob("*") if path.is_file())
    assert not any(secret.encode() in content for content in stored)
    assert client_of(desk.pi).get(address).location == "/account/tokens"
    sign_out(client)
    sign_in(client, desk.pi.email)
    assert client.get(address).location == "/account/tokens"


def test_downloaded_links_work(desk, client_of):
    invited = members.add_member(
        desk.officer, 1, email="new@example.org", name="New", seat=Seat.MERIT_REVIEWER
    )
    file = press_twice(
        client_of(desk.officer), "/rounds/1/invitations", {"person": invited.user.id}
    )
    assert invitations.find_invitation(re.search(r"/welcome/([\w-]+)", file.text)[1])


def test_an_invitations_link_outlasts_a_reload(desk, client_of):
    client = client_of(desk.admin)
    invited = press_twice(client, "/people", {"name": "New", "email": "new@example.org"})
    address = client.get(invited.location, headers=BROWSER).location
    assert all("/welcome/" in client.get(address).text for _ in range(2))


def test_a_refusal_has_an_address_until_its_form_is_sent_again(desk, client_of):
    client, url = client_of(desk.pi), "/rounds/1/apply"
    address = client.submit(url, {"title": ""}, headers=BROWSER).location
    refused = client.get(address)
    assert (refused.status_code, "This is needed." in refused.text) == (422, True)
    form = hidden_fields(refused.text) | {"title": "Now"}
    client.post(url, data=form, headers=BROWSER | {"Referer": f"http://localhost{address}"})
    assert "That step is over" in text_of(client.get(address, follow_redirects=True))


@pytest.mark.parametrize(
    ("step", "message"), [("select", "Tick at least one"), ("", "Choose what to do with")]
)
def test_acting_on_many_with_nothing_chosen_gives_the_list_with_a_message(
    desk, client_of, step, message
):
    desk.proposal_at("submitted")
    officer = client_of(desk.officer)
    answer = officer.press("/proposals/many", page="/proposals?q=buses", step=step)
    assert answer.location == "/proposals?q=buses"
    assert message in text_of(officer.get(answer.location))


def test_old_answers_are_swept_away(desk, client_of, settings, monkeypatch):
    press_twice(client_of(desk.pi), "/account/tokens", A_TOKEN)
    slots.sweep_slots()
    assert list(settings.data_dir.glob("answers/*"))
    monkeypatch.setattr(slots, "LIFE", -slots.LIFE)
    slots.sweep_slots()
    assert not list(settings.data_dir.glob("answers/*"))
