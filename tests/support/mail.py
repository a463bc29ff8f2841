import re
import ssl
from datetime import timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

import pytest
import sqlalchemy as sa
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import SecretStr

from app.jobs.running import run_job, run_waiting_jobs
from app.models.accounts import User
from app.models.base import now
from app.models.core import Job, JobState, Mail, MailPurpose, MailState
from app.models.inbox import Notice
from app.services.database import db, transaction
from app.workflow.core.outbox import post
from tests.support.server import free_port

BASE_URL = "http://esr.example.org"
LOGIN = ("desk", "a mail password")


class MailServer:
    """A real SMTP server on loopback, which keeps what it is sent."""

    def __init__(self):
        self.port = free_port()
        self.received = []
        # What it answers for an address, in place of accepting it.
        self.refusals = {}
        # Given each mail once it has arrived whole. It may return an answer that refuses it.
        self.on_data = lambda message: None
        # Every recipient that was named, with the client's port, which tells connections apart.
        self.attempts = []
        self._controller = None

    def start(self, **options):
        self.stop()
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
        self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        self.attempts.append((address, session.peer[1]))
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = message_from_bytes(envelope.content, policy=policy.default)
        message.sender, message.recipients = envelope.mail_from, envelope.rcpt_tos
        message.text = message.get_content().replace("\r\n", "\n")
        if refusal := self.on_data(message):
            return refusal
        self.received.append(message)
        return "250 OK"

    def take(self):
        taken, self.received = self.received, []
        return taken

    def work_and_take(self):
        run_waiting_jobs()
        return self.take()

    def work_on_what_is_due_and_take(self):
        due = sa.select(Job.id).filter_by(state=JobState.WAITING).order_by(Job.id)
        while job_id := db.session.scalar(due.where(Job.due_at <= now())):
            run_job(job_id)
        return self.take()

    def environment(self):
        """The same settings, for another process."""
        return {
            "ESR_SMTP_HOST": "127.0.0.1",
            "ESR_SMTP_PORT": str(self.port),
            "ESR_SMTP_SECURITY": "none",
            "ESR_MAIL_FROM": "desk@example.org",
            "ESR_ALLOWED_DOMAINS": "example.org",
            "ESR_BASE_URL": BASE_URL,
        }

    def settings(self, settings, **changes):
        mail = {
            "smtp_host": "127.0.0.1",
            "smtp_port": self.port,
            "smtp_security": "none",
            "mail_from": "ESR Desk <desk@example.org>",
            "allowed_domains": ("example.org",),
            "base_url": BASE_URL,
        }
        return settings.model_copy(update=mail | changes)


@pytest.fixture
def mail_server():
    server = MailServer()
    server.start()
    yield server
    server.stop()


def drop_waiting_mail():
    """Such as that of a new desk's seats and roles, which takes time to send."""
    with transaction():
        db.session.execute(sa.update(Notice).values(is_for_mail=False))
        db.session.execute(sa.update(Mail).values(state=MailState.DROPPED))
        db.session.execute(sa.update(Job).values(state=JobState.DONE))


def let_pass(**period):
    """Move the outbox and its jobs back in time."""
    with transaction():
        for row in (*db.session.scalars(sa.select(Mail)), *db.session.scalars(sa.select(Job))):
            row.due_at -= timedelta(**period)
            if getattr(row, "sent_at", None):
                row.sent_at -= timedelta(**period)


def invite_many(count):
    """Fictional people, as an import invites them. Returns their addresses."""
    addresses = [f"guest{number}@example.org" for number in range(count)]
    with transaction():
        db.session.execute(
            sa.insert(User), [{"email": each, "name": "Guest"} for each in addresses]
        )
        post(*(Mail(purpose=MailPurpose.INVITATION, address=each) for each in addresses))
    return addresses


def recipients_of(messages):
    return [address for message in messages for address in message.recipients]


def paths_in(message):
    return re.findall(rf"{re.escape(BASE_URL)}(/\S*)", message.text)


def with_login(password=LOGIN[1]):
    return {"smtp_user": LOGIN[0], "smtp_password": SecretStr(password)}


def check_login(server, session, envelope, mechanism, given):
    return AuthResult(
        success=(given.login.decode(), given.password.decode()) == LOGIN, handled=False
    )


def loopback_tls(path):
    """A server's context. Its self-signed certificate is written to the path."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test mail server")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now() - timedelta(days=1))
        .not_valid_after(now() + timedelta(days=1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
