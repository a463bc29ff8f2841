"""Remind people of what is due."""

from app.workflow.inbox.reminders import remind

SCHEDULE = "7 * * * *"


def run() -> None:
    remind()
