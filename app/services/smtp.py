"""Talking to the mail server."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from urllib.parse import urlsplit

from email_validator import validate_email

from app.errors import Refusal
from config import Settings

_TIMEOUT_SECONDS = 20


class MailError(Refusal):
    """The server cannot be used now. The message is fit for an admin to read."""


class Undeliverable(MailError):
    """This one mail is refused for good."""


def check_connection(settings: Settings) -> None:
    with _connection(settings):
        pass


def send(settings: Settings, address: str, subject: str, body: str) -> None:
    # The standard library decodes “=?…?=”, which could be used to inject another header.
    if "=?" in address:
        raise Undeliverable("The address holds “=?”, and so cannot stand in a mail's header.")
    address = validate_email(address, check_deliverability=False).ascii_email or address
    with _connection(settings) as server:
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["From"], message["To"], message["Subject"] = settings.mail_from, address, subject
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = make_msgid(domain=urlsplit(settings.base_url).hostname)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(body)
        try:
            server.send_message(message, to_addrs=[address])
        except smtplib.SMTPRecipientsRefused as error:
            raise _refusal("the address", *error.recipients[address]) from error
        except smtplib.SMTPDataError as error:
            raise _refusal("the mail", error.smtp_code, error.smtp_error) from error
        except smtplib.SMTPNotSupportedError as error:
            raise Undeliverable("The mail server takes only addresses in ASCII.") from error


@contextmanager
def _connection(settings: Settings) -> Iterator[smtplib.SMTP]:
    host, port = settings.smtp_host, settings.smtp_port
    if host is None:
        raise MailError("Mail is off, because ESR_SMTP_HOST is not set.")
    try:
        server = (
            smtplib.SMTP_SSL(
                host, port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context()
            )
            if settings.smtp_security == "tls"
            else smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)
        )
        try:
            _sign_in(server, settings)
            yield server
            # The server has accepted the mail, so a failed QUIT must not cause a retry.
            with suppress(OSError):
                server.quit()
        finally:
            server.close()
    except smtplib.SMTPAuthenticationError as error:
        raise MailError("The mail server refused ESR_SMTP_USER and ESR_SMTP_PASSWORD.") from error
    except smtplib.SMTPResponseException as error:
        answer = _answer(error.smtp_code, error.smtp_error)
        raise MailError(f"The mail server at {host}:{port} answered: {answer}") from error
    except (OSError, UnicodeError) as error:
        raise MailError(f"The mail server at {host}:{port} cannot be used: {error}") from error


def _sign_in(server: smtplib.SMTP, settings: Settings) -> None:
    if settings.smtp_security == "starttls":
        server.starttls(context=ssl.create_default_context())
    if settings.smtp_user and settings.smtp_password:
        server.login(settings.smtp_user, settings.smtp_password.get_secret_value())


def _refusal(what: str, code: int, text: bytes | str) -> MailError:
    kind = Undeliverable if code >= 500 else MailError
    return kind(f"The mail server refused {what}: {_answer(code, text)}")


def _answer(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
