"""The daily mail, and the reminders of chairs and officers that go with it."""

from datetime import datetime, time, timedelta

import pytest
import sqlalchemy as sa

from app.jobs.periodic import roundups
from app.models.base import now
from app.models.core import Mail, MailState
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.accounts import passwords
from app.workflow.inbox import daily
from app.workflow.staffing import assignments
from tests.support.desk import PASSWORD
from tests.support.mail import drop_waiting_mail


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


def subjects_to(user, messages):
    return [each["Subject"] for each in messages if each.recipients == [user.email]]


@pytest.fixture
def assigned(desk):
    """A reviewer who has chosen the daily mail, and has just been given a proposal."""
    proposal, reviewer = desk.proposal_at("submitted"), desk.reviewers[0]
    daily.choose_daily_mail(reviewer, True)
    drop_waiting_mail()
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    return reviewer


def test_daily_mail_waits_for_eight_in_the_rounds_zone(desk, assigned, mail_server):
    assert mail_server.work_on_what_is_due_and_take() == []
    due_at = db.session.scalars(sa.select(Mail.due_at).filter_by(state=MailState.WAITING)).one()
    assert due_at.astimezone(desk.round.zone).time() == time(8)
    assert due_at < now() + timedelta(hours=25)
    [subject] = subjects_to(assigned, mail_server.work_and_take())
    assert subject.startswith("Score ESR-0001 on merit by ")


@pytest.mark.full
@pytest.mark.parametrize("cause", ["a near date", "a new password", "a change of mind"])
def test_what_cannot_wait_goes_at_once_with_the_rest(desk, assigned, mail_server, cause):
    if cause == "a near date":
        with transaction():
            desk.round.merit_due_at = now() + timedelta(hours=20)
    else:
        assert mail_server.work_on_what_is_due_and_take() == []
    if cause == "a new password":
        passwords.change_password(assigned, PASSWORD, "quite another password")
    if cause == "a change of mind":
        daily.choose_daily_mail(assigned, False)
    [message] = mail_server.work_on_what_is_due_and_take()
    assert "Score ESR-0001 on merit by " in message.text


def test_the_choice_is_made_on_the_account_page(desk, client_of):
    client = client_of(desk.pi)
    assert "The daily mail leaves at 08:00" in client.get("/account").text
    client.submit("/account", {"name": desk.pi.name, "mail": "daily"})
    db.session.expire_all()
    assert desk.pi.wants_daily_mail


@pytest.mark.full
def test_chairs_and_officers_are_reminded_on_mondays_and_once_before_a_date(
    desk, mail_server, monkeypatch
):
    waiting = [desk.proposal_at("in_review") for _ in range(2)]
    desk.proposal_at("recommended")
    today = now().astimezone(desk.round.zone).date()
    monday = datetime.combine(today + timedelta(days=7 - today.weekday()), time(), desk.round.zone)
    with transaction():
        for proposal in waiting:
            proposal.cycle.readers_due_at = monday + timedelta(days=4, hours=17)
    drop_waiting_mail()
    mailed = []
    for day in range(7):
        for hour in (6, 7, 7, 8):
            at = monday + timedelta(days=day, hours=hour, minutes=7)
            monkeypatch.setattr("app.workflow.inbox.roundups.now", lambda at=at: at)
            roundups.run()
        messages = mail_server.work_and_take()
        for user in (desk.chair, desk.officer):
            mailed += [(day, each) for each in subjects_to(user, messages)]
    friday = monday + timedelta(days=4)
    chairs = (
        f"Reminder: Rule on exceptions by {friday.day} {friday:%B} (2 proposals), and 1 other thing"
    )
    assert mailed == [(0, chairs), (0, "Reminder: Decide (ESR-0003)"), (3, chairs)]
