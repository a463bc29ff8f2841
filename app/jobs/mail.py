"""Send all mail that is due. The subject is the job itself."""

from app.workflow.inbox.mail_queue import RETRY_SECONDS as RETRY_SECONDS
from app.workflow.inbox.sending import send_waiting_mail


def run(job_id: int) -> None:
    send_waiting_mail(job_id)
