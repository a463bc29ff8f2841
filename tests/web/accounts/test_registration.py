from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.errors import Refusal
from app.jobs.periodic import old_requests
from app.models.accounts import NO_PASSWORD, Invitation, User
from app.models.base import now
from app.models.core import Mail, MailPurpose
from app.services.database import db, transaction
from app.workflow.accounts import invitations, people
from app.workflow.core import outbox
from app.workflow.staffing import teams
from tests.support.client import text_of
from tests.support.desk import PASSWORD
from tests.support.mail import drop_waiting_mail, paths_in

NEW_PASSWORD = {"password": "quite another password", "password_again": "quite another password"}


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


@pytest.fixture
def sent(desk, mail_server):
    drop_waiting_mail()
    return mail_server.work_and_take


@pytest.fixture
def link_for(client_of, sent):
    def ask(page, email):
        client_of(None).submit(page, {"email": email})
        [message] = sent()
        assert message.recipients == [email.lower()]
        return paths_in(message)[0]

    return ask


def signs_in(client, email, password):
    client.submit("/login", {"email": email, "password": password})
    return client.get("/").status_code == 200


def everything_stored():
    tables = sa.inspect(db.engine).get_table_names()
    return str([db.session.execute(sa.text(f'SELECT * FROM "{each}"')).all() for each in tables])


def test_an_applicant_registers_by_confirming_their_address(client_of, link_for):
    client = client_of(None)
    assert 'href="/register"' in client.get("/login").text
    link = link_for("/register", "New@Example.org")
    assert people.find_user("new@example.org") is None
    assert link.rpartition("/")[2] not in everything_stored()
    client.submit(link, {"name": "Nia New", "email": "officer@example.org", **NEW_PASSWORD})
    user = people.find_user("new@example.org")
    assert (user.name, user.offices) == ("Nia New", frozenset())
    assert "Nia New" in text_of(client.get("/"))
    assert client_of(None).get(link).status_code == 404


@pytest.mark.parametrize(
    "email", ["a@example.com", "a@notexample.org", "a@example.org.example.com"]
)
def test_other_domains_cannot_register(client_of, sent, email):
    response = client_of(None).submit("/register", {"email": email})
    assert "Give an address at example.org" in text_of(response)
    assert sent() == []


@pytest.mark.parametrize("page", ["/register", "/forgot-password"])
@pytest.mark.full
def test_the_answer_and_the_work_are_the_same_with_or_without_an_account(client_of, sent, page):
    statements, outcomes = [], []
    sa.event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for email in ("pi@example.org", "nobody@example.org"):
        statements.clear()
        response = client_of(None).submit(page, {"email": email}, follow_redirects=True)
        outcomes.append((response.text, list(statements)))
    assert outcomes[0] == outcomes[1]
    assert "Check your mail" in outcomes[0][0]
    assert len(sent()) == (2 if page == "/register" else 1)


def test_a_reset_ends_the_old_password_its_sessions_and_other_links(desk, client_of, link_for):
    session = client_of(desk.pi)
    first, second = (link_for("/forgot-password", desk.pi.email) for _ in range(2))
    assert session.get("/").status_code == 200
    client_of(None).submit(first, {"name": "Someone Else", **NEW_PASSWORD})
    assert desk.pi.name == "Ines Duarte"
    assert session.get("/").status_code == 302
    assert client_of(None).get(second).status_code == 404
    assert not signs_in(client_of(None), desk.pi.email, PASSWORD)
    assert signs_in(client_of(None), desk.pi.email, NEW_PASSWORD["password"])


@pytest.mark.full
def test_a_reset_link_lasts_an_hour(desk, client_of, link_for):
    link = link_for("/forgot-password", desk.pi.email)
    with transaction():
        invitation = db.session.scalars(sa.select(Invitation)).one()
        assert invitation.expires_at < now() + timedelta(hours=1)
        invitation.expires_at -= timedelta(hours=1)
    assert client_of(None).get(link).status_code == 404


def test_a_reset_does_not_get_past_the_authenticator(desk, client_of, link_for):
    with transaction():
        desk.officer.totp_secret = "any secret"
    client = client_of(None)
    client.submit(link_for("/forgot-password", desk.officer.email), NEW_PASSWORD)
    assert client.get("/proposals").status_code == 302
    assert desk.officer.totp_secret == "any secret"


def test_a_single_sign_on_account_never_gets_a_password(desk, client_of, link_for):
    earlier = link_for("/forgot-password", desk.pi.email)
    with transaction():
        desk.pi.oidc_issuer, desk.pi.oidc_subject, desk.pi.password = "issuer", "7", NO_PASSWORD
    assert client_of(None).get(earlier).status_code == 404
    for page in ("/forgot-password", "/register"):
        assert link_for(page, desk.pi.email) == "/login"
    with pytest.raises(Refusal, match="signs in by single sign-on"):
        invitations.issue_password_link(None, desk.pi.id)


@pytest.mark.full
def test_a_deactivated_account_is_mailed_nothing(desk, client_of, sent):
    with transaction():
        desk.pi.active = False
    for page in ("/forgot-password", "/register"):
        client_of(None).submit(page, {"email": desk.pi.email})
    assert sent() == []


@pytest.mark.full
def test_mail_to_one_address_is_limited_without_a_word(desk, client_of, sent):
    def ask(times):
        for page in ["/forgot-password", "/register"] * (times // 2):
            assert client_of(None).submit(page, {"email": "PI@example.org"}).status_code == 303
        with transaction():
            for each in db.session.scalars(sa.select(Mail)):
                each.created_at -= timedelta(hours=2)
        return len(sent())

    assert [ask(4) for _ in range(5)] == [3, 3, 3, 1, 0]


@pytest.mark.full
def test_past_the_limit_for_all_addresses_a_request_is_refused(desk, client_of):
    row = {"purpose": MailPurpose.REGISTRATION, "address": "a@example.org"}
    with transaction():
        db.session.execute(sa.insert(Mail), [row] * outbox.HOURLY_IN_ALL)
    response = client_of(None).submit("/forgot-password", {"email": desk.pi.email})
    assert "The limit of 1,000 such mails an hour is reached" in text_of(response)


@pytest.mark.full
def test_old_requests_are_forgotten(link_for):
    link_for("/register", "typo@example.org")
    with transaction():
        request = db.session.scalars(sa.select(Mail).filter_by(user_id=None)).one()
        request.created_at = db.session.scalar(sa.select(Invitation)).expires_at = (
            now() - timedelta(31)
        )
    old_requests.run()
    assert "typo@" not in everything_stored()


@pytest.mark.full
def test_an_invitation_is_mailed_and_never_shown(desk, client_of, sent):
    person = {"name": "Guy Guest", "email": "guy@example.com"}
    page = client_of(desk.officer).submit("/people", person, follow_redirects=True)
    assert "An invitation is being mailed to guy@example.com." in text_of(page)
    assert "/welcome/" not in page.text
    [first] = paths_in(*sent())
    guest = people.find_user("guy@example.com")
    again = client_of(desk.officer).press(f"/people/{guest.id}/invitation")
    assert again.status_code == 303
    [second] = paths_in(*sent())
    assert client_of(None).get(first).status_code == 404
    client_of(None).submit(second, {"name": "Guy Guest", **NEW_PASSWORD})
    assert signs_in(client_of(None), guest.email, NEW_PASSWORD["password"])


@pytest.mark.full
def test_a_collaborator_with_no_account_is_asked_to_register(desk, client_of, sent):
    proposal = desk.proposal_at("draft")
    for email in ("cal@example.org", "cal@example.com"):
        teams.add_collaborator(desk.pi, proposal.id, name="Cal", email=email)
    [message] = (each for each in sent() if each.recipients[0].startswith("cal@"))
    assert message.recipients == ["cal@example.org"]
    home = client_of(None).submit(
        paths_in(message)[0], {"name": "Cal", **NEW_PASSWORD}, follow_redirects=True
    )
    assert "Ines Duarte invites you to the team" in text_of(home)


def test_the_first_account_comes_before_any_other(app, client_of):
    link = invitations.first_account_link().partition("example.org")[2]
    assert client_of(None).get(link).status_code == 200
    assert client_of(None).get("/register").status_code == 404
    with transaction():
        by_sign_on = {"oidc_issuer": "issuer", "oidc_subject": "7", "password": NO_PASSWORD}
        db.session.add(User(email="a@example.org", name="A", **by_sign_on))
    assert invitations.first_account_link() is None
    assert client_of(None).get(link).status_code == 404


class TestWithMailOff:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(update={"smtp_host": None})

    def test_nobody_can_ask_for_a_link_and_the_inviter_is_shown_it(self, desk, client_of):
        for page in ("/register", "/forgot-password"):
            assert client_of(None).get(page).status_code == 404
            assert page not in client_of(None).get("/login").text
        assert "/welcome/" in invitations.invite(desk.officer, "guy@example.com", "Guy").link
        desk.proposal_at("submitted")
        assert db.session.scalar(sa.select(Mail)) is None
