"""When mail leaves, in what order, and what happens if the server refuses it."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.models.core import Job, Mail, MailState
from app.services.database import db, transaction
from app.workflow.accounts import invitations
from app.workflow.accounts.people import find_user
from app.workflow.accounts.registration import ask_to_reset_password
from app.workflow.admin.health.mail import mail_counts, retry_mail, undelivered_mail
from app.workflow.inbox import mail_queue, sending
from tests.support.client import text_of
from tests.support.mail import drop_waiting_mail, invite_many, let_pass, recipients_of

GMAIL_QUOTA = "550 5.4.5 Daily user sending limit exceeded."


@pytest.fixture
def caps():
    return {}


@pytest.fixture
def settings(settings, mail_server, caps):
    return mail_server.settings(settings, **caps)


@pytest.fixture
def sent(desk, mail_server):
    drop_waiting_mail()
    return mail_server.work_on_what_is_due_and_take


def test_a_backlog_takes_one_job_and_one_connection_and_a_reset_goes_first(desk, sent, mail_server):
    last_job = sa.select(sa.func.max(Job.id))
    before, guests = db.session.scalar(last_job), invite_many(12)
    assert db.session.scalar(last_job) == before + 1
    desk.proposal_at("submitted")
    ask_to_reset_password(desk.officer.email)
    assert recipients_of(sent()) == [desk.officer.email, desk.pi.email, *guests]
    assert len({port for _, port in mail_server.attempts}) == 1


@pytest.mark.parametrize(
    ("caps", "period"),
    [({"mail_per_minute": 10}, {"minutes": 1}), ({"mail_per_day": 10}, {"days": 1})],
)
@pytest.mark.full
def test_a_cap_holds_back_all_but_what_someone_waits_for(desk, sent, period):
    guests = invite_many(12)
    assert recipients_of(sent()) == guests[:8]
    ask_to_reset_password(desk.pi.email)
    assert recipients_of(sent()) == [desk.pi.email]
    let_pass(**period)
    assert recipients_of(sent()) == guests[8:]


def test_notices_wait_five_minutes_after_an_invitation_and_after_each_other(desk, sent):
    guest = invitations.invite(desk.officer, "guy@example.org", "Guy").user
    desk.proposal_at("submitted", pi=guest)
    assert [each["Subject"] for each in sent()] == ["You are invited to ESR Desk"]
    let_pass(minutes=3)
    desk.proposal_at("submitted", pi=guest)
    assert sent() == []
    let_pass(minutes=2)
    assert [each["Subject"] for each in sent()] == ["Your proposal was received (2 proposals)"]
    desk.proposal_at("submitted", pi=guest)
    assert sent() == []


def test_mail_outlasts_a_dead_server_and_the_five_minutes_run_from_its_sending(
    desk, sent, mail_server
):
    mail_server.stop()
    for _ in range(2):
        desk.proposal_at("submitted")
        assert sent() == []
        let_pass(minutes=10)
    [waiting] = undelivered_mail(desk.admin)
    assert waiting.error.startswith(f"The mail server at 127.0.0.1:{mail_server.port} cannot")
    mail_server.start()
    assert [each["Subject"] for each in sent()] == ["Your proposal was received (2 proposals)"]
    assert undelivered_mail(desk.admin) == []
    desk.proposal_at("submitted")
    assert sent() == []


@pytest.mark.full
def test_two_invitations_that_wait_together_are_one_mail(desk, sent):
    guest = invitations.invite(desk.officer, "guy@example.org", "Guy").user
    invitations.invite_again(desk.officer, guest.id)
    assert recipients_of(sent()) == [guest.email]


def test_a_spent_quota_costs_a_few_attempts_and_loses_nothing(sent, mail_server):
    guests = invite_many(24)
    mail_server.on_data = lambda message: GMAIL_QUOTA
    assert sent() == []
    assert len(mail_server.attempts) == sending.MOST_REFUSALS
    assert mail_counts() == (0, 24, 0)
    mail_server.on_data = lambda message: None
    let_pass(seconds=11)
    assert sorted(recipients_of(sent())) == sorted(guests)


@pytest.mark.full
def test_refused_mail_does_not_keep_the_rest_waiting_behind_it(sent, mail_server):
    guests = invite_many(12)
    mail_server.refusals = dict.fromkeys(guests[:10], "554 5.7.1 Relay access denied")
    first = sent()
    let_pass(seconds=11)
    assert recipients_of(first + sent()) == guests[10:]


@pytest.mark.full
def test_mail_is_given_up_after_three_days_and_the_admin_can_start_again(desk, sent, mail_server):
    mail_server.stop()
    guests = invite_many(2)
    mail_server.work_and_take()
    assert mail_counts() == (0, 0, 2)
    mail = undelivered_mail(desk.admin)[0]
    assert timedelta(days=3) < mail.due_at - mail.created_at < timedelta(days=3, hours=2)
    assert mail.failures == len(mail_queue.RETRY_SECONDS) + 1
    mail_server.start()
    retry_mail(desk.admin)
    assert recipients_of(sent()) == guests


@pytest.mark.full
def test_a_job_leaves_mail_alone_while_another_holds_some(desk, sent):
    guests = invite_many(2)
    with transaction():
        holder = db.session.scalars(sa.select(Job).order_by(Job.id.desc())).first()
        holder.due_at += timedelta(minutes=1)
        mail_queue.change(Mail.address == guests[0], state=MailState.SENDING, job_id=holder.id)
    ask_to_reset_password(desk.pi.email)
    assert sent() == []
    # It runs again, as after a crash.
    let_pass(minutes=1)
    assert recipients_of(sent()) == [*guests, desk.pi.email]


def test_a_bounced_invitation_is_on_the_persons_page_and_the_admins_home(
    desk, sent, mail_server, client_of
):
    admin, officer = client_of(desk.admin), client_of(desk.officer)
    mail_server.refusals = {"guest0@example.org": "550 5.1.1 No such user"}
    guests = invite_many(2)
    assert recipients_of(sent()) == guests[1:]
    page = f"/people/{find_user(guests[0]).id}"
    assert "1 mail could not be delivered" in text_of(admin.get("/"))
    assert "could not be delivered" not in text_of(officer.get("/"))
    assert "refused the address: 550 5.1.1 No such user" in text_of(admin.get("/system"))

    dismissal = f"/system/mail/{undelivered_mail(desk.admin)[0].id}/dismiss"
    assert officer.press(dismissal).status_code == 404
    admin.press(dismissal)
    assert "could not be delivered" not in text_of(admin.get("/"))
    assert "550 5.1.1 No such user" in text_of(officer.get(page))

    mail_server.refusals = {}
    officer.press(f"{page}/invitation")
    assert recipients_of(sent()) == guests[:1]
    assert "could not be delivered" not in text_of(officer.get(page))
