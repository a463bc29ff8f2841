"""Remind people of what is due."""

from app.workflow.notices.reminders import remind

SCHEDULE = "7 * * * *"


def run() -> None:
    remind()
