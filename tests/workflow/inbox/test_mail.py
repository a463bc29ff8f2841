import re

import pytest
import sqlalchemy as sa

from app.demo.funder import in_days
from app.errors import Refusal
from app.models.core import Job, Lane
from app.models.review.panel import Outcome, Terms, Verdict
from app.models.staffing import Duty
from app.services import smtp
from app.services.database import db, transaction
from app.services.templating import day, moment
from app.workflow.accounts import invitations, passwords, registration
from app.workflow.accounts.institution import update_institution
from app.workflow.awards import reports
from app.workflow.inbox import notices
from app.workflow.inbox.reminders import remind
from app.workflow.review import submission
from app.workflow.staffing import assignments, conflicts
from tests.support.desk import PASSWORD
from tests.support.mail import drop_waiting_mail, paths_in


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


@pytest.fixture
def sent(desk, mail_server):
    drop_waiting_mail()
    return mail_server.work_and_take


def test_a_receipt_is_mailed_by_a_job_with_a_link_to_the_page(desk, sent, mail_server, client_of):
    desk.proposal_at("submitted", title="Příliš žluťoučký 巴士")
    assert mail_server.received == []
    assert db.session.scalar(sa.select(Job.lane).order_by(Job.id.desc())) == Lane.MAIL
    [message] = sent()
    assert (message.recipients, message["From"], message["Subject"]) == (
        ["pi@example.org"],
        "ESR Desk <desk@example.org>",
        "ESR-0001: Your proposal was received",
    )
    assert "ESR-0001 Příliš žluťoučký 巴士\nReceived " in message.text
    [path] = paths_in(message)
    assert client_of(desk.pi).get(path).location == "/proposals/1"
    assert sent() == []


@pytest.mark.full
def test_nothing_is_mailed_for_what_is_undone(desk, sent):
    proposal = desk.proposal_at("draft")

    def submit_and_fail():
        with transaction():
            submission.submit_proposal(desk.pi, proposal.id)
            raise Refusal("No.")

    with pytest.raises(Refusal):
        submit_and_fail()
    assert sent() == []


@pytest.mark.full
def test_a_go_and_a_no_go_are_mailed_in_the_same_words(desk, sent):
    go, no_go = desk.proposal_at("decided"), desk.proposal_at("in_review")
    for reader in desk.panelists[:2]:
        desk.review(no_go, reader, Verdict.NO_GO)
    desk.recommend(no_go, Outcome.NO_GO)
    desk.decide(no_go, approve=False, reasons="The risk is not met.")
    sent()
    texts = set()
    for proposal in (go, no_go):
        desk.release(proposal)
        [message] = [each for each in sent() if each.recipients == [desk.pi.email]]
        text = f"{message['Subject']} {message.text}"
        texts.add(text.replace(proposal.reference, "").replace(paths_in(message)[0], ""))
    assert len(texts) == 1
    reports.schedule_report(desk.officer, go.id, in_days(90), is_closing=False)
    assert [each["Subject"] for each in sent()] == ["ESR-0001: There is an update to read"]


def test_what_people_type_never_reaches_a_header(desk, sent, settings):
    desk.proposal_at("submitted", title="Buses\r\nBcc: x@example.org =?utf-8?q?=0AX-Evil:_1?=")
    [message] = sent()
    assert not any("Evil" in f"{name}{value}" or name == "Bcc" for name, value in message.items())
    assert message.recipients == ["pi@example.org"]
    with pytest.raises(smtp.Undeliverable, match="cannot stand in a mail's header"):
        smtp.Connection(settings).send("=?utf-8?q?=0ABcc?=@example.org", "Hello", "Hello")


def test_many_assignments_make_one_mail(desk, sent):
    numbers = [desk.proposal_at("submitted").id for _ in range(22)]
    sent()
    reviewer = desk.reviewers[0]
    with transaction():
        for number in numbers[:20]:
            assignments.assign(desk.officer, number, Duty.MERIT_REVIEWER, reviewer.id)
    for number in numbers[20:]:
        assignments.assign(desk.officer, number, Duty.MERIT_REVIEWER, reviewer.id)
    [message] = sent()
    due_at, zone = desk.round.merit_due_at, desk.round.zone
    assert message["Subject"] == f"Score 22 proposals on merit by {day(due_at, zone)[:-5]}"
    assert message.text.startswith(f"Score 22 proposals on merit by {moment(due_at, zone)}:")
    assert "And 12 more:" in message.text


@pytest.mark.parametrize("meanwhile", ["conflict", "deactivation", "scoring"])
def test_a_notice_is_looked_at_again_when_its_mail_leaves(desk, sent, meanwhile):
    proposal, reviewer = desk.proposal_at("submitted"), desk.reviewers[0]
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    with transaction():
        if meanwhile == "conflict":
            conflicts.declare_conflict(reviewer, proposal.id, "My student.")
        elif meanwhile == "scoring":
            desk.score(proposal, reviewer)
        else:
            reviewer.active = False
    assert [each for each in sent() if each.recipients == [reviewer.email]] == []


def test_news_that_was_read_meanwhile_is_not_mailed(desk, sent):
    desk.proposal_at("submitted")
    notices.open_notice(desk.pi, notices.entries_of(desk.pi)[0].notice.key)
    assert sent() == []


@pytest.mark.full
def test_no_mail_about_an_award_tells_that_there_is_one(desk, sent):
    proposal = desk.proposal_at("reviewed")
    terms = Terms(text="Publish the consent form.", due_on=in_days(3))
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=(terms,))
    desk.decide(proposal)
    sent()
    desk.release(proposal)
    remind()
    mails = {each.recipients[0]: f"{each['Subject']}\n{each.text}" for each in sent()}
    assert mails[desk.pi.email].startswith("Reminder: Send what the review asks of you by ")
    assert not re.search("condition|award|payment|consent", mails[desk.pi.email], re.IGNORECASE)
    assert proposal.reference not in mails[desk.finance.email]
    assert proposal.title not in mails[desk.finance.email]


def test_replies_go_to_the_institutions_contact(desk, sent):
    desk.proposal_at("submitted")
    update_institution(desk.admin, contact_email="ethics@example.org")
    assert [each["Reply-To"] for each in sent()] == ["ethics@example.org"]


def test_the_owner_is_told_of_a_new_password_even_if_the_notice_was_read(desk, sent):
    passwords.change_password(desk.pi, PASSWORD, "quite another password")
    notices.open_notice(desk.pi, notices.entries_of(desk.pi)[0].notice.key)
    [message] = sent()
    assert message.recipients == ["pi@example.org"]
    assert message["Subject"] == "ESR Desk: Your password was changed"
    assert "/forgot-password" in paths_in(message)


def test_a_reset_by_link_is_told_at_once_but_a_first_password_is_not(desk, sent, mail_server):
    def use_link():
        [message] = mail_server.work_on_what_is_due_and_take()
        token = paths_in(message)[0].rpartition("/")[2]
        invitations.accept_invitation(token, name="A Name", password_hash=desk.officer.password)
        return [
            (each.recipients, each["Subject"])
            for each in mail_server.work_on_what_is_due_and_take()
        ]

    registration.ask_to_reset_password(desk.pi.email)
    assert use_link() == [
        (["pi@example.org"], "ESR Desk: Your password was changed, with a reset link")
    ]
    invitations.invite(desk.officer, "guy@example.org", "Guy")
    assert use_link() == []
    assert sent() == []
