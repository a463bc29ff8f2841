"""Talking to the mail server."""

import re
import smtplib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from urllib.parse import urlsplit

from email_validator import EmailNotValidError, validate_email

from app.errors import Refusal
from app.services.tls import client_context
from config import Settings
lazy from app.services.smtp_oauth import TokenError, fetch_token

TIMEOUT_SECONDS = 20
# A server may scan a mail before it answers. To stop waiting then is to send the mail twice.
_DATA_TIMEOUT_SECONDS = 120
_CLOSING = 421
_LONGEST_ANSWER = 500
# In RFC 3463 and 7505: no such mailbox or domain, a bad address, moved, or no mail taken.
# 5.1.0, 5.1.7 and 5.1.8 are about the sender, though Postfix gives them for a recipient.
_NO_SUCH_RECIPIENT = re.compile(
    r"5\d\d 5\.1\.(1|2|3|6|10)\b"
    # A disabled mailbox. Gmail says the same of one that is getting mail too fast.
    r"|5\d\d 5\.2\.1\b(?!.*\brate\b)"
    # Some servers, such as Exim, give only words.
    r"|55[013] (?!\d\.\d|.*sender).*(no such user|unknown user|user unknown|unrouteable address)",
    re.IGNORECASE,
)

Reply = tuple[int, bytes | str]


class MailError(Refusal):
    """The server cannot be used now. The message is fit for an admin to read."""


class Deferred(MailError):
    """This mail was refused for a reason that may pass, and that may hold for others too."""


class Undeliverable(MailError):
    """The recipient is at fault, so no later attempt would help."""


class Connection:
    """It opens at the first mail, and carries any number."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server: smtplib.SMTP | None = None

    def send(self, address: str, subject: str, body: str, reply_to: str = "") -> None:
        address = _usable(address)
        message = EmailMessage(SMTP.clone(cte_type="7bit", utf8=not address.isascii()))
        with self._explaining():
            message["From"], message["To"] = self._settings.sender, address
            message["Subject"], message["Date"] = subject, formatdate(usegmt=True)
            message["Message-ID"] = make_msgid(domain=urlsplit(self._settings.base_url).hostname)
            message["Auto-Submitted"] = "auto-generated"
            with suppress(Undeliverable):
                if reply_to and (contact := _usable(reply_to)).isascii():
                    message["Reply-To"] = contact
            message.set_content(body)
            server, _ = self._begin(address)
            _send_data(server, message.as_bytes())

    def offer(self, address: str) -> str:
        """Go as far as naming the recipient, send nothing, and return the server's answer."""
        with self._explaining():
            server, answer = self._begin(_usable(address))
            _reset(server)
            return answer

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            with closing(server), suppress(OSError):
                server.quit()

    def _begin(self, address: str) -> tuple[smtplib.SMTP, str]:
        if self._server:
            # Servers close a connection that has carried many mails, or met many errors.
            with suppress(smtplib.SMTPServerDisconnected, smtplib.SMTPResponseException):
                return self._server, self._name_both(self._server, address)
            self._server.close()
            self._server = None
        token = _token(self._settings)
        self._server = server = _connect(self._settings)
        _sign_in(server, self._settings, token)
        return server, self._name_both(server, address)

    def _name_both(self, server: smtplib.SMTP, address: str) -> str:
        if not (address.isascii() or server.has_extn("smtputf8")):
            raise Undeliverable("The mail server takes only addresses in ASCII.")
        options = [] if address.isascii() else ["SMTPUTF8", "BODY=8BITMIME"]
        reply = server.mail(self._settings.sender.addr_spec, options)
        if reply[0] != 250:
            raise smtplib.SMTPResponseException(*reply)
        reply = server.rcpt(address)
        if reply[0] == _CLOSING:
            raise smtplib.SMTPResponseException(*reply)
        answer = _answer(reply)
        if reply[0] in (250, 251):
            return answer
        _reset(server)
        if _NO_SUCH_RECIPIENT.match(answer):
            raise Undeliverable(f"The mail server refused the address: {answer}")
        raise Deferred(f"The mail server refused the mail: {answer}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        name = f"The mail server at {self._settings.smtp_host}:{self._settings.smtp_port}"
        if self._settings.smtp_host is None:
            raise MailError("Mail is off, because ESR_SMTP_HOST is not set.")
        try:
            yield
        except (OSError, UnicodeError) as error:
            if self._server:
                self._server.close()
            self._server = None
            if not isinstance(error, smtplib.SMTPResponseException):
                raise MailError(f"{name} cannot be used: {error}") from error
            is_login = isinstance(error, smtplib.SMTPAuthenticationError)
            did = "refused the login of ESR_SMTP_USER" if is_login else "answered"
            answer = _answer((error.smtp_code, error.smtp_error))
            raise MailError(f"{name} {did}: {answer}") from error


def _usable(address: str) -> str:
    # The standard library decodes “=?…?=”, which could be used to inject another header.
    if "=?" in address:
        raise Undeliverable("The address holds “=?”, and so cannot stand in a mail's header.")
    try:
        return validate_email(address, check_deliverability=False).ascii_email or address
    except EmailNotValidError as error:
        raise Undeliverable(f"The address cannot be used. {error}") from error


def _token(settings: Settings) -> str | None:
    if not settings.smtp_oauth_token_url:
        return None
    try:
        return fetch_token(settings)
    except TokenError as error:
        raise MailError(str(error)) from error


def _connect(settings: Settings) -> smtplib.SMTP:
    host, port = settings.smtp_host or "", settings.smtp_port
    if settings.smtp_security == "tls":
        context = client_context(settings)
        return smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=context)
    return smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)


def _sign_in(server: smtplib.SMTP, settings: Settings, token: str | None) -> None:
    if settings.smtp_security == "starttls":
        server.starttls(context=client_context(settings))
    server.ehlo_or_helo_if_needed()
    if token:
        # A second challenge is an error's details, and takes an empty answer.
        answers = iter([f"user={settings.smtp_user}\1auth=Bearer {token}\1\1"])
        server.auth("XOAUTH2", lambda _=None: next(answers, ""), initial_response_ok=False)
    elif settings.smtp_user and settings.smtp_password:
        server.login(settings.smtp_user, settings.smtp_password.get_secret_value())


def _send_data(server: smtplib.SMTP, message: bytes) -> None:
    assert server.sock is not None
    server.sock.settimeout(_DATA_TIMEOUT_SECONDS)
    reply: Reply
    try:
        reply = server.data(message)
    except smtplib.SMTPDataError as error:
        reply = error.smtp_code, error.smtp_error
    server.sock.settimeout(TIMEOUT_SECONDS)
    if reply[0] != 250:
        _reset(server)
        raise Deferred(f"The mail server refused the mail: {_answer(reply)}")


def _reset(server: smtplib.SMTP) -> None:
    """If the server has hung up, the next mail finds that out."""
    with suppress(OSError):
        server.rset()


def _answer(reply: Reply) -> str:
    code, text = reply
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return " ".join([str(code), *words.split()])[:_LONGEST_ANSWER]
