"""Remind chairs and officers of their tasks."""

from app.workflow.inbox.roundups import round_up

SCHEDULE = "7 * * * *"


def run() -> None:
    round_up()
