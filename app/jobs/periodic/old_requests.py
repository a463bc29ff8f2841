"""Forget old requests for a link, and links that have expired."""

from app.workflow.accounts.registration import forget_old_requests

SCHEDULE = "41 3 * * *"


def run() -> None:
    forget_old_requests()
