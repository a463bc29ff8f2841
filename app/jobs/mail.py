"""Send one mail."""

from app.jobs.running import PermanentFailure
from app.services.smtp import Undeliverable
from app.workflow.inbox.mailing import send_mail

_MINUTE = 60
# Soon at first, then hourly for three days, which outlasts a weekend.
RETRY_SECONDS = (10, 30, *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 20, 30, *[60] * 72)))


def run(mail_id: int) -> None:
    try:
        send_mail(mail_id)
    except Undeliverable as refusal:
        raise PermanentFailure(str(refusal)) from refusal
