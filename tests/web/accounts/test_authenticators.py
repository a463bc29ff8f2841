from concurrent.futures import ThreadPoolExecutor

import pytest

from app.models.accounts import Office
from app.workflow.accounts import authenticators, invitations
from app.workflow.accounts.offices import set_offices
from tests.support.accounts import (
    NEW_PASSWORD,
    Phone,
    api_status_of,
    landing_of,
    last_event,
    make_hashing_cheap,
    recovery_codes_in,
    set_up_phone,
    sign_in,
    use_link,
)
from tests.support.client import hidden_fields, text_of
from tests.support.desk import PASSWORD

SET_UP = "/account/authenticator/new"


@pytest.fixture(autouse=True)
def cheap_hashing(app, desk):
    make_hashing_cheap(app)


@pytest.fixture
def phone(desk, client_of, cheap_hashing):
    return set_up_phone(client_of(desk.officer))


@pytest.fixture
def halfway(client_of):
    """A browser in which the officer has given their password, and no code yet."""

    def give_password():
        client = client_of(None)
        assert sign_in(client, "officer@example.org").location == "/login/code"
        return client

    return give_password


def enter(client, code, url="/login/code"):
    return client.submit(url, {"code": code})


def test_setting_up_needs_the_password_and_a_code_and_stores_neither_in_the_clear(desk, client_of):
    client = client_of(desk.pi)
    page = client.get(SET_UP).text
    phone = Phone(page)
    for code, password in ((phone.code(), "wrong"), (phone.code(5), PASSWORD), ("²" * 6, PASSWORD)):
        assert client.submit(SET_UP, {"code": code, "password": password}).status_code == 422
    assert desk.pi.totp_secret is None

    codes = recovery_codes_in(client.submit(SET_UP, {"code": phone.code(), "password": PASSWORD}))
    assert len(set(codes)) == 8
    assert page.partition("secret=")[2][:32] not in desk.pi.totp_secret
    assert codes[0].replace("-", "") not in str(desk.pi.recovery_digests)
    assert landing_of(client) == "/"


def test_a_password_alone_opens_nothing(desk, phone, halfway):
    client = halfway()
    token = hidden_fields(client.get("/login/code").text)["csrf_token"]
    for url in ("/proposals.csv", "/account/password", "/account/authenticator", SET_UP):
        assert client.get(url).location.startswith("/login"), url
        answer = client.post(url, data={"csrf_token": token, "password": PASSWORD, "remove": "1"})
        assert answer.status_code in (302, 401), url
    assert desk.officer.totp_secret
    assert enter(client, phone.code(1), "/login/code?next=/people").location == "/people"
    assert landing_of(client) == "/"


def test_a_code_works_once_even_when_sent_twice_together(phone, halfway):
    assert enter(halfway(), phone.code()).status_code == 422
    for code in (phone.code(1), phone.recovery_codes[0].upper().replace("-", " ")):
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(enter, [halfway() for _ in range(3)], [code] * 3)
        assert sorted(each.status_code for each in answers) == [302, 422, 422]
    client = halfway()
    enter(client, phone.recovery_codes[1])
    assert "You have 6 left." in text_of(client.get("/"))


def test_a_code_is_taken_from_a_clock_a_minute_off_and_no_more(desk, client_of):
    client = client_of(desk.pi)
    phone = Phone(client.get(SET_UP).text)
    for steps, status in ((-4, 422), (4, 422), (-2, 200)):
        code = phone.code(steps)
        typed = {"code": f"{code[:3]} {code[3:]}", "password": PASSWORD}
        assert client.submit(SET_UP, typed).status_code == status


def test_codes_are_limited_however_often_the_password_is_given(phone, halfway):
    assert {enter(halfway(), phone.code(5)).status_code for _ in range(10)} == {422}
    assert enter(halfway(), phone.code(1)).status_code == 429
    assert enter(halfway(), phone.recovery_codes[0]).status_code == 429


def test_a_reset_link_does_not_replace_the_code_nor_does_someone_elses(desk, phone, client_of):
    client = client_of(desk.pi)
    set_up_phone(client)
    use_link(client, invitations.issue_password_link(None, desk.officer.id))
    assert landing_of(client) == "/login/code"
    enter(client, phone.code(1))
    assert desk.officer.email in client.get("/account").text


def test_requiring_it_stops_the_open_sessions_of_staff_and_keeps_their_text(desk, client_of):
    admin, officer, pi = map(client_of, (desk.admin, desk.officer, desk.pi))
    form = hidden_fields(officer.get("/account").text) | {"name": "Olga", "expertise": "Half typed"}
    assert officer.press("/people/sign-in", required="yes").status_code == 404

    admin.press("/people/sign-in", required="yes")
    assert [landing_of(each) for each in (admin, officer, pi)] == [SET_UP, SET_UP, "/"]
    refused = officer.post("/account", data=form, headers={"Origin": "http://localhost"})
    assert (refused.status_code, "Half typed" in refused.text) == (401, True)
    set_up_phone(officer)
    assert officer.post("/account", data=form).status_code == 303
    set_offices(None, desk.pi.id, frozenset({Office.AUDITOR}))
    assert landing_of(pi) == SET_UP

    set_up_phone(admin)
    admin.press("/people/sign-in", required="no")
    assert landing_of(pi) == "/"


def test_invited_staff_set_one_up_before_anything_else(desk, client_of):
    authenticators.require_of_staff(desk.admin, required=True)
    client = client_of(None)
    use_link(
        client, invitations.invite(None, "new@example.org", "N", frozenset({Office.FINANCE})).link
    )
    assert landing_of(client) == SET_UP
    set_up_phone(client, NEW_PASSWORD)
    assert landing_of(client) == "/"


def test_its_owner_renews_the_codes_or_removes_it_with_their_password(desk, phone, halfway):
    client, waiting, url = halfway(), halfway(), "/account/authenticator"
    enter(client, phone.code(1))
    assert client.submit(url, {"password": "wrong", "remove": "1"}).status_code == 422
    renewed = recovery_codes_in(client.submit(url, {"password": PASSWORD}))
    assert enter(halfway(), phone.recovery_codes[0]).status_code == 422
    assert enter(halfway(), renewed[0]).location == "/"

    client.submit(url, {"password": PASSWORD, "remove": "1"})
    assert desk.officer.totp_secret is None
    assert (landing_of(client), landing_of(waiting)) == ("/", "/login")


def test_an_admin_resets_a_lost_one_but_not_their_own(app, desk, phone, halfway, client_of):
    admin, waiting, api_status = client_of(desk.admin), halfway(), api_status_of(app, desk.officer)
    url = f"/people/{desk.officer.id}/reset-authenticator"
    assert client_of(desk.second_officer).press(url).status_code == 403

    admin.press(url)
    assert (last_event().tag, last_event().actor) == ("account.authenticator_reset", desk.admin)
    assert (landing_of(waiting), api_status()) == ("/login", 401)
    assert sign_in(client_of(None), "officer@example.org").location == "/"
    set_up_phone(admin)
    assert admin.press(f"/people/{desk.admin.id}/reset-authenticator").status_code == 403
