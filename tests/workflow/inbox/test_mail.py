from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.demo.funder import in_days
from app.errors import NotFound, Refusal
from app.jobs import mail as mail_job
from app.jobs.running import run_job
from app.models.base import now
from app.models.core import Job, JobState, Lane, Mail
from app.models.review.panel import Outcome, Verdict
from app.models.staffing import Duty
from app.services import smtp
from app.services.database import db, transaction
from app.workflow.accounts import passwords
from app.workflow.awards import reports
from app.workflow.core import outbox
from app.workflow.inbox import notices
from app.workflow.review import submission
from app.workflow.staffing import assignments, conflicts
from tests.support.desk import PASSWORD
from tests.support.mail import check_login, drop_waiting_mail, loopback_tls, paths_in, with_login


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


@pytest.fixture
def sent(desk, mail_server):
    drop_waiting_mail()
    return mail_server.work_and_take


def try_each_once():
    for job_id in db.session.scalars(sa.select(Job.id).filter_by(state=JobState.WAITING)).all():
        run_job(job_id)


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
    assert [each["Subject"] for each in sent()] == ["ESR-0001: You have a notice"]


def test_what_people_type_never_reaches_a_header(desk, sent, settings):
    desk.proposal_at("submitted", title="Buses\r\nBcc: x@example.org =?utf-8?q?=0AX-Evil:_1?=")
    [message] = sent()
    assert not any("Evil" in f"{name}{value}" or name == "Bcc" for name, value in message.items())
    assert message.recipients == ["pi@example.org"]
    with pytest.raises(smtp.Undeliverable, match="cannot stand in a mail's header"):
        smtp.send(settings, "=?utf-8?q?=0ABcc?=@example.org", "Hello", "Hello")


def test_many_assignments_make_one_mail(desk, sent):
    numbers = [desk.proposal_at("submitted").id for _ in range(22)]
    sent()
    reviewer = desk.reviewers[0]
    with transaction():
        for number in numbers[:20]:
            assignments.assign(desk.officer, number, Duty.MERIT_REVIEWER, reviewer.id)
    for number in numbers[20:]:
        assignments.assign(desk.officer, number, Duty.MERIT_REVIEWER, reviewer.id)
    first, *later = db.session.scalars(
        sa.select(Mail.due_at).filter_by(user_id=reviewer.id).order_by(Mail.id)
    )
    assert later == [first + outbox.QUIET_TIME] * 3
    [message] = sent()
    assert message["Subject"] == "ESR Desk: 22 new notices"
    assert "And 2 more:" in message.text


@pytest.mark.parametrize("meanwhile", ["conflict", "deactivation", "reading"])
def test_a_notice_is_looked_at_again_when_its_mail_leaves(desk, sent, meanwhile):
    proposal, reviewer = desk.proposal_at("submitted"), desk.reviewers[0]
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    with transaction():
        if meanwhile == "conflict":
            conflicts.declare_conflict(reviewer, proposal.id, "My student.")
        elif meanwhile == "reading":
            notices.open_notice(reviewer, notices.entries_of(reviewer)[0].notice.key)
        else:
            reviewer.active = False
    assert [each for each in sent() if each.recipients == [reviewer.email]] == []


def test_mail_outlasts_a_dead_server_and_then_arrives_once(desk, sent, mail_server):
    assert timedelta(seconds=sum(mail_job.RETRY_SECONDS)) > timedelta(days=3)
    mail_server.stop()
    for _ in range(2):
        desk.proposal_at("submitted")
        try_each_once()
    newest = outbox.undelivered_mail(desk.admin)[0]
    assert (newest.address, newest.job.state) == ("pi@example.org", JobState.WAITING)
    assert newest.job.error.startswith(f"The mail server at 127.0.0.1:{mail_server.port} cannot")
    assert newest.job.due_at > now()
    mail_server.start()
    assert [each["Subject"] for each in sent()] == ["ESR Desk: 2 new notices"]
    assert outbox.undelivered_mail(desk.admin) == []


@pytest.mark.full
def test_a_refused_address_is_given_up_at_once_and_an_admin_can_retry(desk, sent, mail_server):
    mail_server.refusals = {"pi@example.org": "550 No such user"}
    desk.proposal_at("submitted")
    desk.proposal_at("submitted", pi=desk.stranger)
    assert [each.recipients for each in sent()] == [["stranger@example.org"]]
    [failed] = outbox.undelivered_mail(desk.admin)
    assert (failed.job.state, failed.job.failures, failed.job.error) == (
        JobState.FAILED,
        1,
        "The mail server refused the address: 550 No such user",
    )
    with pytest.raises(NotFound):
        outbox.retry_mail(desk.officer, failed.id)
    mail_server.refusals = {"pi@example.org": "451 Try later"}
    assert outbox.retry_mail(desk.admin, failed.id) == 1
    try_each_once()
    assert failed.job.state == JobState.WAITING
    mail_server.refusals = {}
    assert outbox.retry_mail(desk.admin) == 1
    assert failed.job.due_at <= now()
    assert [each.recipients for each in sent()] == [["pi@example.org"]]


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_and_with_a_login(
    settings, mail_server, tmp_path, monkeypatch, security
):
    context = loopback_tls(tmp_path / "server.pem")
    encryption = (
        {"tls_context": context, "require_starttls": True}
        if security == "starttls"
        else {"ssl_context": context, "auth_require_tls": False}
    )
    mail_server.start(authenticator=check_login, auth_required=True, **encryption)
    secure = mail_server.settings(settings, smtp_security=security, **with_login())
    with pytest.raises(smtp.MailError, match="certificate verify failed"):
        smtp.check_connection(secure)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    with pytest.raises(smtp.MailError, match="refused ESR_SMTP_USER and ESR_SMTP_PASSWORD"):
        smtp.check_connection(secure.model_copy(update=with_login("another")))
    smtp.send(secure, "pi@bücher.example.org", "Hello", "Hello")
    assert [each.recipients for each in mail_server.take()] == [["pi@xn--bcher-kva.example.org"]]


@pytest.mark.full
def test_the_owner_is_told_of_a_change_to_how_they_sign_in(desk, sent):
    passwords.change_password(desk.pi, PASSWORD, "quite another password")
    assert [(each.recipients, each["Subject"]) for each in sent()] == [
        (["pi@example.org"], "ESR Desk: Your password was changed")
    ]


def test_a_server_without_starttls_is_sent_nothing(settings, mail_server):
    with pytest.raises(smtp.MailError, match="STARTTLS extension not supported"):
        smtp.send(
            settings.model_copy(update={"smtp_security": "starttls"}), "a@example.org", "A", "B"
        )
    assert mail_server.received == []
