import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest
from aiosmtpd.smtp import AuthResult
from pydantic import SecretStr, ValidationError

from app.services import smtp
from config import Settings
from tests.support.mail import check_login, loopback_tls, recipients_of, with_login

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


@pytest.fixture
def settings(mail_server):
    return mail_server.settings(Settings())


def send(settings, address="pi@example.org", **changes):
    with closing(smtp.Connection(settings.model_copy(update=changes))) as connection:
        connection.send(address, "Hello", "Hello")


def outcome_of(settings):
    with pytest.raises(smtp.MailError) as raised:
        send(settings)
    return type(raised.value), str(raised.value)


def test_only_a_fault_of_the_recipient_is_final(settings, mail_server):
    final = (
        "550 5.1.1 The email account that you tried to reach does not exist.",
        "550 5.2.1 The email account that you tried to reach is disabled.",
        "553 5.1.2 We weren't able to find the recipient domain.",
        "550 5.1.10 RESOLVER.ADR.RecipientNotFound",
        "550 Unrouteable address",
    )
    passing = (
        "550 5.4.5 Daily SMTP relay limit exceeded for user.",
        "550 5.2.1 The user you are trying to contact is receiving mail at a rate that prevents",
        "550 5.2.252 Sender throttled due to continuous send as denied errors.",
        "550 5.1.0 <desk@example.org>: Sender address rejected: User unknown",
        "550 5.1.8 <desk@example.org>: Sender address rejected: Domain not found",
        "553 5.7.1 <desk@example.org>: Sender address rejected: not owned by user",
        "554 5.7.1 <pi@example.org>: Relay access denied",
        "550-Unrouteable address\r\n550 Sender verify failed",
        "550 relay not permitted",
        "450 4.1.1 <pi@example.org>: Recipient address rejected: User unknown",
    )
    for answers, kind in ((final, smtp.Undeliverable), (passing, smtp.Deferred)):
        for answer in answers:
            mail_server.refusals = {"pi@example.org": answer}
            found, words = outcome_of(settings)
            assert (found, words.endswith(answer[-15:])) == (kind, True), answer


def test_a_quota_at_the_end_of_a_mail_is_not_final(settings, mail_server):
    for answer in (
        "550 5.4.5 Daily user sending limit exceeded.",
        "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
        "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException",
    ):
        mail_server.on_data = lambda message, answer=answer: answer
        assert outcome_of(settings) == (
            smtp.Deferred,
            f"The mail server refused the mail: {answer}",
        )


def test_a_connection_that_the_server_closed_is_opened_again(settings, mail_server):
    with closing(smtp.Connection(settings)) as connection:
        connection.send("one@example.org", "Hello", "Hello")
        mail_server.start()
        connection.send("twö@example.org", "Hello", "Hello")
    assert recipients_of(mail_server.take()) == ["one@example.org", "twö@example.org"]


@pytest.mark.parametrize(
    "name", ["Ethics, Society Review", '"Ethics, Society Review"', "Éthique, société (ESR)"]
)
def test_a_comma_in_the_senders_name_stays_in_the_name(settings, mail_server, name):
    send(settings, mail_from=f"{name} <desk@example.org>")
    [message] = mail_server.take()
    [author] = message["From"].addresses
    assert (message.sender, author.addr_spec) == ("desk@example.org",) * 2
    assert author.display_name == name.strip('"')


def test_an_unusable_sender_is_refused_at_the_start():
    for sender in (
        *("Ethics", "desk@", "@example.org", "Ethics desk@example.org", "Ethics <desk@example.org"),
        *("a@example.org, b@example.org", "A\nBcc: b <a@example.org>", "é@example.org", "A <>"),
    ):
        with pytest.raises(ValidationError, match="give one address"):
            Settings(mail_from=sender)


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_and_with_a_login(settings, mail_server, tmp_path, security):
    context = loopback_tls(authority := tmp_path / "server.pem")
    encryption = (
        {"tls_context": context, "require_starttls": True}
        if security == "starttls"
        else {"ssl_context": context, "auth_require_tls": False}
    )
    mail_server.start(authenticator=check_login, auth_required=True, **encryption)
    secure = mail_server.settings(settings, smtp_security=security, **with_login())
    with pytest.raises(smtp.MailError, match="certificate verify failed"):
        send(secure)
    with pytest.raises(smtp.MailError, match="refused the login of ESR_SMTP_USER: 535"):
        send(secure, ca_file=authority, **with_login("another"))
    send(secure, "pi@bücher.example.org", ca_file=authority)
    assert recipients_of(mail_server.take()) == ["pi@xn--bcher-kva.example.org"]


def test_a_server_without_starttls_is_sent_nothing(settings, mail_server):
    with pytest.raises(smtp.MailError, match="STARTTLS extension not supported"):
        send(settings, smtp_security="starttls")
    assert mail_server.attempts == []


TOKEN = "a.fictional.token"


class TokenEndpoint(BaseHTTPRequestHandler):
    """Shaped like that of Microsoft Entra ID."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        is_known = form == {
            "grant_type": "client_credentials",
            "client_id": "desk",
            "client_secret": "a secret",
            "scope": "https://outlook.office365.com/.default",
        }
        granted = {"token_type": "Bearer", "expires_in": 3599, "access_token": TOKEN}
        refused = {"error": "invalid_client", "error_description": "AADSTS7000215: Invalid secret"}
        self.send_response(200 if is_known else 401)
        self.end_headers()
        self.wfile.write(json.dumps(granted if is_known else refused).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def with_oauth(settings, mail_server, tmp_path):
    async def check_token(server, arguments):
        given = await server.challenge_auth("")
        expected = f"user=desk@example.org\1auth=Bearer {TOKEN}\1\1".encode()
        return AuthResult(success=given == expected, handled=False)

    context = loopback_tls(tmp_path / "server.pem")
    mail_server.auth_XOAUTH2 = check_token
    mail_server.start(tls_context=context, require_starttls=True, auth_required=True)
    with HTTPServer(("127.0.0.1", 0), TokenEndpoint) as endpoint:
        endpoint.socket = context.wrap_socket(endpoint.socket, server_side=True)
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        yield mail_server.settings(
            settings,
            smtp_security="starttls",
            ca_file=tmp_path / "server.pem",
            smtp_user="desk@example.org",
            smtp_oauth_token_url=f"https://127.0.0.1:{endpoint.server_port}/t/oauth2/v2.0/token",
            smtp_oauth_client_id="desk",
            smtp_oauth_client_secret=SecretStr("a secret"),
        )
        endpoint.shutdown()


def test_mail_goes_with_a_token_from_client_credentials(with_oauth, mail_server):
    for changes, words in (
        ({"ca_file": None}, "TOKEN_URL gave no usable answer.*certificate verify failed"),
        ({"smtp_oauth_client_secret": SecretStr("old")}, "invalid_client AADSTS7000215"),
        ({"smtp_user": "other@example.org"}, "refused the login of ESR_SMTP_USER: 535"),
    ):
        with pytest.raises(smtp.MailError, match=words):
            send(with_oauth, **changes)
    send(with_oauth)
    assert recipients_of(mail_server.take()) == ["pi@example.org"]


def test_oauth_is_refused_unless_it_is_whole_and_encrypted():
    whole = {
        "smtp_user": "desk@example.org",
        "smtp_oauth_token_url": "https://127.0.0.1/token",
        "smtp_oauth_client_id": "desk",
        "smtp_oauth_client_secret": "a secret",
    }
    assert Settings(**whole).smtp_password is None
    for changes, words in (
        ({"smtp_security": "none"}, "would not be encrypted"),
        ({"smtp_oauth_token_url": "http://127.0.0.1/token"}, "https"),
        ({"smtp_oauth_client_secret": None}, "needs ESR_SMTP_OAUTH_CLIENT_SECRET"),
    ):
        with pytest.raises(ValidationError, match=words):
            Settings(**whole | changes)
