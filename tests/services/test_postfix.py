import json
import os
import signal
from contextlib import closing

import pytest

from app.services import smtp
from config import Settings
from tests.support.mail import MailServer, recipients_of, with_login
from tests.support.postfix import PROGRAMS, postfix
from tests.support.server import eventually

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def relay():
    """The sink behind it, the settings that lead to it, and its process group."""
    if not (PROGRAMS / "postfix").exists() or os.geteuid() != 0:
        pytest.skip("This needs Postfix, which only root can start.")
    sink = MailServer()
    sink.start()
    try:
        with postfix(sink.port) as (port, certificate, group):
            way = {"smtp_port": port, "smtp_security": "starttls", "ca_file": certificate}
            yield sink, sink.settings(Settings(), **way, **with_login()), group
    finally:
        sink.stop()


def connect(relay, **changes):
    return closing(smtp.Connection(relay[1].model_copy(update=changes)))


def test_mail_goes_on_after_postfix_hangs_up_on_too_many_unknown_recipients(relay):
    sink = relay[0]
    with connect(relay, mail_from="Ethics, Society <desk@example.org>") as connection:
        for _ in range(5):
            with pytest.raises(smtp.Undeliverable, match=r"550 5\.1\.1 .* User unknown"):
                connection.send("nobody@example.org", "Hello", "Hello")
        for address in ("pi@example.org", "guest@example.com"):
            connection.send(address, "Hello", "Hello")
    eventually(lambda: len(sink.received) == 2)
    assert {each.sender for each in sink.received} == {"desk@example.org"}
    assert sorted(recipients_of(sink.take())) == ["guest@example.com", "pi@example.org"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"smtp_user": None}, r"554 5\.7\.1 .* Relay access denied"),
        ({"mail_from": "other@example.org"}, r"553 5\.7\.1 .* Sender address rejected"),
        ({"smtp_security": "none", "smtp_user": None}, r"530 5\.7\.0 Must issue a STARTTLS"),
        (with_login("another"), r"refused the login of ESR_SMTP_USER: 535 5\.7\.8"),
        ({"ca_file": None}, "certificate verify failed"),
    ],
)
def test_a_fault_of_the_set_up_is_quoted_and_is_not_final(relay, changes, words):
    with connect(relay, **changes) as connection, pytest.raises(smtp.MailError) as raised:
        connection.send("guest@example.com", "Hello", "Hello")
    assert raised.match(words)
    assert raised.type is not smtp.Undeliverable


def test_a_server_that_hangs_is_left(relay, monkeypatch):
    monkeypatch.setattr(smtp, "TIMEOUT_SECONDS", 0.3)
    with connect(relay) as connection:
        os.killpg(relay[2], signal.SIGSTOP)
        try:
            with pytest.raises(smtp.MailError, match=r"cannot be used: .*timed out"):
                connection.send("pi@example.org", "Hello", "Hello")
        finally:
            os.killpg(relay[2], signal.SIGCONT)


def test_the_doctor_goes_as_far_as_the_recipient(relay, esr, monkeypatch, tmp_path):
    sink, settings, _ = relay
    given = sink.environment() | {
        "ESR_DATA_DIR": tmp_path,
        "ESR_SMTP_PORT": settings.smtp_port,
        "ESR_SMTP_SECURITY": "starttls",
        "ESR_CA_FILE": settings.ca_file,
    }
    for name, value in given.items():
        monkeypatch.setenv(name, str(value))

    def finding(*arguments):
        found = json.loads(esr("doctor", "--json", *arguments).stdout)["checks"]["mail"]
        return f"{found['grade']}: {found['message']}"

    assert finding() == (
        "ok: 127.0.0.1 would take mail to desk@example.org. It answered: 250 2.1.5 Ok"
    )
    refused = "554 5.7.1 <guest@example.com>: Relay access denied"
    assert finding("--mail-to", "guest@example.com") == (
        f"fault: The mail server refused the mail: {refused}"
    )
    assert finding("--mail-to", "nobody@example.org").startswith("warning")
    assert sink.take() == []
